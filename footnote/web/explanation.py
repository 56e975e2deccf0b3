"""Says in one sentence why the bot replied as it did, from the exchange's trace."""

from db.common.text import counted
from db.conversations import Exchange
from db.curated import DOCUMENT
from pipelines.classifier.kinds import Route
from pipelines.messages import Outcome

_REFUSALS = {
    "private": "It declined because the question is on one of the private topics.",
    "code": "It declined because it was asked to write code, which the documents do not hold.",
    "unhelpful": "It offered a person because the asker said that its last reply did not help.",
    "off_topic": "It declined because nothing in this audience's documents is near the question.",
}


def explanation(exchange: Exchange) -> str:
    tools = " and ".join(dict.fromkeys(exchange.tools))
    match exchange.outcome:
        case Outcome.ANSWERED:
            return _why_answered(exchange)
        case Outcome.DECLINED:
            return _why_declined(exchange)
        case Outcome.ACTED:
            return f"It took the message for a request, and replied from {tools or 'a tool'}."
        case Outcome.CLARIFIED:
            return _why_asked_back(exchange)
        case Outcome.CHATTED if exchange.trace.get("queries"):
            return "It took the message for small talk, after finding no answer in the documents."
        case Outcome.CHATTED:
            return "It took the message for small talk, so it did not search."
        case Outcome.MODERATED if exchange.trace.get("route") == Route.RUDE:
            return "It took the message for abuse, so it did not search."
        case Outcome.MODERATED:
            return "It did not answer because earlier abuse had closed the conversation."
        case Outcome.LIMITED:
            return "It did not read the message because a limit of rate or length was reached."
    return "Something failed while it was answering, and the log says what."


def _why_answered(exchange: Exchange) -> str:
    cited, trace = exchange.sources, exchange.trace
    if "quote" not in trace.get("timings", {}) and exchange.model_calls:
        removed = len(trace.get("removed", ()))
        checked = counted(removed, "unsupported statement") if removed else "nothing"
        sections = counted(len(cited), "section")
        return f"The model wrote this from {sections}, and verification removed {checked}."
    is_curated = cited and DOCUMENT.fullmatch(cited[0]["document"])
    what = "staff's answer to a similar question" if is_curated else "the best section"
    return f"{_without_model(exchange)} quoted {what}, whose {_grade(exchange)} was high enough."


def _why_asked_back(exchange: Exchange) -> str:
    if exchange.offers_person:
        return "It offered a ticket, which it opens only if the asker agrees."
    return "It asked back because it needed a detail that the message does not give."


def _why_declined(exchange: Exchange) -> str:
    trace = exchange.trace
    if refusal := _REFUSALS.get(trace.get("declined_as", "")):
        return refusal
    if trace.get("route") == Route.OUT_OF_SCOPE:
        return "It declined because it was asked for code, or about a private topic."
    if not trace.get("sections"):
        return "It declined because the search found nothing in this audience's documents."
    if exchange.model_calls and not (exchange.model_fault or trace.get("removed")):
        return "It declined because the model found no answer in the sections that it read."
    return f"{_without_model(exchange)} declined, as the best section's {_grade(exchange)} was low."


def _without_model(exchange: Exchange) -> str:
    if exchange.model_fault:
        return f"The model failed ({exchange.model_fault}), so it"
    if exchange.trace.get("removed"):
        return "Verification rejected the model's answer, so it"
    return "It"


def _grade(exchange: Exchange) -> str:
    grade = exchange.trace.get("grade")
    return "grade" if grade is None else f"grade of {grade:.2f}"
