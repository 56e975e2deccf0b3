"""The result of a tool, and how several results are combined into one reply."""

import logging
from dataclasses import dataclass

from db.tickets import CREATE_TICKET
from knowledge.http_client import ServiceError
from pipelines.messages import Citation, Outcome, Reply
from pipelines.phrasebook import Phrase

PRECEDENCE = (Outcome.ACTED, Outcome.FAILED, Outcome.CLARIFIED, Outcome.ANSWERED, Outcome.CHATTED)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ToolResult:
    """The result of one tool or step, as text that can be sent unchanged."""

    text: str
    tool: str | None = None
    """Unset when no tool ran, as with a question back to the asker."""
    outcome: Outcome = Outcome.ACTED
    private: bool = False
    offers_ticket: bool = False
    awaiting: str | None = None
    """The intent that the asker's next message may complete."""
    sources: tuple[Citation, ...] = ()
    found: bool = True
    """False if the ticket or place does not exist, so the request may have meant something else."""


def unanswered(phrase: Phrase) -> ToolResult:
    return ToolResult(phrase("rest_unanswered"), outcome=Outcome.DECLINED, offers_ticket=True)


def failure(tool: str, error: ServiceError, phrase: Phrase) -> ToolResult:
    log.warning("The tool %s failed. %s", tool, error)
    return ToolResult(phrase("tool_failed"), tool, Outcome.FAILED, offers_ticket=True)


def as_reply(results: list[ToolResult], phrase: Phrase) -> Reply:
    """Joins the results. The reply ends in one question at most, so the next message answers it."""
    tools = tuple(dict.fromkeys(result.tool for result in results if result.tool))
    asks = any(result.awaiting for result in results)
    offers = any(result.offers_ticket for result in results)
    offers = offers and not asks and CREATE_TICKET not in tools
    texts = [result.text for result in sorted(results, key=lambda result: bool(result.awaiting))]
    outcomes = {result.outcome for result in results}
    return Reply(
        Outcome.CLARIFIED if asks else next(each for each in PRECEDENCE if each in outcomes),
        "\n\n".join(
            dict.fromkeys(filter(None, [*texts, phrase("offer_ticket") if offers else ""]))
        ),
        sources=tuple(source for result in results for source in result.sources),
        tools=tools,
        private=any(result.private for result in results),
        offers_person=offers,
    )
