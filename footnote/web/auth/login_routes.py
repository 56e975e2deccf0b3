"""The routes that log people in and out."""

import logging

from aiohttp import web

from db.common.errors import FootnoteError
from db.engine.faults import FAULTS, explain
from footnote.web.auth.guard import COOKIE, Guard, with_form
from footnote.web.auth.logins import Logins, TooManyGuessesError
from footnote.web.auth.members import Role
from footnote.web.auth.secrets import new_secret
from footnote.web.context import PageContext
from footnote.web.page_threads import PageThreads
from footnote.web.rendering import TemplateRenderer, redirect, status_of
from footnote.web.routes import Route, TemplatePage

log = logging.getLogger(__name__)

_LONGEST_NAME = 60


class LoginRoutes:
    """The handlers of /login and /logout."""

    def __init__(
        self, guard: Guard, logins: Logins, renderer: TemplateRenderer, threads: PageThreads
    ) -> None:
        self._guard = guard
        self._logins = logins
        self._renderer = renderer
        self._threads = threads

    def routes(self) -> list[web.RouteDef]:
        logout = Route(path="/logout", role=Role.VIEWER, unlimited=False)
        return [
            web.get("/login", self._login_page),
            web.post("/login", self._log_in),
            web.post(logout.path, self._guard.protect(logout, self._log_out)),
        ]

    async def _login_page(
        self, request: web.Request, message: str = "", status: int = 200
    ) -> web.Response:
        cookie = request.cookies.get(COOKIE)
        context = self._guard.anonymous(request, fresh := cookie or new_secret())
        page = TemplatePage("login", status, message=message)
        response = self._renderer.respond(await with_form(request, context), page)
        return response if cookie else self._guard.set_cookie(response, fresh)

    async def _log_in(self, request: web.Request) -> web.Response:
        context = await with_form(request, self._guard.anonymous(request))
        if csrf_error := self._guard.csrf_error(request, context):
            return await self._login_page(request, csrf_error, 403)
        name = " ".join(context.field("name").split())[:_LONGEST_NAME] or "Support"
        try:
            cookie = await self._threads.run(
                lambda: self._logins.with_password(context.field("password"), name, context.address)
            )
        except TooManyGuessesError as error:
            response = await self._login_page(request, str(error), 429)
            response.headers["Retry-After"] = str(error.seconds)
            return response
        except FootnoteError as error:
            return await self._login_page(request, str(error), status_of(error))
        except FAULTS as fault:
            log.error("%s", explain(fault))
            return await self._login_page(request, "The database failed. The log says why.", 503)
        if cookie is None:
            return await self._login_page(request, "That is not the password.", 401)
        return self._guard.set_cookie(redirect(local(context.query.get("next", "/"))), cookie)

    async def _log_out(self, request: web.Request, context: PageContext) -> web.Response:
        cookie = request.cookies[COOKIE]
        await self._threads.run(lambda: self._logins.end(cookie, context.member, context.address))
        return redirect("/login")


def local(address: str) -> str:
    """The address if it is local, else "/". Browsers take //host and /\\host for another site.

    They do so even with a tab in between.
    """
    stays = address.startswith("/") and not address.startswith(("//", "/\\"))
    return address if stays and address.isprintable() else "/"
