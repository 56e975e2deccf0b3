"""What became of each question: resolved, handed to a person, or unknown."""

from collections import Counter
from enum import StrEnum

from sqlalchemy import ColumnElement, Text, and_, case, cast, extract, func, or_, select
from sqlalchemy.orm import Session, aliased

from db.analytics.filters import Filters
from db.conversations import Exchange
from db.feedback import Vote, judged
from db.help_threads import BOT, PERSON, HelpThread
from db.tickets import CREATE_TICKET, Ticket

ANSWERED = ("answered", "acted")
# Small talk would flatter every share, and the latency too.
REAL_QUESTIONS = (*ANSWERED, "declined", "failed")
# A direct message is one long conversation, so a ticket weeks later says nothing of a question.
_TICKET_WITHIN_SECONDS = 24 * 3600


class Resolution(StrEnum):
    RESOLVED = "resolved"
    HANDED = "handed"
    UNKNOWN = "unknown"


def resolution() -> ColumnElement[str]:
    """Each exchange has exactly one, so the figures add up."""
    liked = select(Vote.exchange_id).group_by(Vote.exchange_id).having(func.sum(Vote.value) > 0)
    resolved = and_(or_(Exchange.id.in_(liked), _in_thread_solved_by(BOT)), ~judged(right=False))
    handed = or_(_has_ticket_after(), _opened_ticket(), _in_thread_solved_by(PERSON))
    return case(
        (handed, Resolution.HANDED.value),
        (resolved, Resolution.RESOLVED.value),
        else_=Resolution.UNKNOWN.value,
    )


def resolutions(session: Session, filters: Filters) -> Counter[str]:
    each = select(resolution().label("resolution"))
    rows = each.where(filters.clause, Exchange.outcome.in_(REAL_QUESTIONS)).subquery()
    query = select(rows.c.resolution, func.count()).group_by(rows.c.resolution)
    return Counter(dict(session.execute(query).all()))


def _has_ticket_after() -> ColumnElement[bool]:
    """A confidential ticket does not count, since the figure would reveal it."""
    asked = aliased(Exchange)
    waited = extract("epoch", Ticket.created_at) - extract("epoch", asked.created_at)
    in_conversation = (
        select(asked.id)
        .join(Ticket, Ticket.conversation == asked.conversation)
        # The concatenation keeps SQLite from reading all of each person's exchanges by their index.
        .where(Ticket.user == asked.user + "")
        .where(~Ticket.confidential, asked.created_at <= Ticket.created_at)
        .where(waited <= _TICKET_WITHIN_SECONDS)
    )
    return Exchange.id.in_(in_conversation)


def _opened_ticket() -> ColumnElement[bool]:
    """Such an exchange is stored just after its ticket."""
    return and_(Exchange.outcome == "acted", cast(Exchange.tools, Text).contains(CREATE_TICKET))


def _in_thread_solved_by(solver: str) -> ColumnElement[bool]:
    asked = aliased(Exchange)
    solved = select(asked.id).join(HelpThread, HelpThread.conversation == asked.conversation)
    return Exchange.id.in_(solved.where(HelpThread.solved_by == solver))
