"""Queues ticket notices in the outbox, for staff, the asker and an external help desk."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from uuid import uuid4

from sqlalchemy import update
from sqlalchemy.orm import Session

from db.delivery import outbox
from db.delivery.outbox import OutboxMessage
from db.tickets import Ticket, TicketEntry
from knowledge.access import Scope
from pipelines.tickets.queues import ReadQueues
from pipelines.tickets.settings import TicketSettings
from pipelines.tickets.views import Event, as_json, fits

STAFF_CHANNEL = "staff"
WEBHOOK = "webhook"
TO_STAFF = "ticket.staff"
TO_ASKER = "ticket.asker"
COPY_FILES = "ticket.files"


@dataclass(frozen=True)
class StaffNotice:
    """A ticket event for staff. It has no text: what the channel may see is decided on sending."""

    ticket_id: str
    event: Event
    entry_id: int | None
    is_repeat: bool = False
    """It only brings the ticket to a new channel, so nobody is mentioned."""


@dataclass(frozen=True)
class AskerNotice:
    """A message to the asker about their ticket."""

    ticket_id: str
    channel: str
    thread: str
    user: str
    text: str
    private: bool
    audiences: Sequence[str] = ()
    """The thread's audiences at the time, whose readers staff wrote for."""


class Notifier:
    """Queues the notices for a ticket event, in the caller's transaction."""

    def __init__(
        self,
        settings: TicketSettings,
        dashboard_url: str,
        chat_platforms: Collection[str],
        queues: ReadQueues | None = None,
    ) -> None:
        """Without `queues`, those in the settings never change."""
        self.queues: ReadQueues = queues or (lambda _: settings.queues)
        self._chat_platforms = chat_platforms
        self._settings = settings
        self._dashboard_url = dashboard_url.rstrip("/")

    def url(self, ticket: Ticket) -> str:
        return f"{self._dashboard_url}/tickets/{ticket.id}"

    def announce(
        self, session: Session, ticket: Ticket, event: Event, entry: TicketEntry | None = None
    ) -> None:
        session.flush()
        settings = self._settings
        notice = StaffNotice(ticket.id, event, entry.id if entry else None)
        _queue(session, ticket, self._destination(session, ticket), TO_STAFF, asdict(notice))
        if settings.webhook_url and not ticket.confidential:
            shown = fits(ticket, Scope(frozenset(settings.webhook_audiences)))
            body = (as_json(ticket) if shown else {"id": ticket.id}) | {"url": self.url(ticket)}
            _queue(session, ticket, WEBHOOK, WEBHOOK, {"event": f"ticket.{event}", "ticket": body})

    def repeat(self, session: Session, ticket: Ticket) -> None:
        """Posts a ticket where its queue now works, with the notices that are still unsent."""
        destination = self._destination(session, ticket)
        unsent = update(OutboxMessage).filter_by(lane=f"{TO_STAFF}:{ticket.id}", done_at=None)
        session.execute(unsent.values(destination=destination))
        notice = StaffNotice(ticket.id, "opened", None, is_repeat=True)
        _queue(session, ticket, destination, TO_STAFF, asdict(notice))

    def copy_files(self, session: Session, ticket: Ticket, entries: Sequence[TicketEntry]) -> None:
        # Copies are opened in the dashboard, which has no confidential ticket.
        if ticket.platform in self._chat_platforms and not ticket.confidential:
            for entry in filter(lambda each: each.attachments, entries):
                _queue(session, ticket, ticket.platform, COPY_FILES, {"entry_id": entry.id})

    def tell_asker(self, session: Session, ticket: Ticket, text: str) -> None:
        # Elsewhere, as in the terminal, an asker reads replies by asking for the ticket's status.
        if ticket.platform in self._chat_platforms:
            private = ticket.personal or ticket.private_place
            where = ticket.channel, ticket.thread, ticket.user
            notice = AskerNotice(ticket.id, *where, text, private, ticket.audiences or ())
            _queue(session, ticket, ticket.platform, TO_ASKER, asdict(notice))

    def _destination(self, session: Session, ticket: Ticket) -> str:
        queue = self.queues(session).get(ticket.queue or "")
        return queue.platform if queue else STAFF_CHANNEL


def _queue(
    session: Session, ticket: Ticket, destination: str, kind: str, payload: dict[str, object]
) -> None:
    # The change and its notice share a transaction, so a repeat never gets this far.
    outbox.enqueue(
        session,
        key=uuid4().hex,
        destination=destination,
        kind=kind,
        payload=payload,
        lane=f"{kind}:{ticket.id}",
    )
