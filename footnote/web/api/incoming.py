"""Reads what every request to the API has: a bearer token and a body."""

from dataclasses import dataclass
from http import HTTPStatus

from aiohttp import web

from footnote.web.api.errors import ApiError
from footnote.web.auth.secrets import same_secret
from footnote.web.settings import TokenSettings, WebSettings
from knowledge.access import Scope
from pipelines.messages import Place

LARGEST_BODY = 2**20


@dataclass(frozen=True)
class Caller:
    """The holder of a token from `web.tokens`."""

    name: str
    settings: TokenSettings

    @property
    def place(self) -> Place:
        """The same on every route, so that they share the token's limits and figures."""
        return Place("api", Scope(self.settings.audiences), channel=self.name, private=True)


def caller_of(request: web.Request, settings: WebSettings) -> Caller:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    for name, each in settings.tokens.items():
        if scheme.lower() == "bearer" and same_secret(token.strip(), each.token.get_secret_value()):
            return Caller(name, each)
    message = "Send a token from web.tokens, as Authorization: Bearer TOKEN."
    raise ApiError(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})


async def body_of(request: web.Request) -> bytes:
    try:
        return await request.clone(client_max_size=LARGEST_BODY).read()
    except web.HTTPRequestEntityTooLarge as error:
        message = f"The body is too large. The limit is {LARGEST_BODY:,} bytes."
        raise ApiError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message) from error
