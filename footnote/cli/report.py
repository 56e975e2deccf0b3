"""`footnote report`."""

from datetime import timedelta
from typing import Annotated

import typer

from footnote.cli.common import JsonOption, open_app, print_json

_SEARCHES = 200


def report(
    days: Annotated[
        int, typer.Option(min=0, max=36500, help="How far back to look. 0 is all time.")
    ] = 7,
    as_json: JsonOption = False,
) -> None:
    """Print the digest: volume, satisfaction, top gaps, waiting tickets and failing sources."""
    from db.analytics.filters import Filters
    from db.engine.base import now
    from footnote.analytics.report import Report, ReportFormatter

    with open_app() as app:
        app.analytics.refresh(_SEARCHES)
        found = Report.of(app, Filters(since=now() - timedelta(days) if days else None))
    if as_json:
        print_json(found.as_json())
    else:
        typer.echo(ReportFormatter(app.settings.analytics.timezone).text(found))
