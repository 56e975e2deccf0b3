import logging
import traceback
from collections.abc import Callable
from dataclasses import replace
from time import perf_counter

from haystack.core.errors import PipelineRuntimeError

from db.errors import FootnoteError
from db.text import storable
from pipelines.graph import Graph
from pipelines.memory import Memory
from pipelines.messages import Outcome, Progress, Question, Reply
from pipelines.prompts import Prompts
from pipelines.subject import working_on
from pipelines.turn import Turn

logger = logging.getLogger(__name__)

LONGEST_QUESTION = 8000


class Assistant:
    """Answers each question once, and stores the exchange."""

    def __init__(
        self, graph: Graph, memory: Memory, prompts: Prompts, pass_to_ticket: Callable[[Turn], None]
    ) -> None:
        self._graph = graph
        self._memory = memory
        self._prompts = prompts
        self._pass_to_ticket = pass_to_ticket

    def answer(self, question: Question, on_progress: Progress | None = None) -> Reply:
        with working_on(question.key):
            return self._answer(question, on_progress)

    def _answer(self, question: Question, on_progress: Progress | None) -> Reply:
        if earlier := self._memory.earlier_reply(question):
            return earlier
        start = perf_counter()
        turn = self._memory.recall(_storable(question))
        turn.on_progress = on_progress
        reply = replace(
            self._reply_to(turn),
            retrieved=turn.retrieved,
            model_calls=turn.model_calls,
            ms=round((perf_counter() - start) * 1000),
        )
        return self._memory.store(turn, reply)

    def _reply_to(self, turn: Turn) -> Reply:
        if not turn.question.text:
            return Reply(Outcome.CLARIFIED, self._prompts.phrase("empty"))
        if len(turn.question.text) > LONGEST_QUESTION:
            limit = f"{LONGEST_QUESTION:,}"
            return Reply(Outcome.LIMITED, self._prompts.phrase("too_long", limit=limit))
        self._pass_to_ticket(turn)
        try:
            return self._graph.reply_to(turn)
        except PipelineRuntimeError as error:
            _log(error.__cause__ or error)
            return Reply(Outcome.FAILED, self._prompts.phrase("failed"))


def _storable(question: Question) -> Question:
    def clean(text: str) -> str:
        return storable(text).strip()[: LONGEST_QUESTION + 1]

    history = tuple(replace(each, text=clean(each.text)) for each in question.history)
    return replace(question, text=clean(question.text), history=history)


def _log(error: BaseException) -> None:
    if isinstance(error, FootnoteError):
        logger.error("%s", error)
    else:
        # The error's own message could repeat what someone wrote.
        frames = "".join(traceback.format_tb(error.__traceback__))
        logger.error("Answering failed with %s:\n%s", type(error).__name__, frames)
