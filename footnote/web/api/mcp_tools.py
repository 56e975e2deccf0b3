"""The MCP tools `search` and `ask`: what a client is told of each, and what each does."""

import logging
from http import HTTPStatus
from typing import Any, TypeVar

from mcp import MCPError, types
from pydantic import BaseModel, Field, ValidationError

from db.common.errors import FootnoteError
from db.common.text import storable
from footnote.app import App
from footnote.batch import BatchLine
from footnote.web.api.ask import answer
from footnote.web.api.errors import ApiError, as_api_errors, bad_input
from footnote.web.api.incoming import Caller
from footnote.web.api.search import MOST_SECTIONS, SearchResult, Section, find_sections
from footnote.web.question_queue import QuestionQueue
from pipelines.attachments.intake import LONGEST_QUESTION
from pipelines.attachments.paste import LONGEST_WHOLE
from pipelines.messages import Citation, Outcome

log = logging.getLogger(__name__)

Arguments = TypeVar("Arguments", bound=BaseModel)

_SEARCH = (
    "Search the company's documents and its staff's curated answers. Returns up to "
    f"{MOST_SECTIONS} sections, best first, each with its document, heading, URL and text. They "
    "are the closest matches, and may not answer the query: judge that yourself. Calls no "
    "language model. Counts towards the same rate limit as `ask`."
)
_ASK = (
    "Ask the company's support bot one question. It answers from the documents, with [n] "
    "citations, or says that it has no answer. Each call stands alone, so put all the context in "
    "the question. The question and reply are stored, and staff can read them. The bot may call "
    "a language model, and may act on a request, such as by opening a support ticket."
)


class SearchArguments(BaseModel):
    query: str = Field(max_length=LONGEST_WHOLE, description="A question, or a few keywords.")


class AskArguments(BaseModel):
    question: str = Field(max_length=LONGEST_QUESTION, description="The whole question.")


class AskResult(BaseModel):
    """The reply, as POST /api/ask gives it."""

    id: None
    outcome: Outcome
    text: str = Field(description="Markdown. A marker such as [1] counts into `sources`.")
    sources: list[Citation]
    related: list[Citation] = Field(description="On a decline, the closest sections.")
    retrieved: list[str] = Field(description="The documents that were found, best first.")
    tools: list[str] = Field(description="The tools that the bot used.")
    model_calls: int
    ms: int


class Tools:
    """Runs a tool within its caller's audiences and limits."""

    def __init__(self, app: App, queue: QuestionQueue) -> None:
        self._app = app
        self._queue = queue
        self.definitions = _definitions(has_plugins=bool(app.settings.tools.plugins))

    async def call(
        self, caller: Caller, name: str, arguments: dict[str, Any]
    ) -> types.CallToolResult:
        """A refusal is a result, and no protocol error, so that the calling model can read it."""
        run = {"search": self._search, "ask": self._ask}.get(name)
        if run is None:
            raise MCPError(types.INVALID_PARAMS, "Unknown tool. The tools are search and ask.")
        try:
            return await run(caller, arguments)
        except ApiError as error:
            return _result(str(error), is_error=True)
        except FootnoteError as error:  # Its message is for the operator, and may name a host.
            log.error("%s", error)
            return _result("The tool failed. The server's log has the cause.", is_error=True)

    async def _search(self, caller: Caller, arguments: dict[str, Any]) -> types.CallToolResult:
        query = storable(_parsed(SearchArguments, arguments).query).strip()
        if not query:
            raise ApiError(HTTPStatus.BAD_REQUEST, "Bad query: it is empty.")
        place = caller.place
        with as_api_errors():
            found = await self._queue.run(place, lambda: find_sections(self._app, query, place))
        listed = (
            f"{_label(number, each)}\n{each.text}" for number, each in enumerate(found.sections, 1)
        )
        return _result(found.note or "\n\n".join(listed), found.model_dump())

    async def _ask(self, caller: Caller, arguments: dict[str, Any]) -> types.CallToolResult:
        line = BatchLine(question=_parsed(AskArguments, arguments).question)
        reply = await answer(self._queue, caller, line)
        sources = "\n".join(_label(number, each) for number, each in enumerate(reply.sources, 1))
        text = f"{reply.text}\n\n{sources}" if sources else reply.text
        return _result(text, reply.as_json(), is_error=reply.outcome is Outcome.FAILED)


def _definitions(has_plugins: bool) -> list[types.Tool]:
    search = types.Tool(
        name="search",
        title="Search the documents",
        description=_SEARCH,
        input_schema=SearchArguments.model_json_schema(),
        output_schema=SearchResult.model_json_schema(),
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )
    ask = types.Tool(
        name="ask",
        title="Ask the support bot",
        description=_ASK,
        input_schema=AskArguments.model_json_schema(),
        output_schema=AskResult.model_json_schema(),
        annotations=types.ToolAnnotations(
            read_only_hint=False,
            # The built-in tools only read and add, but a plugin may do anything.
            destructive_hint=has_plugins,
            idempotent_hint=False,
            open_world_hint=True,
        ),
    )
    return [search, ask]


def _parsed(model: type[Arguments], arguments: dict[str, Any]) -> Arguments:
    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        raise bad_input(error) from error


def _label(number: int, source: Citation | Section) -> str:
    return f"[{number}] " + " · ".join(filter(None, (source.section, source.document, source.url)))


def _result(
    text: str, structured: dict[str, Any] | None = None, *, is_error: bool = False
) -> types.CallToolResult:
    content = types.TextContent(type="text", text=text)
    return types.CallToolResult(content=[content], structured_content=structured, is_error=is_error)
