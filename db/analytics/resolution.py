"""What became of each question: resolved, handed to a person, or unknown."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import ColumnElement, Text, and_, case, cast, extract, func, or_, select
from sqlalchemy.orm import Mapped, Session, aliased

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


@dataclass(frozen=True)
class Shares:
    """How many questions were answered, and how many have each resolution."""

    answered: int
    resolutions: Counter[str]

    @property
    def questions(self) -> int:
        return self.resolutions.total()


def is_question() -> ColumnElement[bool]:
    """A "yes" to a ticket is no further question. A request for one that comes first is."""
    asked = aliased(Exchange)
    asked_before = select(asked.id).where(
        asked.conversation == Exchange.conversation,
        _is_same_user(asked.user, Exchange.user),
        asked.id < Exchange.id,
        asked.outcome.in_(REAL_QUESTIONS),
        _is_soon_after(asked.created_at, Exchange.created_at),
    )
    return and_(
        Exchange.outcome.in_(REAL_QUESTIONS), ~and_(_opened_ticket(), asked_before.exists())
    )


def is_answered() -> ColumnElement[bool]:
    return and_(Exchange.outcome.in_(ANSWERED), ~_opened_ticket())


def has_resolution(resolution: Resolution) -> ColumnElement[bool]:
    """Each exchange has exactly one, so the figures add up."""
    liked = select(Vote.exchange_id).group_by(Vote.exchange_id).having(func.sum(Vote.value) > 0)
    helped = and_(or_(Exchange.id.in_(liked), _in_thread_solved_by(BOT)), ~judged(right=False))
    handed = or_(_has_ticket_after(), _opened_ticket(), _in_thread_solved_by(PERSON))
    if resolution == Resolution.HANDED:
        return handed
    return and_(helped if resolution == Resolution.RESOLVED else ~helped, ~handed)


def shares(session: Session, filters: Filters) -> Shares:
    # Counted side by side, since grouping would sort every row.
    wanted = is_answered(), *map(has_resolution, (Resolution.RESOLVED, Resolution.HANDED))
    counts = (func.count(case((each, 1))) for each in wanted)
    query = select(func.count(Exchange.id), *counts).where(filters.clause, is_question())
    row: Sequence[int] = session.execute(query).one()
    questions, answered, resolved, handed = row
    amounts = resolved, handed, questions - resolved - handed
    return Shares(answered, +Counter(dict(zip(map(str, Resolution), amounts, strict=True))))


def _has_ticket_after() -> ColumnElement[bool]:
    """A confidential ticket does not count, since the figure would reveal it."""
    asked = aliased(Exchange)
    in_conversation = select(asked.id).join(Ticket, Ticket.conversation == asked.conversation)
    return Exchange.id.in_(
        in_conversation.where(
            ~Ticket.confidential,
            _is_same_user(asked.user, Ticket.user),
            _is_soon_after(asked.created_at, Ticket.created_at),
        )
    )


def _is_same_user(indexed: Mapped[str], other: Mapped[str]) -> ColumnElement[bool]:
    # The concatenation keeps SQLite from reading all of a person's exchanges by their index.
    return indexed + "" == other


def _is_soon_after(first: Mapped[datetime], then: Mapped[datetime]) -> ColumnElement[bool]:
    waited = extract("epoch", then) - extract("epoch", first)
    return and_(first <= then, waited <= _TICKET_WITHIN_SECONDS)


def _opened_ticket() -> ColumnElement[bool]:
    """Such an exchange is stored just after its ticket."""
    return and_(Exchange.outcome == "acted", cast(Exchange.tools, Text).contains(CREATE_TICKET))


def _in_thread_solved_by(solver: str) -> ColumnElement[bool]:
    asked = aliased(Exchange)
    solved = select(asked.id).join(HelpThread, HelpThread.conversation == asked.conversation)
    return Exchange.id.in_(solved.where(HelpThread.solved_by == solver))
