"""The lists of exchanges behind the dashboard's counts."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session

from db.analytics import gaps
from db.analytics.filters import Filters
from db.analytics.readable import readable
from db.analytics.resolution import ANSWERED, Resolution, has_resolution, is_answered, is_question
from db.analytics.topics import CitedDocument, TopicQuestion
from db.conversations import Exchange
from db.feedback import DOWN, UP, Vote, judged, voted
from db.visibility import Visibility

RATINGS: dict[str, ColumnElement[bool]] = {
    "up": voted(UP),
    "down": voted(DOWN),
    "none": and_(Exchange.outcome.in_(ANSWERED), Exchange.id.not_in(select(Vote.exchange_id))),
    "right": judged(right=True),
    "wrong": judged(right=False),
}
SHARES: dict[str, ColumnElement[bool]] = {
    "answered": is_answered(),
    **{each.value: and_(is_question(), has_resolution(each)) for each in Resolution},
}


@dataclass(frozen=True)
class ExchangeSelection:
    """Further conditions on a list of exchanges, in addition to `Filters`."""

    outcome: str = ""
    rating: str = ""
    """A key of RATINGS."""
    share: str = ""
    """A key of SHARES."""
    topic: int = 0
    gap: str = ""
    """Only the topic's misses that are `open` or `closed`."""
    document: str = ""
    source: str = ""

    def clause(self, filters: Filters, *, with_uncounted: bool = False) -> ColumnElement[bool]:
        # Staff can mark a reply of Try it, which no figure counts.
        with_uncounted |= bool(self.topic and self.gap) or self.rating in ("right", "wrong")
        within = filters.clause_with_uncounted if with_uncounted else filters.clause
        return and_(within, *self._terms())

    def _terms(self) -> Iterator[ColumnElement[bool]]:
        if self.outcome:
            yield Exchange.outcome == self.outcome
        if self.rating:
            yield RATINGS[self.rating]
        if self.share:
            yield SHARES[self.share]
        if self.topic:
            asked = select(TopicQuestion.exchange_id).where(gaps.in_topic(self.topic))
            misses = gaps.missed(closed=self.gap == "closed")
            yield Exchange.id.in_(asked.where(misses) if self.gap else asked)
        if self.document:
            cited = select(CitedDocument.exchange_id).filter_by(document=self.document)
            yield Exchange.id.in_(cited.filter_by(source_id=self.source) if self.source else cited)


def listed_ids(
    session: Session, filters: Filters, selection: ExchangeSelection, rows: slice = slice(None)
) -> list[int]:
    """Those with a 👎 first, the worst score leading, and then the newest."""
    disliked = (
        select(Vote.exchange_id, func.sum(Vote.value).label("score"))
        .group_by(Vote.exchange_id)
        .having(func.min(Vote.value) == DOWN)
        .subquery()
    )
    query = (
        select(Exchange.id)
        .outerjoin(disliked, disliked.c.exchange_id == Exchange.id)
        .where(selection.clause(filters))
        .order_by(disliked.c.score.nulls_last(), Exchange.created_at.desc(), Exchange.id.desc())
    )
    return list(session.scalars(query.slice(rows.start, rows.stop)))


def count_listed(session: Session, filters: Filters, selection: ExchangeSelection) -> int:
    query = select(func.count(Exchange.id)).where(selection.clause(filters))
    return session.execute(query).scalar_one()


def readable_exchange(session: Session, exchange_id: int, visible: Visibility) -> Exchange | None:
    return session.scalar(select(Exchange).where(Exchange.id == exchange_id, _shown(visible)))


def surrounding(
    session: Session, exchange: Exchange, reach: int, visible: Visibility
) -> list[Exchange]:
    """The exchange among its neighbours in the conversation, oldest first."""
    if exchange.conversation is None:
        return [exchange]
    same = select(Exchange).where(Exchange.conversation == exchange.conversation, _shown(visible))
    same = same.limit(reach)
    before = session.scalars(same.where(Exchange.id < exchange.id).order_by(Exchange.id.desc()))
    after = session.scalars(same.where(Exchange.id > exchange.id).order_by(Exchange.id))
    return [*reversed(before.all()), exchange, *after]


def _shown(visible: Visibility) -> ColumnElement[bool]:
    """What was said in confidence is shown only in its ticket."""
    return and_(Exchange.confidential_topic.is_(None), readable(visible))
