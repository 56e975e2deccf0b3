"""Questions grouped by meaning. These rows hold no text, and are deleted with their exchange."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from sqlalchemy import ColumnElement, ForeignKey, Index, case, delete, func, insert, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.conversations import Exchange
from db.engine.base import Base
from db.feedback import Verdict


class Topic(Base):
    """A group of questions that mean the same."""

    __tablename__ = "topics"
    # An old link must not come to mean another topic.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    vector: Mapped[bytes]
    """The sum of its wordings' vectors."""


class TopicQuestion(Base):
    """One exchange's topic, and its state as a knowledge gap."""

    __tablename__ = "asked"
    # Ranking topics reads this index alone, and in order.
    __table_args__ = (
        Index("ix_asked_demand", "topic_id", "person", "unanswered", "answered", "closed_at"),
    )

    exchange_id: Mapped[int] = mapped_column(
        ForeignKey("exchanges.id", ondelete="CASCADE"), primary_key=True
    )
    topic_id: Mapped[int | None] = mapped_column(ForeignKey("topics.id"))
    """None for a message that is not a question, such as thanks."""
    wording: Mapped[str] = mapped_column(index=True)
    """A digest that questions in the same words share."""
    person: Mapped[str]
    """A digest of who asked."""
    unanswered: Mapped[bool] = mapped_column(default=False)
    """It was declined because no document had the answer."""
    answered: Mapped[bool] = mapped_column(default=False)
    """It got an answer or, if it was declined, sections that may hold one. Votes then count."""
    checked_at: Mapped[datetime]
    """When it was last searched for."""
    nearest: Mapped[str | None]
    """The top document in that search."""
    nearest_section: Mapped[str | None]
    closed_at: Mapped[datetime | None]
    dismissed: Mapped[bool] = mapped_column(default=False)
    """Staff closed it. Otherwise a closed one was answered by `nearest`."""


class CitedDocument(Base):
    """A document that an exchange's reply cited."""

    __tablename__ = "cited"

    exchange_id: Mapped[int] = mapped_column(
        ForeignKey("exchanges.id", ondelete="CASCADE"), primary_key=True
    )
    document: Mapped[str] = mapped_column(primary_key=True)
    source_id: Mapped[str] = mapped_column(default="", server_default="")
    """Empty for a curated answer, and where an earlier release left it unclear."""


def ungrouped_ids(session: Session) -> list[int]:
    counted = session.scalars(
        select(Exchange.id).where(Exchange.counted, _is_ungrouped(Exchange.id))
    )
    return sorted({*counted, *_ungrouped_wrong_ids(session)})


def newest_ungrouped_ids(session: Session, limit: int) -> list[int]:
    """A fast `ungrouped_ids` that looks only after the last exchange that was grouped."""
    last = session.scalar(select(func.max(TopicQuestion.exchange_id))) or 0
    # With `counted` as it stands, SQLite would prefer the index that begins with it.
    is_counted = case((Exchange.counted, 1), else_=0) == 1
    query = select(Exchange.id).where(Exchange.id > last, is_counted).order_by(Exchange.id)
    return sorted({*session.scalars(query.limit(limit)), *_ungrouped_wrong_ids(session)})


def note_unanswered_before(session: Session, complaint: Exchange) -> None:
    """Makes a miss of the last answer that the same person got in that conversation."""
    earlier = (
        select(TopicQuestion)
        .join(Exchange)
        .where(
            Exchange.conversation == complaint.conversation,
            Exchange.user == complaint.user,
            Exchange.id < complaint.id,
            TopicQuestion.topic_id.is_not(None),
        )
    )
    last = session.scalar(earlier.order_by(Exchange.id.desc()).limit(1))
    if complaint.conversation and last and last.answered:
        last.unanswered = True


def ungroup(session: Session, exchange_id: int) -> None:
    for table in (TopicQuestion, CitedDocument):
        session.execute(delete(table).filter_by(exchange_id=exchange_id))


def _ungrouped_wrong_ids(session: Session) -> Iterable[int]:
    wrong = select(Verdict.exchange_id).where(~Verdict.is_right)
    return session.scalars(wrong.where(_is_ungrouped(Verdict.exchange_id)))


def _is_ungrouped(exchange_id: Mapped[int]) -> ColumnElement[bool]:
    return (
        ~select(TopicQuestion.exchange_id).where(TopicQuestion.exchange_id == exchange_id).exists()
    )


def exchanges_by_id(session: Session, ids: Collection[int]) -> dict[int, Exchange]:
    return {each.id: each for each in session.scalars(select(Exchange).where(Exchange.id.in_(ids)))}


def surviving_ids(session: Session, ids: Collection[int]) -> set[int]:
    return set(session.scalars(select(Exchange.id).where(Exchange.id.in_(ids))))


def topic_vectors(session: Session) -> dict[int, bytes]:
    return dict(session.execute(select(Topic.id, Topic.vector).order_by(Topic.id)).all())


def add_topic(session: Session, vector: bytes) -> int:
    return session.execute(insert(Topic).values(vector=vector).returning(Topic.id)).scalar_one()


def update_topic_vectors(session: Session, vectors: Mapping[int, bytes]) -> None:
    session.execute(update(Topic), [{"id": key, "vector": each} for key, each in vectors.items()])


def topics_by_wording(session: Session, wordings: Collection[str]) -> dict[str, int]:
    query = (
        select(TopicQuestion.wording, TopicQuestion.topic_id)
        .where(TopicQuestion.wording.in_(wordings))
        .distinct()
    )
    return {wording: topic for wording, topic in session.execute(query) if topic is not None}


def drop_empty_topics(session: Session) -> None:
    members = select(TopicQuestion.exchange_id).where(TopicQuestion.topic_id == Topic.id)
    session.execute(delete(Topic).where(~members.exists()))
