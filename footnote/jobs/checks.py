"""Runs all of doctor's checks in the background, for the dashboard, and stores what they find."""

import logging
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from db.common.text import storable
from db.library.check_results import CheckResult, begin_checks, check_results, end_check
from footnote.app import App
from footnote.doctor import Check, Finding, Verdict, checks, examine
from knowledge.deadlines import Deadline, ThreadRunner

log = logging.getLogger(__name__)

# The first run may have to download the local models.
CHECK_SECONDS = 300
_LOCK = "checks"


@dataclass(frozen=True)
class CheckRun:
    """The latest run. If it is not running, a result with no verdict was cut off."""

    results: list[CheckResult]
    is_running: bool


def start_checks(app: App) -> None:
    """Returns once the run shows in `last_run`, or has turned out to be under way already."""
    begun = threading.Event()

    def run() -> None:
        # One thread takes and frees the lock, as a file lock requires.
        with ExitStack() as stack:
            stack.callback(begun.set)
            if stack.enter_context(app.database.lock(_LOCK, wait=False)):
                _run_all(app, begun)

    threading.Thread(target=run, name="checks", daemon=True).start()
    begun.wait()


def last_run(app: App) -> CheckRun:
    results = _results(app)
    if all(each.verdict for each in results):
        return CheckRun(results, is_running=False)
    with app.database.lock(_LOCK, wait=False) as free:
        # Read again, or a run that has just ended would seem to be cut off.
        return CheckRun(_results(app), is_running=not free)


def _results(app: App) -> list[CheckResult]:
    with app.database.read() as session:
        return check_results(session)


def _run_all(app: App, begun: threading.Event) -> None:
    planned = list(checks(app))
    with app.database.write() as session:
        begin_checks(session, (part for part, _ in planned))
    begun.set()
    for position, (part, check) in enumerate(planned):
        found = _examine_in_time(part, check)
        with app.database.write() as session:
            end_check(session, position, found.verdict, storable(found.text))


def _examine_in_time(part: str, check: Check) -> Finding:
    try:
        return ThreadRunner().run(partial(examine, part, check), Deadline(CHECK_SECONDS))
    except TimeoutError:
        return Finding(part, Verdict.FAILED, f"It gave no result within {CHECK_SECONDS} s.")
    except Exception as error:
        log.exception("The check of %s broke off.", part)
        return Finding(part, Verdict.FAILED, f"{type(error).__name__}. See the server's log.")
