"""POST /api/ask."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web
from pydantic import ValidationError

from db.engine.faults import FAULTS, explain
from footnote.app import App
from footnote.batch import BatchLine
from footnote.web.auth.secrets import same_secret
from footnote.web.question_queue import QuestionQueue, TooManyQuestionsError
from footnote.web.settings import TokenSettings
from knowledge.access import Scope
from pipelines.messages import Asker, Place, Question, Utterance

log = logging.getLogger(__name__)


def mount_api(site: web.Application, app: App, queue: QuestionQueue) -> None:
    site.router.add_post("/api/ask", AskEndpoint(app, queue).api)


class AskEndpoint:
    """The request handler of POST /api/ask."""

    def __init__(self, app: App, queue: QuestionQueue) -> None:
        self._app = app
        self._queue = queue

    async def api(self, request: web.Request) -> web.Response:
        """Answers as JSON. It takes a bearer token and no cookie, so it needs no CSRF check."""
        caller = self._caller(request.headers.get("Authorization", ""))
        if caller is None:
            message = "Send a token from web.tokens, as Authorization: Bearer TOKEN."
            raise _json_error(web.HTTPUnauthorized, message, {"WWW-Authenticate": "Bearer"})
        try:
            line = BatchLine.model_validate_json(await request.read())
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"])) or "body"
            raise _json_error(web.HTTPBadRequest, f"Bad {field}: {first['msg']}.") from error
        question = _api_question(line, *caller)
        with as_http_errors():
            answer = await self._queue.submit(question, question.asker.email or line.conversation)
            reply = await answer
        return web.json_response(reply.as_json(line.id))

    def _caller(self, authorization: str) -> tuple[str, TokenSettings] | None:
        scheme, _, given = authorization.partition(" ")
        for name, caller in self._app.settings.web.tokens.items():
            if scheme.lower() == "bearer" and same_secret(given, caller.token.get_secret_value()):
                return name, caller
        return None


@contextmanager
def as_http_errors() -> Iterator[None]:
    try:
        yield
    except TooManyQuestionsError as error:
        headers = {"Retry-After": str(error.seconds)}
        raise _json_error(web.HTTPTooManyRequests, str(error), headers) from error
    except FAULTS as error:
        log.error("%s", explain(error))
        message = "The database failed. Try again shortly."
        raise _json_error(web.HTTPServiceUnavailable, message) from error


def _api_question(line: BatchLine, name: str, caller: TokenSettings) -> Question:
    email = (line.user or "").strip().lower() or None
    if email and not caller.names_customers:
        message = f"This token may not name a user. Set web.tokens.{name}.names_customers."
        raise _json_error(web.HTTPForbidden, message)
    if not line.question.strip():
        raise _json_error(web.HTTPBadRequest, "Bad question: it is empty.")
    conversation = line.conversation and f"api:{json.dumps([name, email, line.conversation])}"
    return Question(
        line.question,
        Place("api", Scope(caller.audiences), channel=name, private=True),
        # Nameless callers of one token are different people, who must not share tickets.
        Asker(id=email or conversation or "", email=email),
        conversation=conversation or None,
        history=tuple(Utterance(each.role, each.text) for each in line.history or ()),
    )


def _json_error(
    status: type[web.HTTPError], message: str, headers: dict[str, str] | None = None
) -> web.HTTPError:
    return status(
        text=json.dumps({"error": message}), content_type="application/json", headers=headers
    )
