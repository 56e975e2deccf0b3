"""The commands that list and remove sources."""

from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from db.common.text import counted
from footnote.cli.common import JsonOption, open_app, print_json, print_safely, progress_bar

if TYPE_CHECKING:
    from knowledge.catalog import SourceStatus

commands = typer.Typer(help="List the sources with their state, or remove one.")


@commands.callback(invoke_without_command=True)
def sources(context: typer.Context, as_json: JsonOption = False) -> None:
    if context.invoked_subcommand is None:
        list_sources(as_json)


@commands.command("list")
def list_sources(as_json: JsonOption = False) -> None:
    """List the sources with their state."""
    with open_app() as app:
        statuses = app.library.catalog.statuses()
    if as_json:
        print_json([_as_json(status) for status in statuses])
    else:
        listed = "\n\n".join(map(_described, statuses))
        print_safely(listed or "There are no sources yet. Run: footnote ingest PATH")


@commands.command()
def remove(source: Annotated[str, typer.Argument(help="Its location or id.")]) -> None:
    """Remove a source and its documents. Only uploaded files are deleted with it."""
    with open_app() as app:
        found = app.library.catalog.find(source)
        documents = app.library.count_documents(source_id=found.id)
        with progress_bar() as on_progress:
            app.library.remove(found, on_progress)
    typer.echo(f"Removed {found.location} and its {counted(documents, 'document')}.")


def by_suffix(counts: dict[str, int]) -> str:
    """Such as "3 files in other formats: 2 .py, 1 without a suffix"."""
    listed = ", ".join(f"{n:,} {suffix or 'without a suffix'}" for suffix, n in counts.items())
    return f"{counted(sum(counts.values()), 'file')} in other formats: {listed}"


def restricted_items(count: int) -> str:
    items = counted(count, "draft or restricted item", "drafts or restricted items")
    return f"{items} (see --restricted-audience)"


def _described(status: "SourceStatus") -> str:
    from knowledge.catalog import SHORT_ID

    synced = f"{status.synced_at.astimezone():%Y-%m-%d %H:%M}" if status.synced_at else "never"
    conditions = {
        "ok": "ok, except for files in other formats" if status.passed_over else "ok",
        "incomplete": "ok, but incomplete",
        "overdue": "overdue: only footnote serve syncs on a schedule. Run it, or: footnote sync",
        "failing": f"failing: {status.failure}",
        "outdated": "outdated: the embedding model, languages or index has changed. "
        "Run: footnote reindex",
        "unfinished": "unfinished: unless a sync is running, run: footnote sync",
    }
    lines = [
        f"{status.id[:SHORT_ID]}  {status.location}",
        f"{status.kind}, {status.audience}, {counted(status.documents, 'document')}, "
        f"last synced {synced}, schedule {status.schedule}",
        conditions[status.condition],
        *(f"skipped {path}: {cause}" for path, cause in status.skipped.items()),
    ]
    if status.passed_over:
        lines.append(f"did not read {by_suffix(status.passed_over)}")
    if status.restricted:
        lines.append(f"left out {restricted_items(status.restricted)}")
    return "\n  ".join(lines)


def _as_json(status: "SourceStatus") -> dict[str, object]:
    fields = asdict(status, dict_factory=_with_iso_times)
    return fields | {"name": status.name, "overdue": status.overdue}


def _with_iso_times(fields: list[tuple[str, object]]) -> dict[str, object]:
    return {
        name: value.isoformat(timespec="seconds") if isinstance(value, datetime) else value
        for name, value in fields
    }
