"""The dashboard without the bots, for `footnote dashboard` and the demo."""

import asyncio
import logging
import signal

from footnote.app import App
from footnote.jobs import housekeeping, new_scheduler
from footnote.jobs.analytics import schedule_refresh
from footnote.jobs.sync import schedule_requests
from footnote.web.dashboard import Dashboard
from footnote.web.server import build_site, listening

log = logging.getLogger(__name__)


async def serve_dashboard(app: App) -> None:
    """Serves the dashboard until SIGINT or SIGTERM."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))

    async def readiness() -> dict[str, bool]:
        return {"serving": not stop.is_set()}

    site = build_site(readiness, ())
    Dashboard(app).mount(site)
    scheduler = new_scheduler()
    schedule_refresh(scheduler, app)
    schedule_requests(scheduler, app)
    housekeeping.schedule(scheduler, app)
    async with listening(site, app.settings.web) as address:
        scheduler.start()
        log.info("The dashboard is at %s. Ctrl-C stops it.", address)
        await stop.wait()
        scheduler.shutdown(wait=False)
