"""What the bot holds in mind about one person in one conversation, besides its words."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.base import Base, now
from db.conversations import Exchange

CONSENT = "consent"


class Dialogue(Base):
    __tablename__ = "dialogues"

    conversation: Mapped[str] = mapped_column(primary_key=True)
    user: Mapped[str] = mapped_column(primary_key=True)
    updated_at: Mapped[datetime] = mapped_column(default=now)

    product: Mapped[str | None]
    serial: Mapped[str | None]
    order_id: Mapped[str | None]
    problem: Mapped[str | None]
    # What the bot's last words asked for: CONSENT to a ticket, or a detail that an intent lacks.
    awaiting: Mapped[str | None]


def dialogue_of(session: Session, conversation: str | None, user: str) -> Dialogue:
    """A detached copy, blank if there is none or the conversation has been forgotten since."""
    stored = session.get(Dialogue, (conversation, user)) if conversation else None
    if stored:
        session.expunge(stored)
        since = exchanges_since(session, stored)
        if not since or since[0].remembered:
            return stored
    blank = dict.fromkeys(("product", "serial", "order_id", "problem", "awaiting"))
    return Dialogue(conversation=conversation, user=user, updated_at=now(), **blank)


def save_dialogue(session: Session, dialogue: Dialogue) -> None:
    if dialogue.conversation:
        dialogue.updated_at = now()
        session.merge(dialogue)


def exchanges_since(session: Session, dialogue: Dialogue) -> list[Exchange]:
    """The first of them is normally the exchange that last changed the dialogue."""
    query = select(Exchange).where(
        Exchange.conversation == dialogue.conversation,
        Exchange.user == dialogue.user,
        Exchange.created_at >= dialogue.updated_at,
    )
    return list(session.scalars(query.order_by(Exchange.id).limit(20)))
