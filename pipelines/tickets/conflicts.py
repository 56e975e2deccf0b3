"""Keeps a form that was left open from undoing or repeating what has happened to a ticket."""

from dataclasses import dataclass

from db.common.errors import ConflictError
from db.tickets import STAFF, Ticket, TicketEntry


@dataclass(frozen=True)
class Seen:
    """A ticket as a member of staff last saw it."""

    assignee: str | None
    last_entry: int | None
    """The id of its last message. None if they saw only its line in a list."""

    def check_assignee(self, ticket: Ticket, name: str) -> None:
        if ticket.assignee not in (self.assignee, name):
            raise ConflictError(
                f"{ticket.assignee} took {ticket.id} while you had it open, so nothing was done. "
                "To go ahead anyway, try again."
            )

    def check(self, ticket: Ticket, name: str) -> None:
        """Raises if anybody but `name` has since taken the ticket or written on it."""
        for entry in ticket.entries:
            if self._is_new(entry) and (entry.role, entry.author) != (STAFF, name):
                raise ConflictError(
                    f"{entry.author or 'The asker'} wrote on {ticket.id} while you had it open, so "
                    "nothing was done. Read that, and then try again."
                )
        self.check_assignee(ticket, name)

    def repeated_reply(self, ticket: Ticket, name: str, text: str) -> TicketEntry | None:
        """Their reply in the same words, if it is the last message or came from this same page."""
        for entry in ticket.entries:
            is_recent = entry is ticket.entries[-1] or self._is_new(entry)
            if is_recent and (entry.role, entry.author, entry.text) == (STAFF, name, text):
                return entry
        return None

    def _is_new(self, entry: TicketEntry) -> bool:
        return self.last_entry is not None and entry.id > self.last_entry
