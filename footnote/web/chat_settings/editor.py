"""Stores an admin's change, once it has passed the checks that the settings file must pass."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.orm import Session

from db import queue_tickets, stored_settings
from db.common.errors import FootnoteError
from db.stored_settings import Values
from db.tickets import Ticket
from footnote.live_settings import queue_table
from footnote.web.chat_settings.authority import Authority
from footnote.web.chat_settings.setup import ChatSetup
from footnote.web.context import PageContext


@contextmanager
def reading(context: PageContext) -> Iterator[Authority]:
    with context.app.database.read() as session:
        yield Authority(context.member.sees, ChatSetup(context.app, session), session)


@contextmanager
def editing(context: PageContext) -> Iterator["Editor"]:
    """One transaction, so that nothing changes between a check and the change that it allows."""
    with context.app.database.write() as session:
        editor = Editor(context, session)
        yield editor
        editor.finish()


class Editor:
    """A change in progress. Any error undoes all of it."""

    def __init__(self, context: PageContext, session: Session) -> None:
        self.session = session
        self.before = self._after = ChatSetup(context.app, session)
        self.authority = Authority(context.member.sees, self.before, session)
        self._app = context.app
        self._moved: set[int] = set()

    def update(self, table: str, values: Values, fixed: frozenset[str]) -> ChatSetup:
        """What was stored for a field stays as it is for as long as the file fixes that field."""
        stored = stored_settings.tables(self.session).get(table, {})
        kept = {field: value for field, value in stored.items() if field in fixed}
        return self.replace(table, kept | {f: v for f, v in values.items() if f not in fixed})

    def replace(self, table: str, values: Values | None) -> ChatSetup:
        stored_settings.save(self.session, table, values)
        self._after = ChatSetup(self._app, self.session)
        return self._after

    def move_tickets(self, queue: str, to: str | None) -> None:
        unresolved = queue_tickets.unresolved(self.session)
        self._moved = {each.number for each in unresolved if each.queue == queue}
        queue_tickets.move(self.session, queue, to)

    def finish(self) -> None:
        # A fault that the file has caused must not block every other change.
        for fault in self._after.faults:
            if fault not in self.before.faults:
                raise FootnoteError(fault.message)
        if _ticket_settings(self.before) == _ticket_settings(self._after):
            return
        for ticket in queue_tickets.unresolved(self.session):
            is_rehoused = _home_of(ticket, self._after) - _home_of(ticket, self.before)
            if is_rehoused or ticket.number in self._moved:
                self._app.notifier.repeat(self.session, ticket)


def _ticket_settings(setup: ChatSetup) -> object:
    return setup.queues, [each.settings.staff_channel for each in setup.platforms.values()]


def _home_of(ticket: Ticket, setup: ChatSetup) -> set[object]:
    """The channels that a ticket is posted in, with whatever decides how much of it they get."""
    if ticket.queue and (queue := setup.queues.get(ticket.queue)):
        is_faulty = bool(setup.faults_of(queue_table(ticket.queue)))
        return {(queue.staff_channel, ticket.confidential and (queue.confidential, is_faulty))}
    channels = (each.settings.staff_channel for each in setup.platforms.values())
    return set() if ticket.confidential else set(filter(None, channels))
