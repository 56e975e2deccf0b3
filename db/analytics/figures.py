"""Counts of exchanges. They read one narrow index, not the wide rows."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import and_, case, func, select
from sqlalchemy.orm import Session

from db.analytics.filters import Filters
from db.analytics.topics import CitedDocument, TopicQuestion
from db.conversations import Exchange
from db.feedback import DOWN, UP, Vote, voted


@dataclass(frozen=True)
class Totals:
    """Questions by outcome, and the model usage that they caused."""

    outcomes: Counter[str] = field(default_factory=Counter)
    model_calls: int = 0
    tokens: int = 0

    @property
    def questions(self) -> int:
        return self.outcomes.total()

    def __add__(self, other: "Totals") -> "Totals":
        calls, tokens = self.model_calls + other.model_calls, self.tokens + other.tokens
        return Totals(self.outcomes + other.outcomes, calls, tokens)


@dataclass(frozen=True)
class FeedbackTotals:
    up: int
    down: int
    unrated: int
    """Answers that nobody voted on."""

    @property
    def satisfaction(self) -> float | None:
        return self.up / (self.up + self.down) if self.up or self.down else None


def totals(session: Session, filters: Filters) -> Totals:
    sums = func.count(), func.sum(Exchange.model_calls), func.sum(Exchange.tokens)
    query = select(Exchange.outcome, *sums).where(filters.clause).group_by(Exchange.outcome)
    rows = session.execute(query).all()
    return Totals(
        outcomes=Counter({outcome: count for outcome, count, _, _ in rows}),
        model_calls=sum(calls for _, _, calls, _ in rows),
        tokens=sum(tokens for _, _, _, tokens in rows),
    )


def feedback(session: Session, filters: Filters, answers: Collection[str]) -> FeedbackTotals:
    """Counts votes. `answers` are the outcomes that count as unrated if they have none."""
    unrated = and_(Vote.value.is_(None), Exchange.outcome.in_(answers))
    counts = (
        func.count(case((each, 1))) for each in (Vote.value == UP, Vote.value == DOWN, unrated)
    )
    query = select(*counts).outerjoin_from(Exchange, Vote).where(filters.clause)
    row: Sequence[int] = session.execute(query).one()
    return FeedbackTotals(*row)


def latencies(session: Session, filters: Filters, outcomes: Collection[str]) -> Counter[int]:
    """How many replies took each number of milliseconds."""
    query = select(Exchange.ms, func.count()).where(filters.clause, Exchange.outcome.in_(outcomes))
    return Counter(dict(session.execute(query.group_by(Exchange.ms)).all()))


def first_asked_at(session: Session, filters: Filters | None = None) -> datetime | None:
    query = select(Exchange.created_at).where((filters or Filters()).clause)
    return session.scalar(query.order_by(Exchange.created_at).limit(1))


def places(session: Session, filters: Filters) -> list[tuple[str, str]]:
    """Every platform and channel that a question came from."""
    query = select(Exchange.platform, Exchange.channel).where(filters.clause).distinct()
    return sorted((platform, channel) for platform, channel in session.execute(query))


def citations(
    session: Session, filters: Filters, limit: int, *, downvoted: bool = False
) -> dict[tuple[str, str], int]:
    """The documents that most answers cited, or most downvoted answers, by source id and name."""
    cited = CitedDocument.source_id, CitedDocument.document
    query = select(*cited, func.count()).join(Exchange).where(filters.clause)
    if downvoted:
        query = query.where(voted(DOWN))
    ranked = query.group_by(*cited).order_by(func.count().desc(), CitedDocument.document)
    return {(source, name): count for source, name, count in session.execute(ranked.limit(limit))}


def outcomes_by_topic(
    session: Session, filters: Filters, topic_ids: Collection[int]
) -> Counter[tuple[int | None, str]]:
    keys = TopicQuestion.topic_id, Exchange.outcome
    query = select(*keys, func.count()).join(Exchange).group_by(*keys)
    rows = session.execute(query.where(filters.clause, TopicQuestion.topic_id.in_(topic_ids)))
    return Counter({(topic, outcome): count for topic, outcome, count in rows})


def votes_on(session: Session, ids: Collection[int]) -> Counter[tuple[int, int]]:
    """Vote counts, by exchange id and vote value."""
    rows = session.execute(select(Vote.exchange_id, Vote.value).where(Vote.exchange_id.in_(ids)))
    return Counter((exchange_id, value) for exchange_id, value in rows)
