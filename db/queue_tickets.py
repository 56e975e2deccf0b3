"""The tickets of one queue, for whoever changes or removes that queue."""

from collections.abc import Collection

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from db.curated import CuratedAnswer
from db.tickets import RESOLVED, Ticket


def unresolved(session: Session) -> list[Ticket]:
    query = select(Ticket).where(Ticket.status != RESOLVED)
    return list(session.scalars(query.order_by(Ticket.number)))


def count(session: Session, queue: str, *, confidential: bool, only_open: bool = False) -> int:
    query = select(func.count(Ticket.number)).filter_by(queue=queue, confidential=confidential)
    return session.scalar(query.where(Ticket.status != RESOLVED) if only_open else query) or 0


def audiences(session: Session, queue: str) -> list[Collection[str] | None]:
    """Those of each ticket's origin."""
    return list(session.scalars(select(Ticket.audiences).filter_by(queue=queue)))


def move(session: Session, queue: str, to: str | None) -> None:
    """Confidential tickets stay: their askers were told who would read them."""
    session.execute(update(Ticket).filter_by(queue=queue, confidential=False).values(queue=to))
    session.execute(update(CuratedAnswer).filter_by(origin_queue=queue).values(origin_queue=to))
