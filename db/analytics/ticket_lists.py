"""The dashboard's list of tickets, and its total."""

from sqlalchemy import ColumnElement, and_, func, or_, select
from sqlalchemy.orm import Session

from db.analytics.filters import Filters
from db.tickets import RESOLVED, Ticket


def queued_tickets(
    session: Session, filters: Filters, rows: slice, *, waiting: bool = False
) -> list[Ticket]:
    """Tickets by longest wait, resolved ones last."""
    order = Ticket.status == RESOLVED, Ticket.waiting_since.nulls_last(), Ticket.number.desc()
    query = select(Ticket).where(_queued(filters, waiting)).order_by(*order)
    return list(session.scalars(query.slice(rows.start, rows.stop)))


def count_queued_tickets(session: Session, filters: Filters, *, waiting: bool = False) -> int:
    query = select(func.count(Ticket.number)).where(_queued(filters, waiting))
    return session.execute(query).scalar_one()


def _queued(filters: Filters, waiting: bool) -> ColumnElement[bool]:
    """The period filters only resolved tickets."""
    terms = [
        Ticket.visible(filters.visible),
        filters.asked(Ticket.platform, Ticket.channel, Ticket.user),
    ]
    if filters.since:
        terms.append(or_(Ticket.status != RESOLVED, Ticket.resolved_at >= filters.since))
    if filters.users is not None or filters.channel:
        # Or the list would tell who is behind one, with no entry in the audit log.
        terms.append(~Ticket.confidential)
    if waiting:
        terms.append(Ticket.waiting_since.is_not(None))
    return and_(*terms)
