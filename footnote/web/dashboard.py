"""Mounts the dashboard's pages, its logins and the API on a web application."""

from pathlib import Path

from aiohttp import web

from footnote.app import App
from footnote.web.api import mount_api
from footnote.web.auth.guard import Guard
from footnote.web.auth.login_routes import LoginRoutes
from footnote.web.auth.logins import Logins
from footnote.web.auth.members import Role
from footnote.web.broken_requests import handle_broken_requests
from footnote.web.chat import ChatEndpoint
from footnote.web.page_threads import PageThreads
from footnote.web.pages import ROUTES
from footnote.web.question_queue import QuestionQueue
from footnote.web.rendering import TemplateRenderer
from footnote.web.routes import PageRoute, Route
from footnote.web.views import ViewRunner

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_CHAT = Route(path="/chat", role=Role.AGENT, unlimited=False)


class Dashboard:
    """Adds the dashboard and the API to a web application."""

    def __init__(self, app: App) -> None:
        self._app = app
        navigation = [each for each in ROUTES if isinstance(each, PageRoute) and each.title]
        self._renderer = TemplateRenderer(app.settings.analytics.timezone, navigation)
        self._threads = PageThreads()
        self._queue = QuestionQueue(app)
        self._logins = Logins(app)
        self._guard = Guard(app, self._logins, self._renderer, self._threads)

    def mount(self, site: web.Application) -> None:
        guard, renderer, threads = self._guard, self._renderer, self._threads
        views = ViewRunner(guard, renderer, threads)
        chat = ChatEndpoint(self._queue, renderer, threads)
        site.add_routes(
            [
                *LoginRoutes(
                    self._app.settings.web, guard, self._logins, renderer, threads
                ).routes(),
                *map(views.route, ROUTES),
                web.post(_CHAT.path, guard.protect(_CHAT, chat.ask)),
                web.static("/static", Path(__file__).with_name("static")),
            ]
        )
        mount_api(site, self._app, self._queue)
        handle_broken_requests(site)
        site.middlewares.append(views.missing_pages)
        site.on_response_prepare.append(_add_headers)
        site.on_cleanup.append(self._close)

    async def _close(self, _site: web.Application) -> None:
        self._queue.close()
        self._threads.shutdown(wait=False, cancel_futures=True)


async def _add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
