"""The Setup page: what remains to be set up, and all of doctor's checks."""

from dataclasses import dataclass

from bots.platforms import PLATFORM_NAMES
from db.library.documents import all_sources
from footnote.app import App
from footnote.doctor import Finding, Verdict, local_findings
from footnote.jobs.checks import last_run, start_checks
from footnote.web.auth.members import Role
from footnote.web.context import PageContext
from footnote.web.routes import Change, Routes, TemplatePage, form, page
from knowledge.sources.connectors import CONNECTOR_NAMES

_TITLES = {
    "sync": "Scheduled syncs",
    "encoders": "Local models",
    "index": "Search index",
    "model": "Language model",
    "github": "GitHub",
}
_MENDED_IN_SOURCES = ("documents", "sync", "index", *CONNECTOR_NAMES)


@dataclass(frozen=True)
class Step:
    """A check's finding, with the page that mends it if there is one."""

    title: str
    verdict: str
    text: str
    link: str = ""
    link_text: str = ""


def remaining_steps(app: App) -> list[Step]:
    """From the checks that load no model and call no other service."""
    findings = local_findings(app)
    has_bot = any(each.part in PLATFORM_NAMES and each.verdict == Verdict.OK for each in findings)

    def remains(found: Finding) -> bool:
        is_spare_bot = has_bot and found.part in PLATFORM_NAMES and found.verdict == Verdict.OFF
        return found.verdict != Verdict.OK and not is_spare_bot

    return [_step(app, each.part, each.verdict, each.text) for each in findings if remains(each)]


def setup(context: PageContext) -> TemplatePage:
    app = context.app
    run = last_run(app)
    unfinished = "waiting" if run.is_running else "interrupted"
    return TemplatePage(
        "setup",
        steps=remaining_steps(app),
        run=run,
        checks=[
            _step(app, each.part, each.verdict or unfinished, each.text) for each in run.results
        ],
    )


def run_checks(context: PageContext) -> Change:
    start_checks(context.app)
    return Change("Ran all checks", "/setup", "The checks have begun.")


def _step(app: App, part: str, verdict: str, text: str) -> Step:
    title = _TITLES.get(part, part.title())
    if verdict not in (Verdict.FAILED, Verdict.WARNING) or part not in _MENDED_IN_SOURCES:
        return Step(title, verdict, text)
    if part == "documents" and not _has_sources(app):
        return Step(title, verdict, text, "/sources/new", "Add a source")
    return Step(title, verdict, text, "/sources", "Open Sources")


def _has_sources(app: App) -> bool:
    with app.database.read() as session:
        return bool(all_sources(session))


ROUTES: Routes = [
    page("/setup", setup, Role.ADMIN, title="Setup", unlimited=True),
    form("/setup/checks", run_checks, Role.ADMIN, page=setup, unlimited=True),
]
