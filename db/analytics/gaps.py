"""Queries on topics and knowledge gaps.

A miss is a question that was declined or downvoted, or whose reply staff marked wrong.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Text,
    and_,
    case,
    cast,
    func,
    or_,
    select,
    true,
    union_all,
    update,
)
from sqlalchemy.orm import Session

from db.analytics.filters import Filters
from db.analytics.topics import TopicQuestion
from db.conversations import Exchange
from db.curated import FOLDER, CuratedAnswer
from db.engine.base import now
from db.feedback import DOWN, UP, Verdict, judged, voted
from db.library.documents import IS_SHOWN, Document, File, Section, Source

_ID = TopicQuestion.exchange_id


@dataclass(frozen=True)
class TopicDemand:
    """How often a topic was asked about, by how many people, and how often it was missed."""

    id: int
    """The topic's id."""
    count: int
    people: int
    declined: int
    downvoted: int
    wrong: int
    last_asked_at: datetime


def any_question() -> ColumnElement[bool]:
    """A reply of Try it has a topic only if it was marked wrong, and is then only a gap."""
    tried = select(Verdict.exchange_id).join(Exchange).where(~Exchange.counted)
    return and_(TopicQuestion.topic_id.is_not(None), _ID.not_in(tried))


def missed(*, closed: bool = False) -> ColumnElement[bool]:
    # Votes and verdicts come late and can be taken back, so they are read afresh each time.
    to_askers = or_(_unanswered(), and_(TopicQuestion.answered, voted(DOWN, _ID)))
    to_staff = and_(judged(_ID, right=False), TopicQuestion.topic_id.is_not(None))
    miss = or_(and_(to_askers, ~judged(_ID, right=True)), to_staff)
    return and_(
        miss, TopicQuestion.closed_at.is_not(None) if closed else TopicQuestion.closed_at.is_(None)
    )


def in_topic(topic_id: int) -> ColumnElement[bool]:
    return TopicQuestion.topic_id == topic_id


def ranked_topics(
    session: Session, filters: Filters, among: ColumnElement[bool], rows: slice
) -> list[TopicDemand]:
    """Topics, ordered by how many people asked about them."""
    people, count = func.count(TopicQuestion.person.distinct()), func.count()
    latest = func.max(TopicQuestion.exchange_id).label("latest")
    misses = _unanswered(), voted(DOWN, _ID), judged(_ID, right=False)
    miss_counts = (func.count(case((each, 1))) for each in misses)
    query = (
        select(TopicQuestion.topic_id, count, people, *miss_counts, latest)
        .where(_within(filters), among)
        .group_by(TopicQuestion.topic_id)
        .order_by(people.desc(), count.desc(), latest.desc())
    )
    ranked: Sequence[Any] = session.execute(query.slice(rows.start, rows.stop)).all()
    dated = select(Exchange.id, Exchange.created_at)
    times = dict(session.execute(dated.where(Exchange.id.in_(row.latest for row in ranked))).all())
    return [
        TopicDemand(topic, count, people, declined, downvoted, wrong, times[latest])
        for topic, count, people, declined, downvoted, wrong, latest in ranked
        if latest in times
    ]


def count_topics(session: Session, filters: Filters, among: ColumnElement[bool]) -> int:
    query = select(func.count(TopicQuestion.topic_id.distinct())).where(_within(filters), among)
    return session.execute(query).scalar_one()


def is_missed(session: Session, exchange_id: int) -> bool:
    either = or_(missed(), missed(closed=True))
    return (
        session.scalar(select(_ID).where(TopicQuestion.exchange_id == exchange_id, either))
        is not None
    )


def topics_closed_by(session: Session, document: str) -> list[int]:
    query = select(TopicQuestion.topic_id).where(_is_answered(), TopicQuestion.nearest == document)
    return [each for each in session.scalars(query.distinct()) if each]


def commonest_wordings(
    session: Session,
    filters: Filters,
    among: ColumnElement[bool],
    topic_ids: Collection[int],
    limit: int,
) -> list[tuple[TopicQuestion, Exchange]]:
    """The latest exchange in each wording, for up to `limit` wordings of each topic."""
    order = func.count().desc(), func.min(TopicQuestion.exchange_id)
    wordings = (
        select(
            func.max(TopicQuestion.exchange_id).label("latest"),
            func.row_number()
            .over(partition_by=TopicQuestion.topic_id, order_by=order)
            .label("rank"),
        )
        .where(_within(filters), among, TopicQuestion.topic_id.in_(topic_ids))
        .group_by(TopicQuestion.topic_id, TopicQuestion.wording)
        .subquery()
    )
    query = (
        select(TopicQuestion, Exchange)
        .join(Exchange)
        .join(wordings, wordings.c.latest == Exchange.id)
    )
    rows = session.execute(query.where(wordings.c.rank <= limit).order_by(wordings.c.rank))
    return [(asked, exchange) for asked, exchange in rows]


def knowledge_changed_at(session: Session) -> datetime | None:
    columns = Source.changed_at, CuratedAnswer.changed_at
    times = (session.scalar(select(func.max(column))) for column in columns)
    return max(filter(None, times), default=None)


def stale_topics(session: Session, changed_at: datetime) -> list[int]:
    """The topics with misses that are due another search, the largest first."""
    query = (
        select(TopicQuestion.topic_id).where(_stale(changed_at)).group_by(TopicQuestion.topic_id)
    )
    return [each for each in session.scalars(query.order_by(func.count().desc())) if each]


def stale_misses(
    session: Session, topic_id: int, changed_at: datetime
) -> list[tuple[TopicQuestion, Exchange]]:
    query = (
        select(TopicQuestion, Exchange).join(Exchange).where(_stale(changed_at), in_topic(topic_id))
    )
    return [(asked, exchange) for asked, exchange in session.execute(query.order_by(Exchange.id))]


def section_digest(session: Session, section_id: str) -> str | None:
    return session.scalar(select(Section.content_hash).where(Section.id == section_id))


def update_misses(session: Session, exchange_ids: Collection[int], **values: object) -> None:
    undismissed = _ID.in_(exchange_ids), ~TopicQuestion.dismissed
    session.execute(update(TopicQuestion).where(*undismissed).values(**values))


def reopen_orphans(session: Session, only: str | None = None) -> None:
    """Reopens what was closed by a document or a curated answer that has since gone."""
    curated = select(FOLDER + cast(CuratedAnswer.id, Text))
    document = (
        select(Document.id).join(File).where(Document.name == TopicQuestion.nearest, IS_SHOWN)
    )
    gone = and_(~document.exists(), TopicQuestion.nearest.not_in(curated))
    named = TopicQuestion.nearest == only if only else true()
    reopened = {"closed_at": None, "nearest": None, "nearest_section": None}
    session.execute(update(TopicQuestion).where(_is_answered(), named, gone).values(**reopened))


def reopen(session: Session, exchange_id: int) -> None:
    reopened = {"closed_at": None, "dismissed": False, "checked_at": now()}
    session.execute(update(TopicQuestion).filter_by(exchange_id=exchange_id).values(**reopened))


def dismiss(session: Session, topic_id: int, filters: Filters) -> None:
    """Closes the misses so far. The gap comes back if somebody asks again."""
    misses = update(TopicQuestion).where(in_topic(topic_id), missed(), _within(filters))
    session.execute(misses.values(closed_at=now(), dismissed=True))


def restore(session: Session, topic_id: int, filters: Filters) -> None:
    dismissed = in_topic(topic_id), TopicQuestion.dismissed, _within(filters)
    session.execute(update(TopicQuestion).where(*dismissed).values(closed_at=None, dismissed=False))


def _within(filters: Filters) -> ColumnElement[bool]:
    if filters == Filters():
        return true()
    marked = select(Verdict.exchange_id).join(Exchange).where(filters.clause_with_uncounted)
    return _ID.in_(union_all(select(Exchange.id).where(filters.clause), marked))


def _is_answered() -> ColumnElement[bool]:
    return and_(TopicQuestion.closed_at.is_not(None), ~TopicQuestion.dismissed)


def _unanswered() -> ColumnElement[bool]:
    """A 👍 on a decline that pointed to sections says that one of them had the answer."""
    return and_(TopicQuestion.unanswered, ~and_(TopicQuestion.answered, voted(UP, _ID)))


def _stale(changed_at: datetime) -> ColumnElement[bool]:
    """An open miss after any change, and a closed one after a change to what closed it."""
    answer = select(CuratedAnswer.id).where(
        FOLDER + cast(CuratedAnswer.id, Text) == TopicQuestion.nearest,
        CuratedAnswer.changed_at > TopicQuestion.checked_at,
    )
    document = (
        select(Document.id)
        .join(File)
        .join(Source)
        .where(Document.name == TopicQuestion.nearest, Source.changed_at > TopicQuestion.checked_at)
    )
    in_doubt = and_(_is_answered(), missed(closed=True), or_(answer.exists(), document.exists()))
    return and_(TopicQuestion.checked_at < changed_at, or_(missed(), in_doubt))
