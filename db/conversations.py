"""Exchanges, which are also the bot's memory, dialogue state, and moderation records."""

from datetime import datetime
from itertools import takewhile
from typing import Any

from sqlalchemy import Connection, Index, delete, event, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.access_needs import store_needs
from db.engine.base import Base, now

CONSENT = "consent"
CRISIS = "crisis"
RECENT_EXCHANGES = 10


class Exchange(Base):
    """One question and its reply."""

    __tablename__ = "exchanges"
    # All that analytics filter by or add up, so that they need not read the rows themselves.
    __table_args__ = (
        Index(
            "ix_exchanges_figures",
            *("counted", "created_at", "platform", "channel", "user", "user_name"),
            *("outcome", "ms", "model_calls", "tokens", "access_key"),
        ),
        # Old buttons and links must not come to mean another exchange after a deletion.
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str | None] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)
    counted: Mapped[bool] = mapped_column(default=True)
    conversation: Mapped[str | None] = mapped_column(index=True)
    remembered: Mapped[bool] = mapped_column(default=True)
    # CRISIS or a topic's name. Such an exchange is private, and neither counted nor remembered.
    confidential_topic: Mapped[str | None]

    platform: Mapped[str]
    channel: Mapped[str] = mapped_column(default="")
    thread: Mapped[str] = mapped_column(default="")
    link: Mapped[str | None]
    audiences: Mapped[list[str] | None]
    user: Mapped[str] = mapped_column(default="", index=True)
    user_name: Mapped[str] = mapped_column(default="")
    # Kept so that a person can be forgotten by their address.
    email: Mapped[str | None]

    question: Mapped[str]
    # The links to the question's files, for a ticket that is opened later.
    attachments: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    reply: Mapped[str]
    outcome: Mapped[str]
    private: Mapped[bool] = mapped_column(default=False)
    confident: Mapped[bool] = mapped_column(default=False)
    offers_person: Mapped[bool] = mapped_column(default=False)
    sources: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    related: Mapped[list[dict[str, Any]]] = mapped_column(default=list, server_default="[]")
    retrieved: Mapped[list[str]] = mapped_column(default=list)
    tools: Mapped[list[str]] = mapped_column(default=list)
    # The audiences of the documents that shaped the reply.
    drew_on: Mapped[list[str]] = mapped_column(default=list)
    # Those documents, their sources and curated answers, since audiences can change.
    provenance: Mapped[dict[str, Any]] = mapped_column(default=dict, server_default="{}")
    # Its set in `access_needs`, which is worked out as it is stored.
    access_key: Mapped[str | None]

    ms: Mapped[int] = mapped_column(default=0)
    model_calls: Mapped[int] = mapped_column(default=0)
    tokens: Mapped[int] = mapped_column(default=0)
    model_fault: Mapped[str | None]
    trace: Mapped[dict[str, Any]] = mapped_column(default=dict)


@event.listens_for(Exchange, "before_insert")
def _note_access(_mapper: object, connection: Connection, exchange: Exchange) -> None:
    exchange.access_key = store_needs(connection, exchange.audiences, exchange.provenance or {})


class Conduct(Base):
    """A person's insults in one conversation, and how long it is closed to them."""

    __tablename__ = "conduct"

    platform: Mapped[str] = mapped_column(primary_key=True)
    user: Mapped[str] = mapped_column(primary_key=True)
    conversation: Mapped[str] = mapped_column(primary_key=True)
    insults: Mapped[int] = mapped_column(default=0)
    last_insult_at: Mapped[datetime] = mapped_column(default=now)
    closed_until: Mapped[datetime | None]


class Dialogue(Base):
    """What the bot has established with one person in a conversation, and what it awaits."""

    __tablename__ = "dialogues"

    conversation: Mapped[str] = mapped_column(primary_key=True)
    user: Mapped[str] = mapped_column(primary_key=True)
    updated_at: Mapped[datetime] = mapped_column(default=now)

    product: Mapped[str | None]
    serial: Mapped[str | None]
    order_id: Mapped[str | None]
    problem: Mapped[str | None]
    # The last intent served, which a correction or "and the lamp?" runs again.
    # While the bot asks which product a complaint is about, the kind of fault.
    topic: Mapped[str | None]
    # The asker's products by name, so that such a follow-up is known without a lookup.
    product_names: Mapped[list[str] | None]
    # The serials that the last "which one?" listed, in order.
    choices: Mapped[list[str] | None]
    # What the bot's last words asked for: CONSENT to a ticket, or a detail that an intent lacks.
    awaiting: Mapped[str | None]
    # The last message and what was awaited then, so that after a crash it means the same again.
    last_key: Mapped[str | None]
    last_awaiting: Mapped[str | None]


def exchange_by_key(session: Session, key: str) -> Exchange | None:
    return session.scalar(select(Exchange).where(Exchange.key == key))


def question_by_key(session: Session, key: str) -> str:
    return session.scalar(select(Exchange.question).where(Exchange.key == key)) or ""


def question_by_id(session: Session, exchange_id: int) -> str:
    return session.scalar(select(Exchange.question).where(Exchange.id == exchange_id)) or ""


def remembered_exchanges(
    session: Session, conversation: str, *, since: datetime, limit: int
) -> list[Exchange]:
    """The latest exchanges of a conversation, oldest first."""
    latest = session.scalars(
        select(Exchange)
        .where(Exchange.conversation == conversation, Exchange.remembered)
        .where(Exchange.created_at >= since)
        .order_by(Exchange.id.desc())
        .limit(limit)
    )
    return list(latest)[::-1]


def confidential_topic_of(session: Session, exchange_id: int | None) -> str | None:
    return session.scalar(select(Exchange.confidential_topic).where(Exchange.id == exchange_id))


def confidential_exchanges(
    session: Session, conversation: str | None, user: str, *, direct_on: str | None = None
) -> list[Exchange]:
    """The person's confidential exchanges since their last ordinary one, oldest first.

    `direct_on` is the platform of a direct message, where replies to other places arrive too.
    """
    if not conversation:
        return []
    here = Exchange.conversation == conversation
    if direct_on:
        here |= (Exchange.platform == direct_on) & Exchange.confidential_topic.is_not(None)
    query = select(Exchange).where(here, Exchange.user == user).order_by(Exchange.id.desc())
    latest = session.scalars(query.limit(RECENT_EXCHANGES)).all()
    return list(takewhile(lambda each: each.confidential_topic, latest))[::-1]


def start_afresh(session: Session, conversation: str) -> None:
    session.execute(
        update(Exchange).where(Exchange.conversation == conversation).values(remembered=False)
    )


def expire_memory(session: Session, before: datetime) -> None:
    session.execute(
        update(Exchange)
        .where(Exchange.remembered, Exchange.created_at < before)
        .values(remembered=False)
    )


def dialogue_of(session: Session, conversation: str | None, user: str) -> Dialogue:
    """A detached copy of the stored dialogue, or a blank one."""
    stored = session.get(Dialogue, (conversation, user)) if conversation else None
    if stored:
        session.expunge(stored)
        return stored
    blank = dict.fromkeys(Dialogue.__table__.columns.keys())
    return Dialogue(**blank | {"conversation": conversation, "user": user})


def save_dialogue(session: Session, dialogue: Dialogue) -> None:
    if dialogue.conversation:
        dialogue.updated_at = now()
        session.merge(dialogue)


def exchanges_since(session: Session, dialogue: Dialogue) -> list[Exchange]:
    """The person's latest exchanges since the dialogue was saved, oldest first."""
    if not dialogue.conversation:
        return []
    query = select(Exchange).where(
        Exchange.conversation == dialogue.conversation, Exchange.user == dialogue.user
    )
    if dialogue.updated_at:
        query = query.where(Exchange.created_at >= dialogue.updated_at)
    return list(session.scalars(query.order_by(Exchange.id.desc()).limit(RECENT_EXCHANGES)))[::-1]


def forget_dialogues(session: Session, conversation: str) -> None:
    session.execute(delete(Dialogue).where(Dialogue.conversation == conversation))


def expire_dialogues(session: Session, before: datetime) -> None:
    session.execute(delete(Dialogue).where(Dialogue.updated_at < before))
