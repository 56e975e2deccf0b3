"""The checks before every page and form: the login, the role and the CSRF token."""

import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from urllib.parse import urlencode, urlsplit

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from multidict import MultiDict

from db.dashboard.audit import AuditKind
from db.engine.faults import FAULTS, explain
from footnote.app import App
from footnote.web.auth.logins import Logins
from footnote.web.auth.secrets import derived, same_secret
from footnote.web.context import Notice, PageContext, RequestContext, Upload
from footnote.web.page_threads import PageThreads
from footnote.web.rendering import TemplateRenderer
from footnote.web.routes import FormRoute, Route

COOKIE = "footnote"
# No login lasts longer. The database decides when each one ends.
_COOKIE_SECONDS = 30 * 24 * 3600
_MEGABYTE = 2**20

PageHandler = Callable[[web.Request, PageContext], Awaitable[web.StreamResponse]]


class Guard:
    """Reads a request into a context, and lets it through only to a route that its sender has."""

    def __init__(
        self, app: App, logins: Logins, renderer: TemplateRenderer, threads: PageThreads
    ) -> None:
        self._app = app
        self._logins = logins
        self._renderer = renderer
        self._threads = threads
        self._public = urlsplit(app.settings.web.public_url)

    def protect(self, route: Route, handler: PageHandler) -> Handler:
        async def protected(request: web.Request) -> web.StreamResponse:
            context = self.anonymous(request)
            try:
                context = await self.identified(request)
                if request.method == "POST":
                    context = await self._with_form_for(route, request, context)
                return await self._check_and_handle(route, handler, request, context)
            except web.HTTPRequestEntityTooLarge:
                return self._renderer.refuse(context, 413, self._too_large(route))
            except FAULTS as fault:
                return self._renderer.refuse(context, 503, explain(fault))

        return protected

    def anonymous(self, request: web.Request, cookie: str = "") -> RequestContext:
        return RequestContext(
            app=self._app,
            path=request.path,
            parts=request.match_info,
            query=_text_fields(request.query.items()),
            address=request.remote or "",
            token=derived(cookie or request.cookies.get(COOKIE, ""), "form"),
        )

    async def identified(self, request: web.Request) -> RequestContext:
        """A `PageContext` if the sender is logged in."""
        context, cookie = self.anonymous(request), request.cookies.get(COOKIE)
        found = await self._threads.run(lambda: self._logins.find(cookie)) if cookie else None
        if not found:
            return context
        member, login = found
        notice = Notice(**login.notice) if login.notice and request.method == "GET" else None
        return PageContext(**vars(replace(context, member=member, notice=notice)))

    def csrf_error(self, request: web.Request, context: RequestContext) -> str | None:
        """Why a form fails the CSRF check, if it does. A good Origin never replaces the token."""
        origin = request.headers.get("Origin")
        if origin and origin.partition("://")[2] not in (request.host, self._public.netloc):
            return "That form came from another site. Behind a proxy, set FOOTNOTE_WEB__URL."
        sent = context.field("token")
        if not request.cookies.get(COOKIE) or not same_secret(sent, context.token):
            return "That form has expired. Load the page again."
        return None

    def set_cookie(
        self, response: web.Response, value: str, name: str = COOKIE, seconds: int = _COOKIE_SECONDS
    ) -> web.Response:
        # Lax, since Strict would ask for a login again after each link from Slack.
        response.set_cookie(
            name,
            value,
            max_age=seconds,
            httponly=True,
            samesite="Lax",
            secure=self._public.scheme == "https",
        )
        return response

    async def _check_and_handle(
        self, route: Route, handler: PageHandler, request: web.Request, context: RequestContext
    ) -> web.StreamResponse:
        refuse, is_form = self._renderer.refuse, request.method == "POST"
        if not isinstance(context, PageContext):
            if not is_form:
                raise web.HTTPSeeOther(login_link(request.raw_path))
            return refuse(context, 401, "You are logged out.", login_link(_came_from(request)))
        if is_form and (csrf_error := self.csrf_error(request, context)):
            return refuse(context, 403, csrf_error)
        if not route.allows(context.member):
            # The route's pattern, since a path can hold any text.
            pattern = re.sub(r"\{[^/]+", "…", route.path)
            what = f"Was refused {request.method} {pattern}"
            await self._threads.run(lambda: context.audit(AuditKind.REFUSED, what))
            return refuse(context, 403, _needs(route))
        return await handler(request, context)

    async def _with_form_for(
        self, route: Route, request: web.Request, context: RequestContext
    ) -> RequestContext:
        # Only those who may upload get the larger limit.
        if _takes_uploads(route) and context.member and route.allows(context.member):
            limit = self._app.settings.web.upload_megabytes * _MEGABYTE
            request = request.clone(client_max_size=limit)
        return await with_form(request, context)

    def _too_large(self, route: Route) -> str:
        if _takes_uploads(route):
            limit = self._app.settings.web.upload_megabytes
            return f"The files are over {limit} MB in all. Go back and send fewer at a time."
        return "The form is over 1 MB. Go back and shorten it."


async def with_form(request: web.Request, context: RequestContext) -> RequestContext:
    try:
        form = await request.post()
    except (ValueError, LookupError, RuntimeError, HttpProcessingError) as error:
        raise web.HTTPBadRequest(text="Cannot read the form. Send it as UTF-8.") from error
    files = (each for each in form.values() if isinstance(each, web.FileField))
    uploads = [Upload(_storable(each.filename), each.file) for each in files]
    return replace(context, form=_text_fields(form.items()), uploads=uploads)


def login_link(then: str) -> str:
    return f"/login?{urlencode({'next': then or '/'})}"


def _came_from(request: web.Request) -> str:
    try:
        return urlsplit(request.headers.get("Referer", ""))._replace(scheme="", netloc="").geturl()
    except ValueError:
        return "/"


def _takes_uploads(route: Route) -> bool:
    return isinstance(route, FormRoute) and route.uploads


def _needs(route: Route) -> str:
    extent = ", with every audience and queue" if route.unlimited else ""
    return f"This needs the {route.role.name.lower()} role{extent}."


def _text_fields(fields: Iterable[tuple[str, object]]) -> MultiDict[str]:
    return MultiDict((name, _storable(value)) for name, value in fields if isinstance(value, str))


def _storable(text: str) -> str:
    """Without NUL and lone surrogates, which the database cannot store."""
    return text.replace("\0", "").encode(errors="replace").decode()
