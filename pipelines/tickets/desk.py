"""Opens, updates and resolves tickets."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy.orm import Session

from db import tickets
from db.common.errors import FootnoteError
from db.conversations import CONSENT, CRISIS, Dialogue, Exchange, save_dialogue
from db.engine.base import now
from db.engine.database import Database
from db.records import key_of
from db.tickets import CLAIMED, RESOLVED, STAFF, Ticket, TicketEntry
from knowledge.access import Scope
from knowledge.curated import keep_ticket_replies
from knowledge.encoders import Embedder
from knowledge.markdown.escaping import literal
from pipelines.classifier.screen import ConfidentialityScreen
from pipelines.messages import TRY_IT, Asker, Question
from pipelines.phrasebook import Phrasebook
from pipelines.tickets.conflicts import Seen
from pipelines.tickets.drafting import (
    asker_entry,
    draft_ticket,
    earlier_in_confidence,
    earlier_messages,
    ordinary_transcript,
    question_of,
    widest,
)
from pipelines.tickets.notices import Notifier, StaffNotice
from pipelines.tickets.queues import TicketQueues
from pipelines.tickets.settings import TicketSettings
from pipelines.tickets.subject import subject_of
from pipelines.tickets.views import StaffPost, staff_post


class TicketError(FootnoteError):
    """A ticket operation was refused. The message can be shown to the person who tried it."""


@dataclass(frozen=True)
class Opened:
    """The result of a request to open a ticket."""

    ticket: Ticket
    new: bool
    """False when the asker already had a ticket for this."""


class TicketDesk:
    """Makes every change to a ticket, in one transaction with the notices that it causes."""

    def __init__(
        self,
        database: Database,
        settings: TicketSettings,
        notifier: Notifier,
        phrases: Phrasebook,
        screen: ConfidentialityScreen | None = None,
        embedder: Embedder | None = None,
    ) -> None:
        """With no `screen` nothing is confidential, and with no `embedder` no topic has a queue."""
        self._queues = TicketQueues(settings.queues, embedder)
        self._embedder = embedder
        self.screen = screen
        self._database = database
        self._settings = settings
        self._notifier = notifier
        self._phrases = phrases

    def queues(self) -> TicketQueues:
        """The queues as they stand. It reads the database."""
        with self._database.read() as session:
            return self._queues_in(session)

    def team_for(self, topic: str, question: Question) -> str | None:
        return self.queues().team_for(topic, question)

    def open(self, question: Question, about: Dialogue) -> Opened:
        """Opens a ticket, unless this key, or this subject in this conversation, has one."""
        if self.screen and (topic := self.screen.topic_of(question.text)):
            return self.open_confidential(question, topic)
        # Matching topics is slow, so it is done before the write, and again only after a change.
        problem, queues = about.problem or question.text, self.queues()
        queue = queues.for_problem(problem, question.place)
        with self._database.write() as session:
            if question.key and (known := tickets.ticket_by_key(session, question.key)):
                return Opened(known, new=True)
            if (current := self._queues_in(session)) is not queues:
                queue = current.for_problem(problem, question.place)
            return self._open(
                session, question, about, queue, ordinary_transcript(session, question)
            )

    def open_confidential(self, question: Question, topic: str) -> Opened:
        """Opens a ticket with what the asker said in confidence, if a queue takes the topic."""
        said = [*earlier_messages(question), question.text]
        disclosure = next(filter(self._is_sensitive, said), question.text)
        with self._database.write() as session:
            if question.key and (known := tickets.ticket_by_key(session, question.key)):
                return Opened(known, new=True)
            return self._open_confidential(session, question, topic, disclosure)

    def open_from_exchange(self, exchange_id: int, by: Asker) -> Opened:
        """For a button or a reaction on a reply. Staff may open one on the asker's behalf."""
        with self._database.write() as session:
            exchange = session.get(Exchange, exchange_id)
            if exchange is None:
                raise TicketError(self._phrases.phrase("question_gone"))
            topic = exchange.confidential_topic
            if exchange.user != by.id and (topic or not by.is_staff):
                raise TicketError(self._phrases.phrase("only_asker_opens"))
            question = question_of(exchange, by)
            if known := tickets.ticket_by_key(session, question.key or ""):
                return Opened(known, new=False)
            if topic:
                return self._open_confidential(session, question, topic, question.text, exchange)
            about = subject_of(session, exchange)
            about.awaiting = None
            save_dialogue(session, about)
            queues = self._queues_in(session)
            queue = queues.for_problem(about.problem or question.text, question.place)
            transcript = ordinary_transcript(session, question)
            return self._open(session, question, about, queue, transcript, exchange)

    def describe(self, opened: Opened) -> str:
        """What to tell the asker."""
        known = "ticket_was_resolved" if opened.ticket.status == RESOLVED else "ticket_exists"
        return self.phrase_about(opened.ticket, "ticket_opened" if opened.new else known)

    def phrase_about(self, ticket: Ticket, kind: str, **values: str) -> str:
        """A phrase in the language of the ticket's problem, which a "yes" or a button lacks."""
        return self._phrases.phrase_for(ticket.problem, kind, ticket=ticket.id, **values)

    def offer_ticket(self, exchange_id: int) -> None:
        """Lets the asker accept in words an offer that was made about this exchange."""
        with self._database.write() as session:
            if exchange := session.get(Exchange, exchange_id):
                about = subject_of(session, exchange)
                about.awaiting = CONSENT
                save_dialogue(session, about)

    def add_message(self, question: Question) -> Ticket | None:
        """Passes a message on to the unresolved ticket that its author has there, if any."""
        with self._database.read() as session:
            found = _ticket_for_message(session, question)
            earlier = earlier_in_confidence(session, question) if found else []
        if found is None or not self._may_join(found, question, earlier):
            return None
        with self._database.write() as session:
            ticket = _existing(session, found.id)
            key = question.key
            if not (key and (key == ticket.key or tickets.has_entry(session, key))):
                self._add(session, ticket, question)
            return ticket

    def claim(self, ticket_id: str, by: Asker, seen: Seen | None = None) -> Ticket:
        with self._database.write() as session:
            ticket = _for_staff(session, ticket_id, by)
            if ticket.status == RESOLVED:
                raise TicketError(f"{ticket.id} is already resolved.")
            if seen:
                seen.check_assignee(ticket, _name(by))
            if ticket.assignee != _name(by):
                ticket.status, ticket.assignee = CLAIMED, _name(by)
                self._notifier.announce(session, ticket, "claimed")
            return ticket

    def reply(
        self,
        ticket_id: str,
        by: Asker,
        text: str,
        *,
        key: str | None = None,
        reuse: bool = False,
        seen: Seen | None = None,
    ) -> Ticket:
        """Sends the text to the asker, and claims the ticket if nobody has.

        A form has no `key` that outlasts going back to it, so with `seen` a repeat is not sent.
        """
        if not text.strip():
            raise TicketError("The reply is empty.")
        with self._database.write() as session:
            ticket = _for_staff(session, ticket_id, by)
            if key and tickets.has_entry(session, key):
                return ticket
            if seen and (sent := seen.repeated_reply(ticket, _name(by), text)):
                if reuse:
                    self._keep(session, ticket, sent)
                return ticket
            if seen:
                seen.check(ticket, _name(by))
            entry = TicketEntry(
                key=key,
                role=STAFF,
                author=_name(by),
                text=text,
                reuse=reuse and not ticket.confidential,
                author_id=by.id,
            )
            ticket.entries.append(entry)
            keep_ticket_replies(session, ticket, [entry], self._notifier.url(ticket))
            ticket.waiting_since = None
            if ticket.status == tickets.OPEN:
                ticket.status, ticket.assignee = CLAIMED, _name(by)
            self._notifier.announce(session, ticket, "replied", entry)
            heading = self.phrase_about(ticket, "ticket_reply", author=literal(entry.author))
            self._notifier.tell_asker(session, ticket, f"{heading}\n\n{text}")
            return ticket

    def resolve(
        self, ticket_id: str, by: Asker, *, keep_last_reply: bool = False, seen: Seen | None = None
    ) -> Ticket:
        with self._database.write() as session:
            ticket = _for_staff(session, ticket_id, by)
            if seen:
                seen.check(ticket, _name(by))
            if keep_last_reply:
                self._keep(session, ticket, _last_reply(ticket))
            if ticket.status != RESOLVED:
                ticket.status, ticket.resolved_at, ticket.waiting_since = RESOLVED, now(), None
                ticket.assignee = ticket.assignee or _name(by)
                keep_ticket_replies(session, ticket, ticket.entries, self._notifier.url(ticket))
                self._notifier.announce(session, ticket, "resolved")
                self._notifier.tell_asker(
                    session, ticket, self.phrase_about(ticket, "ticket_resolved")
                )
            return ticket

    def remind_of_overdue(self) -> None:
        """Tells staff of overdue tickets, once each time that an asker is left waiting."""
        before = now() - timedelta(hours=self._settings.overdue_hours)
        with self._database.write() as session:
            for ticket in tickets.newly_overdue(session, before):
                ticket.reminded = True
                self._notifier.announce(session, ticket, "overdue")

    def staff_post(
        self, notice: StaffNotice, scope: Scope, *, is_private: bool = False
    ) -> StaffPost | None:
        """The notice as a channel with this scope may see it. None if the ticket is gone."""
        ticket = self.find(notice.ticket_id)
        if ticket is None:
            return None
        url = self._notifier.url(ticket)
        return staff_post(ticket, notice.event, notice.entry_id, scope, url, is_private=is_private)

    def as_staff_of(self, ticket_id: str, by: Asker, roles: Collection[str]) -> Asker:
        """The chat user, as staff only if they are in this ticket's queue."""
        ticket = self.find(ticket_id)
        if ticket and (queue := self.queues().of(ticket)):
            return replace(by, is_staff=not queue.staff.isdisjoint([by.id, *roles]))
        return replace(by, is_staff=False) if ticket and ticket.confidential else by

    def find(self, ticket_id: str) -> Ticket | None:
        """The ticket with this id. The caller must check that the reader may see it."""
        with self._database.read() as session:
            return tickets.ticket_by_id(session, ticket_id)

    def owned_by(self, question: Question) -> list[Ticket]:
        """The asker's tickets, newest first."""
        asker = question.asker
        with self._database.read() as session:
            here = tickets.unresolved_in(session, question.conversation)
            # Staff can ask there as anybody, and would read tickets beyond their queues.
            if question.place.platform == TRY_IT:
                return here
            owned = tickets.tickets_of(session, question.place.platform, asker.id, asker.email)
            return owned or [ticket for ticket in here if ticket.user == asker.id]

    def _queues_in(self, session: Session) -> TicketQueues:
        # The last ones are kept while they hold, with the vectors of their topics.
        queues, settings = self._queues, self._notifier.queues(session)
        if queues.settings != settings:
            queues = self._queues = TicketQueues(settings, self._embedder)
        return queues

    def _keep(self, session: Session, ticket: Ticket, entry: TicketEntry) -> None:
        """Marks a reply that was already sent for reuse."""
        if not (entry.reuse or ticket.confidential):
            entry.reuse = True
            keep_ticket_replies(session, ticket, [entry], self._notifier.url(ticket))

    def _is_sensitive(self, text: str) -> bool:
        return bool(self.screen and self.screen.topic_of(text))

    def _may_join(self, ticket: Ticket, question: Question, earlier: list[Exchange]) -> bool:
        """A confidential message joins only a confidential ticket, and a crisis joins none."""
        if not self.screen:
            return True
        topic = self.screen.topic_of(question.text)
        if not topic and earlier and self.screen.is_ongoing(earlier[-1], question.place):
            return ticket.confidential
        return topic != CRISIS and (ticket.confidential or not topic)

    def _open_confidential(
        self,
        session: Session,
        question: Question,
        topic: str,
        disclosure: str,
        stored: Exchange | None = None,
    ) -> Opened:
        queues = self._queues_in(session)
        queue = queues.for_confidential(topic, question.place)
        if queue is None:
            raise TicketError(self._phrases.phrase("no_queue_for_topic"))
        earlier = earlier_in_confidence(session, question)
        # A crisis, or a matter for another queue, stays out of it.
        transcript = [
            each
            for each in earlier
            if queues.for_confidential(each.confidential_topic or topic, question.place) == queue
        ]
        about = Dialogue(problem=transcript[0].question if transcript else disclosure)
        return self._open(session, question, about, queue, transcript, stored)

    def _open(
        self,
        session: Session,
        question: Question,
        about: Dialogue,
        queue: str | None,
        transcript: list[Exchange],
        stored: Exchange | None = None,
    ) -> Opened:
        confidential = self._queues_in(session).is_confidential(queue)
        for ticket in tickets.unresolved_in(session, question.conversation):
            # A bare "get me a person" has no topic, so it joins a ticket in any queue.
            is_same_queue = ticket.queue == queue or (queue is None and not ticket.confidential)
            is_same_queue &= ticket.confidential == confidential
            if (
                ticket.user == question.asker.id
                and is_same_queue
                and _has_same_subject(ticket, about)
            ):
                ticket.product = ticket.product or about.product
                ticket.serial = ticket.serial or about.serial
                ticket.order_id = ticket.order_id or about.order_id
                ticket.personal |= bool(ticket.serial or ticket.order_id)
                problem = (about.problem or question.text).rpartition("\n")[2]
                if problem not in {entry.text for entry in ticket.entries}:
                    self._add(session, ticket, replace(question, text=problem, key=None))
                return Opened(ticket, new=False)
        ticket = draft_ticket(session, question, about, transcript, stored)
        ticket.queue, ticket.confidential = queue, confidential
        ticket.personal |= confidential
        session.add(ticket)
        self._notifier.announce(session, ticket, "opened")
        self._notifier.copy_files(session, ticket, ticket.entries)
        return Opened(ticket, new=True)

    def _add(self, session: Session, ticket: Ticket, question: Question) -> None:
        entry = asker_entry(question)
        ticket.entries.append(entry)
        ticket.audiences = widest([ticket.audiences, question.place.audiences])
        if ticket.waiting_since is None:
            ticket.waiting_since, ticket.reminded = now(), False
        self._notifier.announce(session, ticket, "message", entry)
        self._notifier.copy_files(session, ticket, [entry])


def _existing(session: Session, ticket_id: str) -> Ticket:
    ticket = tickets.ticket_by_id(session, ticket_id)
    if ticket is None:
        raise TicketError(f"There is no ticket {ticket_id}.")
    return ticket


def _for_staff(session: Session, ticket_id: str, by: Asker) -> Ticket:
    if not by.is_staff:
        raise TicketError("Only staff can do that.")
    return _existing(session, ticket_id)


def _last_reply(ticket: Ticket) -> TicketEntry:
    if replies := [entry for entry in ticket.entries if entry.role == STAFF]:
        return replies[-1]
    raise TicketError("There is no reply to keep. Write one, or untick the box.")


def _name(person: Asker) -> str:
    return person.name or person.id or "Support"


def _has_same_subject(ticket: Ticket, about: Dialogue) -> bool:
    pairs = ((ticket.serial, about.serial), (ticket.order_id, about.order_id))
    return not any(old and new and key_of(old) != key_of(new) for old, new in pairs)


def _ticket_for_message(session: Session, question: Question) -> Ticket | None:
    asker, place = question.asker, question.place
    for ticket in tickets.unresolved_in(session, question.conversation):
        if ticket.user == asker.id:
            return ticket
    if place.direct:
        # A reply that arrived by direct message is answered there, not in the ticket's thread.
        for ticket in tickets.tickets_of(session, place.platform, asker.id, None):
            replied = any(entry.role == STAFF for entry in ticket.entries)
            if replied and ticket.status != RESOLVED and (ticket.personal or ticket.private_place):
                return ticket
    return None
