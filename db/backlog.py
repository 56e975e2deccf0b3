"""How much is waiting, across all processes."""

from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from db.base import now
from db.documents import Source
from db.inbox import Incoming
from db.outbox import Outgoing
from db.tickets import Ticket


def unfinished(session: Session, queue: type[Incoming | Outgoing]) -> tuple[int, timedelta]:
    """How many, and the age of the oldest."""
    query = select(func.count(), func.min(queue.created_at)).where(queue.done_at.is_(None))
    count, oldest = session.execute(query).one()
    return count, now() - oldest if count else timedelta(0)


def count_failing_sources(session: Session) -> int:
    return session.execute(select(func.count(Source.failure))).scalar_one()


def count_waiting_tickets(session: Session) -> int:
    return session.execute(select(func.count(Ticket.waiting_since))).scalar_one()
