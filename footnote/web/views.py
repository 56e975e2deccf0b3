"""Runs a route's view on a thread, and turns its result or its error into a response."""

from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial

from aiohttp import web
from aiohttp.helpers import content_disposition_header
from aiohttp.typedefs import Handler

from db.common.errors import FootnoteError
from db.dashboard.audit import AuditKind
from db.dashboard.logins import set_notice
from db.engine.faults import FAULTS
from footnote.web.auth.guard import COOKIE, Guard
from footnote.web.auth.logins import audit_entry, login_digest
from footnote.web.context import Notice, PageContext, RequestContext
from footnote.web.page_threads import PageThreads
from footnote.web.rendering import TemplateRenderer, redirect, status_of
from footnote.web.routes import Change, Download, FormRoute, PageRoute, TemplatePage


class ViewRunner:
    """Makes an aiohttp handler of each route."""

    def __init__(self, guard: Guard, renderer: TemplateRenderer, threads: PageThreads) -> None:
        self._guard = guard
        self._renderer = renderer
        self._threads = threads

    def route(self, route: PageRoute | FormRoute) -> web.RouteDef:
        if isinstance(route, FormRoute):
            return web.post(route.path, self._guard.protect(route, partial(self._submit, route)))
        return web.get(route.path, self._guard.protect(route, partial(self._show, route)))

    @web.middleware
    async def missing_pages(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Shows a page for an address that no route has, or that has only a form."""
        if request.match_info.http_exception is None or request.method != "GET":
            return await handler(request)
        if "text/html" not in request.headers.get("Accept", ""):
            return await handler(request)
        context = self._guard.anonymous(request)
        with suppress(*FAULTS):
            context = await self._guard.identified(request)
        return self._not_found(context)

    async def _show(
        self, route: PageRoute, request: web.Request, context: PageContext
    ) -> web.StreamResponse:
        result = await self._threads.run(lambda: self._page(route, context, _login(request)))
        return await self._send(request, result) if isinstance(result, Download) else result

    async def _submit(
        self, route: FormRoute, request: web.Request, context: PageContext
    ) -> web.Response:
        return await self._threads.run(lambda: self._form(route, context, _login(request)))

    def _page(self, route: PageRoute, context: PageContext, login: str) -> web.Response | Download:
        try:
            result = route.view(context)
        except web.HTTPNotFound:
            return self._not_found(context)
        except FootnoteError as error:
            return self._renderer.refuse(context, status_of(error), str(error))
        if isinstance(result, Download):
            context.audit(AuditKind.EXPORT, f"Downloaded {result.what}")
        if not isinstance(result, TemplatePage):
            return result
        if context.notice:
            with context.app.database.write() as session:
                set_notice(session, login, None)
        return self._renderer.respond(context, result)

    def _form(self, route: FormRoute, context: PageContext, login: str) -> web.Response:
        try:
            change = route.view(context)
        except web.HTTPNotFound:
            return self._not_found(context)
        except FootnoteError as error:
            return self._form_again(route, context, error)
        _record(context, change, login)
        return redirect(change.next)

    def _form_again(
        self, route: FormRoute, context: PageContext, error: FootnoteError
    ) -> web.Response:
        context = replace(context, fault=str(error))
        if route.page:
            with suppress(web.HTTPNotFound, FootnoteError):
                page = route.page(context)
                page.http_status = status_of(error)
                return self._renderer.respond(context, page)
        return self._renderer.refuse(context, status_of(error), str(error))

    def _not_found(self, context: RequestContext) -> web.Response:
        return self._renderer.respond(context, TemplatePage("not_found", 404))

    async def _send(self, request: web.Request, download: Download) -> web.StreamResponse:
        disposition = content_disposition_header("attachment", filename=download.name)
        headers = {"Content-Type": download.content_type, "Content-Disposition": disposition}
        response = web.StreamResponse(headers=headers)
        if request.method == "HEAD":
            return response
        following = partial(next, download.pieces, None)
        # Before the headers go, so that a failing database still gets its error page.
        piece = await self._threads.run(following)
        with suppress(ConnectionError):
            await response.prepare(request)
            while piece is not None:
                await response.write(piece)
                piece = await self._threads.run(following)
        return response


def _record(context: PageContext, change: Change, login: str) -> None:
    notice = Notice(change.notice or f"{change.what}.", context.path, change.link, change.link_text)
    with context.app.database.write() as session:
        session.add(audit_entry(context.member, context.address, AuditKind.CHANGE, change.what))
        set_notice(session, login, asdict(notice))


def _login(request: web.Request) -> str:
    return login_digest(request.cookies[COOKIE])
