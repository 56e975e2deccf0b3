"""Tickets in chat: their buttons and reactions, and the notifications to askers and staff."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from bots.access import Access, AccessChangedError
from bots.chat import Button, Chat, Post, RefusedError, Restriction
from bots.delivery.async_database import AsyncDatabase
from bots.delivery.sender import MessageSender, address_of
from bots.events import EVENTS, Action, Address, ButtonPress, Message, Reaction
from bots.handlers import triggers
from bots.handlers.questions import QuestionHandler
from db.conversations import Dialogue, exchange_by_key
from db.delivery import inbox
from db.delivery.posts import SentMessage
from db.tickets import RESOLVED, make_personal
from knowledge.provenance import Provenance
from pipelines.phrasebook import Phrasebook
from pipelines.tickets.desk import Opened, TicketDesk, TicketError
from pipelines.tickets.notices import AskerNotice, StaffNotice

BUTTONS = {"Claim": Action.CLAIM, "Reply": Action.REPLY, "Resolve": Action.RESOLVE}


@dataclass
class TicketHandler:
    """Passes ticket buttons and reactions to the ticket desk, and posts its notifications."""

    chat: Chat
    store: AsyncDatabase
    access: Access
    sender: MessageSender
    questions: QuestionHandler
    desk: TicketDesk
    phrases: Phrasebook

    async def on_press(self, press: ButtonPress) -> None:
        by, desk = await self.access.asker(press.author), self.desk
        if press.action is not Action.PERSON:
            by = await asyncio.to_thread(desk.as_staff_of, press.value, by, press.author.roles)
        try:
            match press.action:
                case Action.PERSON:
                    opened = await asyncio.to_thread(desk.open_from_exchange, int(press.value), by)
                    await self._confirm_press(press, opened)
                case Action.CLAIM:
                    await asyncio.to_thread(desk.claim, press.value, by)
                case Action.REPLY:
                    await asyncio.to_thread(
                        desk.reply, press.value, by, press.text, key=press.key, reuse=press.reuse
                    )
                case Action.RESOLVE:
                    await asyncio.to_thread(desk.resolve, press.value, by)
        except TicketError as error:
            await self.sender.respond(press, str(error))

    async def on_answer_marked(
        self, reaction: Reaction, answer: SentMessage, exchange_id: int
    ) -> None:
        await self._confirm(address_of(answer), await self._open(reaction, exchange_id))

    async def on_message_marked(self, reaction: Reaction) -> None:
        """Its author, or staff, may turn a person's recent message into a ticket."""
        if self.chat.settings.channel(reaction.address.channel).mode == "shadow":
            return
        stored = await self.store.read(inbox.by_key, reaction.message_key)
        message = EVENTS.validate_python(stored.payload) if stored else None
        if not isinstance(message, Message):
            return
        if message.author.id != reaction.author.id and not self.access.is_staff(reaction.author):
            return
        address = await self.chat.open_thread(message.address, message.id, message.text)
        if exchange := await self.store.read(exchange_by_key, message.key):
            opened = await self._open(reaction, exchange.id)
        else:
            conversation = await self.store.read(triggers.conversation_of, message)
            question = await self.questions.question_of(message, address, conversation)
            with _as_refusal():
                opened = await asyncio.to_thread(self.desk.open, question, Dialogue())
        await self._confirm(address, opened)

    async def tell_asker(self, key: str, notice: AskerNotice) -> None:
        """Notifies the asker in the thread or by direct message, falling back on the other."""
        origin, post = Address(self.chat.name, notice.channel, notice.thread), Post(notice.text)
        if notice.private:
            try:
                direct = await self.chat.open_direct(notice.user)
                await self.sender.send(
                    key, origin if origin.name() == direct.name() else direct, post
                )
            except RefusedError:
                with self.phrases.in_language_of(notice.text):
                    note = self.phrases.phrase("ticket_news", ticket=notice.ticket_id)
                    await self.sender.send_behind_button(key, origin, notice.user, post, note)
        else:
            restriction = Restriction(origin, Provenance(frozenset(notice.audiences)))
            try:
                await self.sender.send(key, origin, replace(post, restriction=restriction))
            except AccessChangedError:
                await self.store.write(make_personal, notice.ticket_id)
                await self.tell_asker(key, replace(notice, private=True))
            except RefusedError:
                await self.sender.send_direct(key, notice.user, post)

    async def tell_staff(
        self, key: str, address: Address, notice: StaffNotice, *, is_its_own: bool = False
    ) -> None:
        """A confidential ticket is shown only in a private channel that is its queue's own."""
        scope = await self.access.scope(address)
        ticket = await asyncio.to_thread(self.desk.find, notice.ticket_id)
        may_confide = bool(ticket and ticket.confidential and is_its_own)
        is_private = may_confide and await self.chat.is_private(address)
        news = await asyncio.to_thread(self.desk.staff_post, notice, scope, is_private=is_private)
        if news is None:
            return
        buttons = [Button(label, action, news.ticket_id) for label, action in BUTTONS.items()]
        # The group belongs to the default queue, and a mention could draw it into this channel.
        is_default = address.channel == self.chat.settings.staff_channel
        ping = news.ping and is_default and not notice.is_repeat
        restriction = Restriction(address, Provenance(scope.audiences or frozenset()))
        card = Post(
            news.card,
            buttons=() if news.resolved else tuple(buttons),
            ping_staff=ping and news.update is None,
            restriction=restriction,
        )
        parts = await self.sender.send(address.name(news.ticket_id), address, card)
        if news.update:
            title = f"Ticket {news.ticket_id}"
            thread = await self.chat.open_thread(address, parts[-1].message_id or "", title)
            update = Post(news.update, ping_staff=ping, restriction=restriction)
            await self.sender.send(address.name(key), thread, update)

    async def _open(self, reaction: Reaction, exchange_id: int) -> Opened:
        by = await self.access.asker(reaction.author)
        with _as_refusal():
            return await asyncio.to_thread(self.desk.open_from_exchange, exchange_id, by)

    async def _confirm_press(self, press: ButtonPress, opened: Opened) -> None:
        ticket = opened.ticket
        in_thread = ticket.thread and not ticket.confidential
        if in_thread:
            await self._confirm(Address(ticket.platform, ticket.channel, ticket.thread), opened)
        if not (in_thread and opened.new):
            await self.sender.respond(press, self.desk.describe(opened))

    async def _confirm(self, address: Address, opened: Opened) -> None:
        """Confirms a new ticket. The text and key never vary, so a thread is told only once."""
        ticket = opened.ticket
        if ticket.status == RESOLVED:
            return
        key, post = f"opened:{ticket.id}", Post(self.desk.describe(replace(opened, new=True)))
        if ticket.confidential:
            await self.sender.send_direct(key, ticket.user, post)
        else:
            await self.sender.send(key, address, post)


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except TicketError as error:
        raise RefusedError(str(error)) from error
