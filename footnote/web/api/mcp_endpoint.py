"""POST /mcp: checks the request, then hands it to the MCP server."""

import asyncio
from http import HTTPStatus
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from aiohttp import web

from footnote.app import App
from footnote.web.api.errors import ApiError
from footnote.web.api.incoming import body_of, caller_of
from footnote.web.question_queue import QuestionQueue

if TYPE_CHECKING:
    from footnote.web.api.mcp_server import McpServer

_INVALID_REQUEST = -32600


class McpEndpoint:
    """Loads the MCP SDK only once a caller with a token needs it."""

    def __init__(self, app: App, queue: QuestionQueue) -> None:
        self._app = app
        self._queue = queue
        self._server: McpServer | None = None

    async def on_request(self, request: web.Request) -> web.Response:
        try:
            self._check_origin(request)
            _check_method(request)
            caller = caller_of(request, self._app.settings.web)
            body = await body_of(request)
        except ApiError as error:
            return _as_json_rpc(error)
        self._server = self._server or await asyncio.to_thread(self._load_server)
        return await self._server.respond(caller, request, body)

    def _check_origin(self, request: web.Request) -> None:
        """The protocol requires it. Host is no guide, since DNS rebinding makes the two agree."""
        own = urlsplit(self._app.settings.web.public_url.lower())
        origin = request.headers.get("Origin")
        if origin and origin.lower() != f"{own.scheme}://{own.netloc}":
            message = "Requests from other sites are refused. Send no Origin, or that of web.url."
            raise ApiError(HTTPStatus.FORBIDDEN, message)

    def _load_server(self) -> "McpServer":
        from footnote.web.api.mcp_server import McpServer  # The SDK takes a second to import.

        return McpServer(self._app, self._queue)


def _check_method(request: web.Request) -> None:
    if request.method != "POST":
        message = "Use POST. This MCP server has no sessions and no event stream."
        raise ApiError(HTTPStatus.METHOD_NOT_ALLOWED, message, {"Allow": "POST"})


def _as_json_rpc(error: ApiError) -> web.Response:
    """In this format, a client shows the message and not just the status."""
    cause = {"code": _INVALID_REQUEST, "message": str(error)}
    body = {"jsonrpc": "2.0", "id": None, "error": cause}
    return web.json_response(body, status=error.status, headers=error.headers)
