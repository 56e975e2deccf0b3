"""`footnote dashboard`."""

from typing import TYPE_CHECKING

import typer

from footnote.cli.common import open_app

if TYPE_CHECKING:
    from footnote.app import App


def dashboard() -> None:
    """Run the dashboard and the API alone, without the bots."""
    with open_app() as app:
        _serve(app)


def replay_and_serve(app: "App") -> None:
    from footnote.demo.replay import replay, script

    with typer.progressbar(list(script()), label="Replaying sample conversations") as lines:
        replay(app, lines)
    app.analytics.refresh()
    _serve(app)


def _serve(app: "App") -> None:
    import asyncio

    from footnote.monitoring.logs import format_logs
    from footnote.web.standalone import serve_dashboard

    format_logs(app.settings.monitoring)
    asyncio.run(serve_dashboard(app))
