"""Speaks MCP through the official SDK, with a server of its own for each request."""

from importlib.metadata import version

from aiohttp import web
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from footnote.app import App
from footnote.web.api import asgi
from footnote.web.api.incoming import Caller
from footnote.web.api.mcp_tools import Tools
from footnote.web.question_queue import QuestionQueue


class McpServer:
    """Serves the tools statelessly. No object of the SDK ever sees two callers."""

    def __init__(self, app: App, queue: QuestionQueue) -> None:
        self._tools = Tools(app, queue)
        self._version = version("footnote-bot")

    async def respond(self, caller: Caller, request: web.Request, body: bytes) -> web.Response:
        # Only JSON is read and sent, so curl's default headers do as well as a client's.
        headers = request.headers.copy()
        headers.update({"Content-Type": "application/json", "Accept": "*/*"})
        manager = StreamableHTTPSessionManager(
            self._server_for(caller), json_response=True, stateless=True
        )
        async with manager.run():
            return await asgi.post(manager.handle_request, request.path, headers, body)

    def _server_for(self, caller: Caller) -> Server:
        async def list_tools(
            _context: ServerRequestContext, _params: types.PaginatedRequestParams | None
        ) -> types.ListToolsResult:
            return types.ListToolsResult(tools=self._tools.definitions)

        async def call_tool(
            _context: ServerRequestContext, params: types.CallToolRequestParams
        ) -> types.CallToolResult:
            return await self._tools.call(caller, params.name, params.arguments or {})

        server: Server = Server(
            "footnote", version=self._version, on_list_tools=list_tools, on_call_tool=call_tool
        )
        server.middleware.clear()  # All it holds is the SDK's telemetry.
        return server
