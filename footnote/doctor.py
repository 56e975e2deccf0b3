"""The checks of `footnote doctor`. Each returns a status line, or raises an error with the fix."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any

from bots.platforms import PLATFORM_NAMES
from bots.platforms.base import Platform
from db.common.errors import FootnoteError
from db.common.text import counted
from db.engine.base import now
from db.engine.faults import explaining
from db.library.documents import Source, all_sources, count_documents
from footnote.app import App
from knowledge.access import PUBLIC, Scope
from knowledge.settings import SourceOptions

Check = Callable[[], str]


class Verdict(StrEnum):
    OK = "ok"
    OFF = "off"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    """What one check found."""

    part: str
    verdict: Verdict
    text: str
    in_shell: str = ""
    """The mend from a shell, where a page of the dashboard can do the same."""


class _NotOkError(FootnoteError):
    """Ends a check with another verdict than a plain failure, or with a mend for the shell."""

    def __init__(self, verdict: Verdict, text: str, in_shell: str = "") -> None:
        super().__init__(text)
        self.verdict, self.in_shell = verdict, in_shell


def _database(app: App) -> str:
    # libpq also takes a password among the options.
    return app.database.engine.url.set(query={}).render_as_string(hide_password=True)


def _documents(app: App) -> str:
    with app.database.read() as session:
        total, public = count_documents(session), count_documents(session, audience=PUBLIC)
        failing = [source for source in all_sources(session) if source.failure]
    if not total:
        raise _NotOkError(Verdict.FAILED, "There are none yet.", "Run: footnote ingest PATH")
    if failing:
        raise _NotOkError(Verdict.FAILED, f"{failing[0].failure}", "See: footnote sources")
    for platform in app.settings.platforms():
        if platform.is_on and platform.is_public and not public:
            cause = f"{platform.name.title()} sees only public documents, and none is public."
            raise _NotOkError(Verdict.FAILED, cause, "Ingest with --audience public.")
    return f"{total}, of which {public} are public"


def _sync(app: App) -> str:
    statuses = app.library.catalog.statuses()
    # The check of the documents names a source that fails.
    overdue = [each for each in statuses if each.overdue and not each.failure]
    if not overdue:
        return "no source is overdue"
    oldest = min(overdue, key=lambda each: each.synced_at or now())
    raise _NotOkError(
        Verdict.WARNING,
        f"{counted(len(overdue), 'source is', 'sources are')} overdue. "
        f"{oldest.name} was last synced on {oldest.synced_at:%Y-%m-%d}. "
        "Only footnote serve syncs on a schedule.",
        "Run it, or: footnote sync",
    )


def _encoders(app: App) -> str:
    app.knowledge.embedder.embed_queries(["ready"])
    app.answering.documents.scorer.score("ready", ["ready"])
    reranker = app.answering.documents.search_settings.reranker
    return f"{app.knowledge.embedder.name}, reranker {reranker}"


def _index(app: App) -> str:
    with app.database.read() as session:
        expects_results = count_documents(session) > 0
    if not app.knowledge.searcher.scores("ready", Scope(), 1, 1) and expects_results:
        raise FootnoteError("It holds no vectors for these documents. Run: footnote reindex")
    return "it answers"


def _model_is_set(app: App) -> str:
    if not (app.settings.model.base_url or app.settings.gemini_api_key):
        raise _NotOkError(
            Verdict.OFF,
            "none, so answers are quoted; set GEMINI_API_KEY to have a model write them",
        )
    return f"{app.settings.model.name} is set"


def _model(app: App) -> str:
    from footnote.model_check import check_model  # Haystack takes a second to import.

    _model_is_set(app)
    return check_model(app)


def _switched_on(name: str, app: App) -> Platform[Any]:
    [platform] = (each for each in app.live_settings.current().platforms() if each.name == name)
    platform.validate()
    if not platform.is_on:
        raise _NotOkError(Verdict.OFF, f"off; {platform.how_to_switch_on} to switch it on")
    return platform


def _platform_is_set(name: str, app: App) -> str:
    return f"{_switched_on(name, app).switch} is set"


def _channels(app: App) -> str:
    with app.database.read() as session:
        faults = app.live_settings.read(session).faults
    if faults:
        raise FootnoteError(f"Mend {faults[0].table} in the dashboard. {faults[0].message}")
    return "the settings of channels, staff and queues agree"


def _platform(name: str, app: App) -> str:
    return _switched_on(name, app).check()


CHECKS: dict[str, Callable[[App], str]] = {
    "database": _database,
    "documents": _documents,
    "sync": _sync,
    "encoders": _encoders,
    "index": _index,
    "model": _model,
    "channels": _channels,
    **{name: partial(_platform, name) for name in PLATFORM_NAMES},
}
# As much of each check as needs no model and no other service.
_LOCAL_CHECKS: dict[str, Callable[[App], str]] = {
    **{part: CHECKS[part] for part in ("database", "documents", "sync")},
    "model": _model_is_set,
    **{name: partial(_platform_is_set, name) for name in PLATFORM_NAMES},
}


def checks(app: App) -> Iterator[tuple[str, Check]]:
    """Those of every installation, then one for each source or unused key of a connector."""
    yield from ((part, partial(check, app)) for part, check in CHECKS.items())
    sources: list[Source] = []
    # If this fails, the check of the database has said why.
    with suppress(FootnoteError), explaining(), app.database.read() as session:
        sources = [each for each in all_sources(session) if not each.options.get("part_of")]
    for name, connector in app.knowledge.connectors.items():
        its_sources = [source for source in sources if source.kind == name]
        for source in its_sources:
            added_by = SourceOptions(**source.options).added_by
            confinement = app.knowledge.confinement.for_source(added_by)
            yield name, partial(connector.check, source.location, confinement)
        if connector.has_credentials and not its_sources:
            yield name, partial(connector.check, None)


def local_findings(app: App) -> list[Finding]:
    """Quick enough for a page."""
    return [examine(part, partial(check, app)) for part, check in _LOCAL_CHECKS.items()]


def examine(part: str, check: Check) -> Finding:
    try:
        with explaining():
            return Finding(part, Verdict.OK, check())
    except _NotOkError as error:
        return Finding(part, error.verdict, str(error), error.in_shell)
    except FootnoteError as error:
        return Finding(part, Verdict.FAILED, str(error))
