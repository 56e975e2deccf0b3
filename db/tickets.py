"""Tickets and their transcripts."""

import re
from datetime import datetime

from sqlalchemy import ColumnElement, ForeignKey, false, func, or_, select
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from db.conversations import Exchange
from db.engine.base import Base, now
from db.visibility import Visibility

OPEN, CLAIMED, RESOLVED = "open", "claimed", "resolved"
ASKER, BOT, STAFF = "asker", "bot", "staff"
CREATE_TICKET = "create_ticket"
"""The name of the tool that opens one, as exchanges record it."""


class TicketFile(Base):
    """A copy of an attachment whose link expires."""

    __tablename__ = "ticket_files"
    # An old link must not come to mean another file after a deletion.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    entry_id: Mapped[int] = mapped_column(
        ForeignKey("ticket_entries.id", ondelete="CASCADE"), index=True
    )
    link: Mapped[str]
    name: Mapped[str]
    content: Mapped[bytes] = mapped_column(deferred=True)


class TicketEntry(Base):
    """One message in a ticket's transcript."""

    __tablename__ = "ticket_entries"

    id: Mapped[int] = mapped_column(primary_key=True)
    ticket_number: Mapped[int] = mapped_column(
        ForeignKey("tickets.number", ondelete="CASCADE"), index=True
    )
    key: Mapped[str | None] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    role: Mapped[str]
    author: Mapped[str] = mapped_column(default="")
    # For erasure, since the author may be somebody other than the ticket's owner.
    author_id: Mapped[str] = mapped_column(default="")
    text: Mapped[str]
    attachments: Mapped[list[str]] = mapped_column(default=list)
    # Staff want this reply to become a curated answer once the ticket is resolved.
    reuse: Mapped[bool] = mapped_column(default=False)


class Ticket(Base):
    """A conversation that was handed over to staff."""

    __tablename__ = "tickets"
    # Old buttons and links must not come to mean another ticket after a deletion.
    __table_args__ = ({"sqlite_autoincrement": True},)

    number: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str | None] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    status: Mapped[str] = mapped_column(default=OPEN, index=True)
    assignee: Mapped[str | None]
    # None while the latest message is from staff.
    waiting_since: Mapped[datetime | None]
    reminded: Mapped[bool] = mapped_column(default=False)
    resolved_at: Mapped[datetime | None]

    # None for the default queue.
    queue: Mapped[str | None]
    # Fixed when it is opened, so that no later change of the settings can expose it.
    confidential: Mapped[bool] = mapped_column(default=False, server_default=false())

    problem: Mapped[str]
    product: Mapped[str | None]
    serial: Mapped[str | None]
    order_id: Mapped[str | None]
    # It holds personal records, so replies reach the asker privately.
    personal: Mapped[bool] = mapped_column(default=False)

    platform: Mapped[str]
    channel: Mapped[str]
    thread: Mapped[str]
    link: Mapped[str | None]
    conversation: Mapped[str | None] = mapped_column(index=True)
    private_place: Mapped[bool]
    audiences: Mapped[list[str] | None]
    user: Mapped[str] = mapped_column(index=True)
    user_name: Mapped[str]
    email: Mapped[str | None] = mapped_column(index=True)

    entries: Mapped[list[TicketEntry]] = relationship(
        lazy="selectin", order_by=TicketEntry.id, cascade="all, delete-orphan"
    )

    @property
    def id(self) -> str:
        return f"T-{self.number}"

    @property
    def summary(self) -> str:
        order = self.order_id and f"order {self.order_id}"
        about = ", ".join(part for part in (self.product, self.serial, order) if part)
        return f"{about}: {self.problem}" if about else self.problem

    def is_visible(self, reader: Visibility) -> bool:
        has_queue = reader.has_queue(self.queue, confidential=self.confidential)
        return has_queue and reader.admits(self.audiences)

    @classmethod
    def visible(cls, reader: Visibility) -> ColumnElement[bool]:
        return reader.queue_clause(cls.queue, cls.confidential) & reader.admits_clause(
            cls.audiences
        )


def ticket_by_id(session: Session, ticket_id: str) -> Ticket | None:
    written = re.fullmatch(r"(?:t-?|#)?(\d{1,9})", ticket_id.strip().lower())
    return session.get(Ticket, int(written[1])) if written else None


def ticket_by_key(session: Session, key: str) -> Ticket | None:
    return session.scalar(select(Ticket).where(Ticket.key == key))


def make_personal(session: Session, ticket_id: str) -> None:
    if ticket := ticket_by_id(session, ticket_id):
        ticket.personal = True


def has_entry(session: Session, key: str) -> bool:
    return session.scalar(select(TicketEntry.id).where(TicketEntry.key == key)) is not None


def links_without_copy(session: Session, entry_id: int) -> list[str]:
    entry = session.get(TicketEntry, entry_id)
    copied = set(session.scalars(select(TicketFile.link).filter_by(entry_id=entry_id)))
    return [link for link in (entry.attachments if entry else ()) if link not in copied]


def keep_file(session: Session, entry_id: int, link: str, name: str, content: bytes) -> None:
    """Does nothing if the ticket was erased during the download."""
    if link in links_without_copy(session, entry_id):
        session.add(TicketFile(entry_id=entry_id, link=link, name=name, content=content))


def files_of(session: Session, ticket: Ticket) -> list[TicketFile]:
    query = select(TicketFile).join(TicketEntry).where(TicketEntry.ticket_number == ticket.number)
    return list(session.scalars(query))


def all_tickets(
    session: Session, status: str | None = None, queue: str | None = None
) -> list[Ticket]:
    """Confidential tickets are listed only when their queue is named."""
    among = Ticket.queue == queue if queue else ~Ticket.confidential
    query = select(Ticket).where(among).order_by(Ticket.number)
    return list(session.scalars(query.where(Ticket.status == status) if status else query))


def tickets_of(session: Session, platform: str, user: str, email: str | None) -> list[Ticket]:
    """Somebody's tickets, newest first. An asker with neither id nor address owns none."""
    owned = (Ticket.platform == platform) & (Ticket.user == user) & (Ticket.user != "")
    if email:
        owned |= Ticket.email == email.lower()
    return list(session.scalars(select(Ticket).where(owned).order_by(Ticket.number.desc())))


def unresolved_in(session: Session, conversation: str | None) -> list[Ticket]:
    """A conversation's unresolved tickets, newest first."""
    if conversation is None:
        return []
    query = select(Ticket).where(Ticket.conversation == conversation, Ticket.status != RESOLVED)
    return list(session.scalars(query.order_by(Ticket.number.desc())))


def newly_overdue(session: Session, before: datetime) -> list[Ticket]:
    query = select(Ticket).where(Ticket.waiting_since <= before, ~Ticket.reminded)
    return list(session.scalars(query.order_by(Ticket.number)))


def transcript_of(session: Session, conversation: str, user: str, limit: int) -> list[Exchange]:
    """A conversation's latest exchanges, oldest first, without other people's private ones."""
    latest = session.scalars(
        select(Exchange)
        .where(Exchange.conversation == conversation, Exchange.remembered)
        .where(or_(~Exchange.private, Exchange.user == user))
        .order_by(Exchange.id.desc())
        .limit(limit)
    )
    return list(latest)[::-1]


def waiting_tickets(session: Session) -> list[Ticket]:
    """The tickets that are waiting for a reply from staff, the longest wait first."""
    query = select(Ticket).where(Ticket.waiting_since.is_not(None), ~Ticket.confidential)
    return list(session.scalars(query.order_by(Ticket.waiting_since)))


def count_waiting_tickets(session: Session) -> int:
    query = select(func.count(Ticket.waiting_since)).where(~Ticket.confidential)
    return session.execute(query).scalar_one()
