from collections.abc import Iterable

from sqlalchemy.orm import Session

from db.curated import TICKET, CuratedAnswer
from db.tickets import RESOLVED, Ticket, TicketEntry


def learn_from(session: Session, ticket: Ticket, entries: Iterable[TicketEntry], link: str) -> None:
    """Keeps a resolved ticket's replies that are marked for reuse. They wait for an audience."""
    session.add_all(
        CuratedAnswer(
            question=ticket.problem,
            answer=entry.text.strip(),
            author=entry.author,
            link=link,
            origin=TICKET,
            author_id=entry.author_id,
            asker_id=ticket.user,
        )
        for entry in entries
        if entry.reuse and ticket.status == RESOLVED
    )
