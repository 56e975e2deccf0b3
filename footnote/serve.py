"""Runs the chat bots, the scheduler and the web server in one process."""

import asyncio
import logging
from contextlib import AsyncExitStack

from aiohttp import web
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from bots.bot import Services
from bots.delivery.async_database import AsyncDatabase
from bots.runtime import ChatRuntime, log_in
from db.common.errors import FootnoteError
from db.conversations import Exchange
from db.delivery.inbox import queue_depth
from db.library.documents import count_documents
from footnote.app import App
from footnote.jobs import new_scheduler, schedule_jobs
from footnote.jobs.leader import is_leading, running_when_leading
from footnote.live_settings import InForce
from footnote.monitoring.health import StorageHealth
from footnote.monitoring.logs import log_exchange
from footnote.monitoring.metrics import Metrics
from footnote.settings import Settings
from footnote.web.dashboard import Dashboard
from footnote.web.server import build_site, listening
from knowledge.access import PUBLIC

log = logging.getLogger(__name__)


class Server:
    """Starts and stops everything in `footnote serve`. Create it inside the running event loop."""

    def __init__(self, app: App) -> None:
        settings = app.settings
        self._app = app
        self.store = AsyncDatabase(app.database)
        self._warm = False
        self._health = StorageHealth(app.database, app.library.repair)
        self.stop = asyncio.Event()
        self.scheduler = new_scheduler()
        self.runtime: ChatRuntime | None = None
        self._platforms = [each for each in settings.platforms() if each.is_on]
        self._connections = [
            each.connection(app.live_settings.of_platform(each.name, self.store), self.store)
            for each in self._platforms
        ]

    async def run(self) -> None:
        """Serves until `stop` is set."""
        app, settings = self._app, self._app.settings
        async with AsyncExitStack() as stack:
            stack.callback(self.store.close)
            _check_settings(settings, await self.store.read(app.live_settings.read))
            for connection in self._connections:
                stack.push_async_callback(connection.close)
            metrics = Metrics(
                app.database, settings.monitoring, lambda: is_leading(self.scheduler), self._health
            )
            for observer in (metrics.count, log_exchange):
                stack.enter_context(app.database.watching(Exchange, observer))
            routes = [route for each in self._connections for route in each.routes]
            routes.append(web.get("/metrics", metrics.on_request))
            site = build_site(self._readiness, routes)
            Dashboard(app).mount(site)
            address = await stack.enter_async_context(listening(site, settings.web))
            # Before the models load, so that a bad token is reported at once.
            logged_in = await log_in(self._connections)
            await self._warn_about_setup()
            await stack.enter_async_context(self._health.watching())
            await asyncio.to_thread(app.warm_up)
            schedule_jobs(self.scheduler, app)
            await stack.enter_async_context(running_when_leading(self.scheduler, self.store))
            self._warm = True
            log.info("Serving on %s", address)
            self.runtime = ChatRuntime(self._connections, logged_in, self._services())
            await self.runtime.run(self.stop)

    def _services(self) -> Services:
        app, settings = self._app, self._app.settings
        return Services(
            self.store,
            app.assistant,
            app.desk,
            app.phrases,
            settings.chat,
            settings.limits,
            dashboard_url=settings.web.public_url,
            classify=lambda text: app.answering.classifier.classify(text),
            staff_on=self._staff_on,
        )

    def _staff_on(self, platform: str, session: Session) -> frozenset[str]:
        settings = self._app.live_settings.read(session).settings
        group = settings.platform(platform).staff_group
        return settings.staff_on(platform).union([group] if group else ())

    async def _readiness(self) -> dict[str, bool]:
        parts = {each.chat.name: await each.is_connected() for each in self._connections}
        parts |= dict.fromkeys(self._health.failing.copy(), False)
        try:
            await self.store.read(queue_depth)
        except SQLAlchemyError:
            parts["database"] = False
        return {"serving": self._warm and not self.stop.is_set(), **parts}

    async def _warn_about_setup(self) -> None:
        if not self._connections:
            switches = " or ".join(each.switch for each in self._app.settings.platforms())
            log.warning("No bot is on. Set %s.", switches)
        public = next((each for each in self._platforms if each.is_public), None)
        if public and not await self.store.read(count_documents, audience=PUBLIC):
            log.warning(
                "%s is on but no document is public, so it will decline everything. "
                "Add a source in the dashboard, or run: footnote ingest PATH --audience public",
                public.name.title(),
            )
        elif not await self.store.read(count_documents):
            log.warning(
                "There are no documents yet. Add them in the dashboard, or run footnote ingest."
            )


def _check_settings(fixed: Settings, in_force: InForce) -> None:
    """Only the file's own faults stop the server, since the dashboard is needed to mend others."""
    for platform in fixed.platforms():
        platform.validate()
    own = list(fixed.shadow_faults())
    for fault in in_force.faults:
        if fault in own:
            raise FootnoteError(f"{fault.cause}.")
        log.warning("Mend %s in the dashboard. %s", fault.table, fault.message)
