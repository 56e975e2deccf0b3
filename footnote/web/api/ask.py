"""POST /api/ask."""

import json
from http import HTTPStatus

from aiohttp import web
from pydantic import ValidationError

from db.common.text import storable
from footnote.app import App
from footnote.batch import BatchLine
from footnote.web.api.errors import ApiError, as_api_errors, bad_input
from footnote.web.api.incoming import Caller, body_of, caller_of
from footnote.web.question_queue import QuestionQueue
from pipelines.messages import Asker, Question, Reply, Utterance


class AskEndpoint:
    """Answers one question, in the format of a batch line."""

    def __init__(self, app: App, queue: QuestionQueue) -> None:
        self._app = app
        self._queue = queue

    async def on_request(self, request: web.Request) -> web.Response:
        try:
            caller = caller_of(request, self._app.settings.web)
            line = _parsed(await body_of(request))
            reply = await answer(self._queue, caller, line)
        except ApiError as error:
            return error.as_response()
        return web.json_response(reply.as_json(line.id))


async def answer(queue: QuestionQueue, caller: Caller, line: BatchLine) -> Reply:
    question = _question(caller, line)
    with as_api_errors():
        reply = await queue.submit(question, question.asker.email or line.conversation)
        return await reply


def _parsed(body: bytes) -> BatchLine:
    try:
        return BatchLine.model_validate_json(body)
    except ValidationError as error:
        raise bad_input(error) from error


def _question(caller: Caller, line: BatchLine) -> Question:
    name, email = caller.name, (line.user or "").strip().lower() or None
    if email and not caller.settings.names_customers:
        message = f"This token may not name a user. Set web.tokens.{name}.names_customers."
        raise ApiError(HTTPStatus.FORBIDDEN, message)
    if not storable(line.question).strip():
        raise ApiError(HTTPStatus.BAD_REQUEST, "Bad question: it is empty.")
    conversation = line.conversation and f"api:{json.dumps([name, email, line.conversation])}"
    return Question(
        line.question,
        caller.place,
        # Nameless callers of one token are different people, who must not share tickets.
        Asker(id=email or conversation or "", email=email),
        conversation=conversation or None,
        history=tuple(Utterance(each.role, each.text) for each in line.history or ()),
    )
