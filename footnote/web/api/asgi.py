"""Calls an ASGI application from an aiohttp handler."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from typing import Any

from aiohttp import web

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]


async def post(
    application: Application, path: str, headers: Mapping[str, str], body: bytes
) -> web.Response:
    """Sends one whole request and collects the whole response, so nothing is streamed."""
    scope = {
        "type": "http",
        "method": "POST",
        "path": path,
        "query_string": b"",
        "headers": [
            (name.lower().encode(), value.encode(errors="surrogateescape"))
            for name, value in headers.items()
        ],
    }
    incoming: asyncio.Queue[Message] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": body})
    sent: list[Message] = []

    async def send(message: Message) -> None:
        sent.append(message)

    await application(scope, incoming.get, send)
    start, *pieces = sent
    return web.Response(
        status=start["status"],
        headers=[(name.decode(), value.decode("latin-1")) for name, value in start["headers"]],
        body=b"".join(piece.get("body", b"") for piece in pieces),
    )
