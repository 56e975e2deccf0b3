"""The routes for other programs. They take a bearer token and no cookie, so need no CSRF check."""

from aiohttp import web

from footnote.app import App
from footnote.web.api.ask import AskEndpoint
from footnote.web.api.mcp_endpoint import McpEndpoint
from footnote.web.question_queue import QuestionQueue


def mount_api(site: web.Application, app: App, queue: QuestionQueue) -> None:
    site.add_routes(
        [
            web.post("/api/ask", AskEndpoint(app, queue).on_request),
            web.route("*", "/mcp", McpEndpoint(app, queue).on_request),
        ]
    )
