"""What the bot holds in mind about one person in one conversation, besides its words."""

from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.base import Base, now
from db.conversations import Exchange

CONSENT = "consent"
RECENT_EXCHANGES = 10


class Dialogue(Base):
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


def dialogue_of(session: Session, conversation: str | None, user: str) -> Dialogue:
    """A detached copy, or a blank one."""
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
    """The person's latest exchanges since it was saved, oldest first."""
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
