"""The API's errors, which each route sends in its own format."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from aiohttp import web
from pydantic import ValidationError

from db.engine.faults import FAULTS, explain
from footnote.web.question_queue import TooManyQuestionsError

log = logging.getLogger(__name__)


class ApiError(Exception):
    """A request that cannot be served. The message is fit to show to the caller."""

    def __init__(
        self, status: HTTPStatus, message: str, headers: dict[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers

    def as_response(self) -> web.Response:
        return web.json_response({"error": str(self)}, status=self.status, headers=self.headers)


def bad_input(error: ValidationError) -> ApiError:
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"])) or "body"
    return ApiError(HTTPStatus.BAD_REQUEST, f"Bad {field}: {first['msg']}.")


@contextmanager
def as_api_errors() -> Iterator[None]:
    """Turns a reached limit or a fault of the database into an ApiError."""
    try:
        yield
    except TooManyQuestionsError as error:
        headers = {"Retry-After": str(error.seconds)}
        raise ApiError(HTTPStatus.TOO_MANY_REQUESTS, str(error), headers) from error
    except FAULTS as error:
        log.error("%s", explain(error))
        message = "The database failed. Try again shortly."
        raise ApiError(HTTPStatus.SERVICE_UNAVAILABLE, message) from error


@contextmanager
def as_http_errors() -> Iterator[None]:
    """The same two errors as aiohttp's exceptions, for a handler that does not catch them."""
    try:
        with as_api_errors():
            yield
    except ApiError as error:
        is_limit = error.status is HTTPStatus.TOO_MANY_REQUESTS
        kind = web.HTTPTooManyRequests if is_limit else web.HTTPServiceUnavailable
        text = json.dumps({"error": str(error)})
        raise kind(text=text, content_type="application/json", headers=error.headers) from error
