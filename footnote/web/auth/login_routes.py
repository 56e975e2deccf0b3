"""The routes that log people in and out."""

import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlencode

from aiohttp import web

from db.common.errors import FootnoteError
from db.engine.faults import FAULTS, explain
from footnote.web.auth.guard import COOKIE, Guard, with_form
from footnote.web.auth.logins import Logins, TooManyGuessesError
from footnote.web.auth.members import NotAllowedError, Role
from footnote.web.auth.secrets import new_secret
from footnote.web.auth.settings import OidcSettings
from footnote.web.context import PageContext
from footnote.web.page_threads import PageThreads
from footnote.web.rendering import TemplateRenderer, redirect, status_of
from footnote.web.routes import Route, TemplatePage
from footnote.web.settings import WebSettings

if TYPE_CHECKING:
    from footnote.web.auth.oidc import IdentityProvider

log = logging.getLogger(__name__)

CALLBACK = "/login/callback"
_ATTEMPT_COOKIE = "footnote_login"
_ATTEMPT_SECONDS = 15 * 60
_LONGEST_NAME = 60

Step = Callable[[web.Request], Awaitable[web.Response]]


class LoginRoutes:
    """The handlers of /login and /logout, for the password and for single sign-on."""

    def __init__(
        self,
        settings: WebSettings,
        guard: Guard,
        logins: Logins,
        renderer: TemplateRenderer,
        threads: PageThreads,
    ) -> None:
        self._settings = settings
        self._guard = guard
        self._logins = logins
        self._renderer = renderer
        self._threads = threads

    def routes(self) -> list[web.RouteDef]:
        logout = Route(path="/logout", role=Role.VIEWER, unlimited=False)
        return [
            web.get("/login", self._login_page),
            web.post("/login", partial(self._step, self._with_password)),
            web.get("/login/oidc", partial(self._step, self._to_provider)),
            web.get(CALLBACK, partial(self._step, self._from_provider), allow_head=False),
            web.post(CALLBACK, self._posted_back),
            web.post(logout.path, self._guard.protect(logout, self._log_out)),
        ]

    async def _login_page(
        self, request: web.Request, message: str = "", status: int = 200
    ) -> web.Response:
        cookie = request.cookies.get(COOKIE)
        context = self._guard.anonymous(request, fresh := cookie or new_secret())
        page = TemplatePage("login", status, message=message, then=_next_page(request))
        response = self._renderer.respond(await with_form(request, context), page)
        return response if cookie else self._guard.set_cookie(response, fresh)

    async def _step(self, step: Step, request: web.Request) -> web.Response:
        """Shows the login page again, with the cause, if the step fails."""
        try:
            return await step(request)
        except TooManyGuessesError as error:
            response = await self._login_page(request, str(error), 429)
            response.headers["Retry-After"] = str(error.seconds)
            return response
        except FootnoteError as error:
            return await self._login_page(request, str(error), status_of(error))
        except FAULTS as fault:
            log.error("%s", explain(fault))
            return await self._login_page(request, "The database failed. The log says why.", 503)

    async def _with_password(self, request: web.Request) -> web.Response:
        context = await with_form(request, self._guard.anonymous(request))
        if csrf_error := self._guard.csrf_error(request, context):
            raise NotAllowedError(csrf_error)
        name = " ".join(context.field("name").split())[:_LONGEST_NAME] or "Support"
        cookie = await self._threads.run(
            lambda: self._logins.with_password(context.field("password"), name, context.address)
        )
        if cookie is None:
            return await self._login_page(request, "That is not the password.", 401)
        return self._guard.set_cookie(redirect(_next_page(request)), cookie)

    async def _to_provider(self, request: web.Request) -> web.Response:
        attempt = new_secret()
        response = redirect(
            await self._provider.authorization_url(attempt, self._callback(request))
        )
        value = f"{attempt}.{quote(_next_page(request), safe='')}"
        return self._guard.set_cookie(response, value, _ATTEMPT_COOKIE, _ATTEMPT_SECONDS)

    async def _from_provider(self, request: web.Request) -> web.Response:
        context = self._guard.anonymous(request)
        attempt = request.cookies.get(_ATTEMPT_COOKIE, "").partition(".")[0]
        claims = await self._provider.claims(attempt, self._callback(request), context.query)
        lasts = timedelta(hours=self._oidc.login_hours)
        cookie = await self._threads.run(
            lambda: self._logins.with_claims(claims, lasts, context.address)
        )
        response = redirect(_next_page(request))
        response.del_cookie(_ATTEMPT_COOKIE)
        return self._guard.set_cookie(response, cookie)

    async def _posted_back(self, request: web.Request) -> web.Response:
        """Slack may post its answer. Another site's POST carries no cookie, but this GET will."""
        form = (await with_form(request, self._guard.anonymous(request))).form
        names = ("code", "state", "error", "error_description")
        return redirect(f"{CALLBACK}?{urlencode({each: form.get(each, '') for each in names})}")

    async def _log_out(self, request: web.Request, context: PageContext) -> web.Response:
        cookie = request.cookies[COOKIE]
        await self._threads.run(lambda: self._logins.end(cookie, context.member, context.address))
        return redirect("/login")

    @property
    def _oidc(self) -> OidcSettings:
        if self._settings.oidc is None:
            raise FootnoteError("Single sign-on is not set up. It needs web.oidc.")
        return self._settings.oidc

    @cached_property
    def _provider(self) -> "IdentityProvider":
        from footnote.web.auth.oidc import IdentityProvider  # Authlib would slow every start.

        return IdentityProvider(self._oidc)

    def _callback(self, request: web.Request) -> str:
        """A forged Host gains nothing, since the provider accepts only registered addresses."""
        base = self._settings.public_url if self._settings.url else f"http://{request.host}"
        return f"{base}{CALLBACK}"


def _next_page(request: web.Request) -> str:
    """Where the login leads: a local address, or else "/".

    Browsers take //host and /\\host for another site, even with a tab in between.
    """
    address = request.query.get("next", "/")
    if request.path == CALLBACK:
        address = unquote(request.cookies.get(_ATTEMPT_COOKIE, "").partition(".")[2])
    stays = address.startswith("/") and not address.startswith(("//", "/\\"))
    return address if stays and address.isprintable() else "/"
