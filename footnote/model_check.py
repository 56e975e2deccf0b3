"""The check of `footnote doctor` that calls the language model in each way that the bot does."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from textwrap import shorten

from haystack.dataclasses import ChatMessage
from haystack.tools.tool import Tool

from db.common.errors import FootnoteError
from footnote.app import App
from knowledge.access import Scope
from pipelines.actions.plugins import Plugins
from pipelines.actions.schemas import ToolSchema, tool_schemas
from pipelines.actions.tools.catalog import SEARCH
from pipelines.llm import LanguageModel, ModelError
from pipelines.turn import Usage

_SAY_OK = "Reply with OK."
_SEARCH_TWICE = f'Call {SEARCH} for "returns" and for "shipping", both at once. Then reply with OK.'
_LONGEST_CAUSE = 400


def check_model(app: App) -> str:
    model = app.answering.model
    assert model, "The caller has seen that one is set."
    app.answering.documents.judge.weigh([("It is ready.", "It is ready.")])
    fast, strong = model.only(model.fast), model.only(model.strong)
    with _reporting_model_errors(
        app, "A call", f"the key, its quota and the name {model.fast.name}"
    ):
        fast.reply(Usage(), [ChatMessage.from_user(_SAY_OK)])
    with _reporting_model_errors(
        app, "A streamed call", "model.name, its quota and model.thinking"
    ):
        strong.stream(Usage(), [ChatMessage.from_user(_SAY_OK)], lambda _: None)
    with closing(Plugins(app.settings.tools)) as plugins:
        schemas = tool_schemas(app.settings.tools, plugins.for_scope(Scope()), for_staff=True)
    with _reporting_model_errors(
        app, "A tool call", "that model.name can call tools, and tools.plugins"
    ):
        _call_a_tool(strong, schemas)
    return f"{model.settings.name} answers, streams and calls tools ({len(schemas)} declared)"


def _call_a_tool(model: LanguageModel, schemas: list[ToolSchema]) -> None:
    """The model is shown the real tools, but none of them runs: each call gets a stock result."""
    tools = [Tool(each.name, each.description, each.parameters, lambda: None) for each in schemas]
    messages = [ChatMessage.from_user(_SEARCH_TWICE)]
    reply = model.reply(Usage(), messages, tools=tools)
    if not reply.tool_calls:
        raise ModelError("it replied without calling the tool")
    results = [ChatMessage.from_tool("Nothing was found.", call) for call in reply.tool_calls]
    model.reply(Usage(), [*messages, reply, *results], tools=tools)


@contextmanager
def _reporting_model_errors(app: App, what: str, suspects: str) -> Iterator[None]:
    """Reports a model error with the server's message: these prompts contain no user text."""
    try:
        yield
    except ModelError as error:
        detail = error.detail
        for key in filter(None, (app.settings.gemini_api_key, app.settings.model.api_key)):
            detail = detail.replace(key.get_secret_value(), "***")
        cause = f" The cause given: {shorten(detail, _LONGEST_CAUSE)}" if detail else ""
        raise FootnoteError(f"{what} failed ({error}). Check {suspects}.{cause}") from error
