"""Syncs each source when it is due, and does what the dashboard has requested.

Times and requests are in SQL, so restarts and other processes count.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.base import BaseScheduler

from db.common.errors import FootnoteError
from db.engine.base import now
from db.library.documents import Source
from db.library.tasks import Action, SourceTask, all_tasks
from footnote.app import App
from knowledge.ingestion import SyncReport
from knowledge.progress import OnProgress, StoppedError
from knowledge.tasks import TaskRunner

logger = logging.getLogger(__name__)

_CHECK_SECONDS = 1
# Threads of their own, so that syncs never take those that answer questions, and a person who
# waits for an upload or a removal does not wait for the schedule.
_THREADS = {"scheduled": 2, Action.SYNC: 2, Action.RELABEL: 1, Action.REMOVE: 2, "summaries": 1}


def schedule(scheduler: BaseScheduler, app: App) -> None:
    if app.settings.summaries.after_sync:
        app.answering.summarizer()  # Without a model, this stops serve at its start.
    syncs = schedule_requests(scheduler, app)
    scheduler.add_job(syncs.start_due, "interval", seconds=_CHECK_SECONDS)


def schedule_requests(scheduler: BaseScheduler, app: App) -> "Syncs":
    """Only what the dashboard requests, and no scheduled syncs."""
    for executor, threads in _THREADS.items():
        scheduler.add_executor(ThreadPoolExecutor(threads), executor)
    syncs = Syncs(scheduler, app)
    scheduler.add_job(syncs.start_requested, "interval", seconds=_CHECK_SECONDS)
    return syncs


class Syncs:
    """Starts work on the scheduler's threads, unless this process already has it under way."""

    def __init__(self, scheduler: BaseScheduler, app: App) -> None:
        self._scheduler = scheduler
        self._app = app
        self._under_way: set[tuple[str, str]] = set()

    def start_due(self) -> None:
        # Taken first: a sync that ends in between would look both finished and still due.
        busy = {source_id for name, source_id in set(self._under_way) if name == "scheduled"}
        busy |= {task.source_id for task in self._tasks()}
        library = self._app.library
        for source in library.catalog.sources():
            due = library.catalog.next_sync(source)
            if due and due <= now() and source.id not in busy and not library.is_syncing(source):
                self._start("scheduled", source.id, partial(self._sync, source))

    def start_requested(self) -> None:
        for task in self._tasks():
            self._start(task.action, task.source_id, partial(self._run, task))

    def _tasks(self) -> list[SourceTask]:
        with self._app.database.read() as session:
            return all_tasks(session)

    def _start(self, executor: str, source_id: str, work: Callable[[OnProgress], object]) -> None:
        def run() -> None:
            try:
                with suppress(StoppedError):
                    self._stop_with_scheduler()
                    work(self._stop_with_scheduler)
            except FootnoteError as error:
                logger.warning("%s", error)
            finally:
                self._under_way.discard(key)

        if (key := (executor, source_id)) not in self._under_way:
            self._under_way.add(key)
            self._scheduler.add_job(run, executor=executor)

    def _sync(self, source: Source, on_progress: OnProgress) -> None:
        library = self._app.library
        try:
            report = library.sync(source, on_progress)
        except (FootnoteError, StoppedError):
            raise
        except Exception as error:
            # Left unrecorded, the source would stay due and fail again every second.
            library.note_failure(source, f"{type(error).__name__}. See the log of serve.")
            raise
        self._follow_up(report)

    def _run(self, task: SourceTask, on_progress: OnProgress) -> None:
        if report := TaskRunner(self._app.database, self._app.library).run(task, on_progress):
            self._follow_up(report)

    def _follow_up(self, report: SyncReport) -> None:
        if report.added or report.changed or report.removed:
            logger.info("%s", report)
        if self._app.settings.summaries.after_sync:
            source = self._app.library.catalog.find(report.source_id)
            summarize = partial(self._app.answering.summarizer().summarize, source)
            self._start("summaries", source.id, summarize)

    def _stop_with_scheduler(self, *_progress: object) -> None:
        if not self._scheduler.running:
            raise StoppedError
