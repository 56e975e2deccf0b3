"""People's votes and staff's verdicts as labels, in the format that `footnote eval` reads."""

import json
from collections.abc import Iterator
from typing import Any

from db.analytics.filters import Filters
from db.analytics.readable import readable
from db.analytics.selection import ExchangeSelection
from db.conversations import Exchange
from db.engine.database import Database
from db.feedback import exchanges_before, rated_exchanges
from pipelines.messages import Outcome
from pipelines.verify.draft import without_citations

HISTORY_EXCHANGES = 3
_ROUTES: dict[str, str] = {Outcome.CHATTED: "smalltalk", Outcome.MODERATED: "rude"}


def feedback_as_labels(
    database: Database, filters: Filters | None = None, selection: ExchangeSelection | None = None
) -> Iterator[str]:
    """JSON Lines, without their line ends. They do not say who asked."""
    filters, selection = filters or Filters(), selection or ExchangeSelection()
    among, shown = selection.clause(filters, with_uncounted=True), readable(filters.visible)
    cases = []
    with database.read() as session:
        for exchange, is_right, score in rated_exchanges(session, among):
            is_voted_on = score and exchange.outcome in (Outcome.ANSWERED, Outcome.DECLINED)
            if is_right is not None or is_voted_on:
                earlier = exchanges_before(session, exchange, HISTORY_EXCHANGES, shown)
                labels = (
                    _liked(exchange, score > 0) if is_right is None else _judged(exchange, is_right)
                )
                cases.append(_case(exchange, earlier, labels))
    return map(json.dumps, cases)


def _case(exchange: Exchange, earlier: list[Exchange], labels: dict[str, Any]) -> dict[str, Any]:
    case: dict[str, Any] = {"id": f"exchange-{exchange.id}", "question": exchange.question}
    if earlier:
        case["history"] = [
            {"role": role, "text": text}
            for each in earlier
            for role, text in (
                ("user", each.question),
                ("assistant", without_citations(each.reply)),
            )
        ]
    return case | labels | {"reply": exchange.reply, "audiences": exchange.audiences}


def _liked(exchange: Exchange, liked: bool) -> dict[str, Any]:
    # A 👎 says that a reply was wrong, but not what would have been right.
    if not liked:
        return {"rating": "down"}
    helpful = exchange.sources or exchange.related
    return {
        "answerable": exchange.outcome == Outcome.ANSWERED or bool(helpful),
        "relevant": list(dict.fromkeys(each["document"] for each in helpful)),
        "rating": "up",
    }


def _judged(exchange: Exchange, is_right: bool) -> dict[str, Any]:
    """Staff judge the decision too: to decline, to chat or to moderate."""
    labels = _liked(exchange, is_right)
    if exchange.outcome != Outcome.ANSWERED:
        labels = {"rating": labels["rating"]}
    if exchange.outcome == Outcome.DECLINED:
        labels["answerable"] = not is_right
    if route := _ROUTES.get(exchange.outcome):
        labels["route"] = route if is_right else "question"
    return labels | {"verdict": "right" if is_right else "wrong"}
