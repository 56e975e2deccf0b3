from typing import TYPE_CHECKING, Annotated

import typer

from footnote.cli.common import open_app

if TYPE_CHECKING:
    from footnote.app import App


def ingest(
    locations: Annotated[list[str], typer.Argument(metavar="PATH_OR_URL...")],
    audience: Annotated[
        str | None,
        typer.Option(help="Who may read it: public, internal (a new source's default) or a name."),
    ] = None,
) -> None:
    """Add a source, or bring it up to date."""
    with open_app() as app:
        for location in locations:
            ingest_with_progress(app, location, audience)


def ingest_with_progress(app: "App", location: str, audience: str | None) -> None:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Starting", total=None)
        report = app.library.ingest(
            location,
            audience,
            lambda stage, done, total: progress.update(
                task, description=stage, completed=done, total=total
            ),
        )
    for path, cause in report.unreadable.items():
        typer.echo(f"Skipped {path}: {cause}", err=True)
    typer.echo(
        f"{report.location} ({report.audience}): {report.documents} documents. "
        f"Files: {report.added} added, {report.changed} changed, {report.removed} removed, "
        f"{report.unchanged} unchanged. {report.embedded} chunks embedded."
    )
