"""Answers that staff have written or approved."""

import re
from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import Row, delete, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.engine.base import Base, now
from db.visibility import Visibility

THREAD, TICKET, DASHBOARD, REPLAY = "thread", "ticket", "dashboard", "replay"
FOLDER = "curated/"
DOCUMENT = re.compile(rf"{FOLDER}\d+")


class CuratedAnswer(Base):
    """A question and the answer that staff wrote or approved for it."""

    __tablename__ = "curated_answers"
    # Old citations must not come to mean another answer after a removal.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    changed_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)
    question: Mapped[str]
    answer: Mapped[str]
    author: Mapped[str]
    link: Mapped[str | None]
    origin: Mapped[str]
    # A place must have every one of these. Unset, the answer waits and is used nowhere.
    audiences: Mapped[list[str] | None]
    published: Mapped[bool] = mapped_column(default=False)
    # Who may see it in the dashboard while it waits. Unset, only those with every audience.
    origin_audiences: Mapped[list[str] | None]
    origin_queue: Mapped[str | None]

    platform: Mapped[str] = mapped_column(default="")
    channel: Mapped[str] = mapped_column(default="")
    thread: Mapped[str] = mapped_column(default="")
    message_id: Mapped[str] = mapped_column(default="", index=True)
    # The staff whose approval reactions are still on the message.
    approvers: Mapped[list[str]] = mapped_column(default=list)
    # Whose words these are, so that they can be forgotten.
    author_id: Mapped[str] = mapped_column(default="")
    asker_id: Mapped[str] = mapped_column(default="")
    # One that was drafted from a whole thread can have several authors.
    contributor_ids: Mapped[list[str]] = mapped_column(default=list, server_default="[]")

    # The question's vector, made when it is first needed, and the embedder that made it.
    vector: Mapped[bytes | None] = mapped_column(deferred=True)
    embedder: Mapped[str] = mapped_column(default="")

    @property
    def document(self) -> str:
        """Its name among a reply's sources."""
        return f"{FOLDER}{self.id}"

    @property
    def is_waiting(self) -> bool:
        return self.audiences is None

    @property
    def version(self) -> str:
        return self.changed_at.isoformat()

    def is_visible(self, reader: Visibility) -> bool:
        if not self.is_waiting:
            return reader.admits(self.audiences)
        if self.origin_audiences is None:
            return reader.audiences is None and (reader.every_queue or self.origin == DASHBOARD)
        has_queue = self.origin != TICKET or reader.has_queue(self.origin_queue)
        return has_queue and reader.admits(self.origin_audiences)


def all_answers(session: Session) -> list[CuratedAnswer]:
    """Every curated answer, newest first."""
    return list(session.scalars(select(CuratedAnswer).order_by(CuratedAnswer.id.desc())))


def answers_by_id(session: Session, ids: Collection[int]) -> list[CuratedAnswer]:
    return list(session.scalars(select(CuratedAnswer).where(CuratedAnswer.id.in_(ids))))


def answers_saying(session: Session, question: str, answer: str) -> list[CuratedAnswer]:
    return list(session.scalars(select(CuratedAnswer).filter_by(question=question, answer=answer)))


def answer_from(session: Session, channel: str, message_id: str) -> CuratedAnswer | None:
    # Discord names only the thread when it is one that the bot has not cached.
    there = (CuratedAnswer.channel == channel) | (CuratedAnswer.thread == channel)
    return session.scalar(
        select(CuratedAnswer).where(there, CuratedAnswer.message_id == message_id)
    )


def marked_on(session: Session, platform: str) -> list[CuratedAnswer]:
    """The answers that were saved from messages on this platform, newest first."""
    query = select(CuratedAnswer).where(CuratedAnswer.platform == platform)
    return list(session.scalars(query.order_by(CuratedAnswer.id.desc())))


def any_from_thread(session: Session, channel: str, thread: str) -> bool:
    query = select(CuratedAnswer.id).filter_by(channel=channel, thread=thread)
    return session.scalar(query.limit(1)) is not None


def remove_from_thread(session: Session, channel: str, thread: str) -> None:
    session.execute(delete(CuratedAnswer).filter_by(channel=channel, thread=thread))


def vectors_in_use(session: Session, embedder: str) -> list[Row[Any]]:
    """The id, audiences, channel and vector of each answer that has been given an audience."""
    answer = CuratedAnswer
    query = select(answer.id, answer.audiences, answer.channel, answer.vector)
    return list(
        session.execute(query.where(answer.audiences.is_not(None), answer.embedder == embedder))
    )


def questions_to_embed(session: Session, embedder: str) -> list[str]:
    query = select(CuratedAnswer.question).where(CuratedAnswer.embedder != embedder)
    return list(session.scalars(query.where(CuratedAnswer.audiences.is_not(None)).distinct()))


def store_vector(session: Session, question: str, embedder: str, vector: bytes) -> None:
    """Stores by the question's text, so that one edited meanwhile gets no stale vector."""
    session.execute(
        update(CuratedAnswer)
        .where(CuratedAnswer.question == question)
        .values(vector=vector, embedder=embedder, changed_at=CuratedAnswer.changed_at)
    )
