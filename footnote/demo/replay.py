"""Fills the dashboard by putting sample conversations to the real assistant."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from db.conversations import Exchange
from db.engine.base import now
from db.feedback import DOWN, UP, cast_vote
from db.tickets import STAFF, Ticket, ticket_by_key
from footnote.app import App
from knowledge.access import INTERNAL, PUBLIC, Scope
from pipelines.messages import Asker, Place, Question

_COMMUNITY = Place("discord", Scope(frozenset({PUBLIC})), "help")
_OFFICE = Place("slack", Scope(frozenset({PUBLIC, INTERNAL})), "ask-anything")
_EMPLOYEES = ("Priya", "Sam", "Lena")
_CUSTOMERS = {"Maya": "maya@example.com", "Omar": "omar@example.com", "Inês": "ines@example.com"}
_VOTES = {"up": UP, "down": DOWN}


@dataclass(frozen=True)
class ScriptLine:
    """A question from replay.txt, with how long ago it was asked and its vote."""

    question: Question
    age: timedelta
    vote: int | None


def script() -> Iterator[ScriptLine]:
    text = Path(__file__).with_suffix(".txt").read_text("utf-8")
    rows = [row for row in text.splitlines() if not row.startswith("#")]
    for number, row in enumerate(rows):
        days, name, said, *vote = (cell.strip() for cell in row.split("|"))
        question = Question(
            said,
            _OFFICE if name in _EMPLOYEES else _COMMUNITY,
            Asker(name.lower(), name, _CUSTOMERS.get(name)),
            conversation=f"replay:{name}:{days}",
            key=f"replay:{number}",
            # So many questions in a row would use up a free tier's day.
            use_model=False,
        )
        age = timedelta(days=int(days), minutes=len(rows) - number)
        yield ScriptLine(question, age, _VOTES[vote[0]] if vote else None)


def replay(app: App, lines: Iterable[ScriptLine]) -> None:
    """Asks the lines, and backdates them. One that was replayed before only gets a new date."""
    # All are asked first, since an offer of a ticket would expire once it was backdated.
    asked = [(line, app.assistant.answer(line.question).exchange_id) for line in lines]
    with app.database.write() as session:
        for line, exchange_id in asked:
            exchange = session.get_one(Exchange, exchange_id)
            exchange.created_at = now() - line.age
            if line.vote:
                cast_vote(session, exchange.id, exchange.user, line.vote)
            if ticket := ticket_by_key(session, line.question.key or ""):
                _backdate(ticket, exchange.created_at)


def _backdate(ticket: Ticket, opened_at: datetime) -> None:
    if all(entry.role != STAFF for entry in ticket.entries):
        ticket.waiting_since = ticket.waiting_since and opened_at
        ticket.created_at = opened_at
        for entry in ticket.entries:
            entry.created_at = opened_at
