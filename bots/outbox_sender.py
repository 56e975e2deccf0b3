"""Passes each kind of outbox item to the code that delivers it."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy.orm import Session

from bots.access import AccessChangedError
from bots.bot import Bot, Services
from bots.chat import ChatError, Post, RefusedError, Restriction, UnavailableError, best_effort
from bots.delivery.notices import NOTES, RETRACTION, STAFF_NOTE, VOTE_REACTIONS
from bots.events import Address
from bots.help_threads import ARCHIVE_THREAD, MARK_THREAD, REMIND_ASKER
from db.conversations import Exchange, question_by_key
from db.delivery.outbox import OutboxMessage
from db.privacy import erasure_guard
from knowledge.provenance import Provenance
from pipelines.tickets.notices import COPY_FILES, TO_ASKER, TO_STAFF, AskerNotice, StaffNotice


@dataclass
class OutboxSender:
    """Sends each outbox item through the bot of its platform."""

    bots: Mapping[str, Bot]
    """The bots that are logged in, by platform."""
    services: Services

    async def deliver(self, item: OutboxMessage) -> None:
        for bot in list(self.bots.values()):
            await bot.chat.live_settings.refresh()
        if item.kind == VOTE_REACTIONS:
            await self._add_vote_reactions(self.bots[item.destination], **item.payload)
        elif item.kind == RETRACTION:
            await self._retract(self.bots[item.destination], **item.payload)
        elif item.kind == TO_ASKER:
            notice = AskerNotice(**item.payload)
            with erasure_guard.guarding():
                erasure_guard.involve(notice.user, since=item.created_at)
                await self.bots[item.destination].tickets.tell_asker(item.key, notice)
        elif item.kind in (MARK_THREAD, REMIND_ASKER, ARCHIVE_THREAD):
            await self.bots[item.destination].help_threads.show(item)
        elif item.kind == COPY_FILES:
            await self.bots[item.destination].ticket_files.copy(item)
        elif item.kind == TO_STAFF:
            await self._tell_queue(item)
        elif item.kind == STAFF_NOTE:
            await self._tell_staff(item)
        else:
            raise RefusedError(f"This release cannot send a {item.kind}. Upgrade Footnote.")

    async def _add_vote_reactions(
        self, bot: Bot, channel: str, thread: str, message_id: str
    ) -> None:
        address, settings = Address(bot.chat.name, channel, thread), self.services.settings
        with best_effort("add the reactions to vote with"):
            await bot.chat.react(address, message_id, settings.up_emoji)
            await bot.chat.react(address, message_id, settings.down_emoji)

    async def _retract(self, bot: Bot, key: str, channel: str, thread: str) -> None:
        question = await self.services.store.read(question_by_key, key.removesuffix(":direct"))
        note = self.services.phrases.phrase_for(question, "retracted")
        await bot.sender.send(key, Address(bot.chat.name, channel, thread), Post(f"*{note}*"))

    async def _tell_queue(self, item: OutboxMessage) -> None:
        notice, desk = StaffNotice(**item.payload), self.services.desk
        ticket = await asyncio.to_thread(desk.find, notice.ticket_id)
        queues = await asyncio.to_thread(desk.queues)
        if ticket and (queue := queues.of(ticket)):
            if queue.platform not in self.bots:
                raise UnavailableError(f"The queue {ticket.queue} waits for {queue.platform}.")
            if ticket.confidential and not queue.confidential:
                raise RefusedError(f"Set tickets.queues.{ticket.queue}.confidential again.")
            address = Address(queue.platform, queue.staff_channel)
            bot = self.bots[queue.platform]
            # Each check of the settings refuses this, but a new file can clash with stored values.
            is_shared = (
                queues.shares_its_channel(queue)
                or address.channel == bot.chat.settings.staff_channel
            )
            await bot.tickets.tell_staff(item.key, address, notice, is_its_own=not is_shared)
        elif ticket and ticket.confidential:
            raise RefusedError(
                f"{ticket.id} is confidential. Restore tickets.queues.{ticket.queue}."
            )
        else:
            await self._tell_staff(item)

    async def _tell_staff(self, item: OutboxMessage) -> None:
        """Posts to every platform's staff channel. A failure on one does not stop the others."""
        errors: list[ChatError] = []
        for bot in list(self.bots.values()):
            if channel := bot.chat.settings.staff_channel:
                address = Address(bot.chat.name, channel)
                try:
                    if item.kind == TO_STAFF:
                        await bot.tickets.tell_staff(item.key, address, StaffNotice(**item.payload))
                    else:
                        await self._post_note(bot, address, item)
                except ChatError as error:
                    errors.append(error)
        if errors:
            raise min(errors, key=lambda error: isinstance(error, RefusedError))

    async def _post_note(self, bot: Bot, address: Address, item: OutboxMessage) -> None:
        note, key = NOTES.validate_python(item.payload), address.name(item.key)
        if note.exchange_id and not await self.services.store.read(
            Session.get, Exchange, note.exchange_id
        ):
            return
        restriction = Restriction(address, note.provenance | Provenance(frozenset(note.audiences)))
        post = Post(note.text, note.sources, exchange_id=note.exchange_id, restriction=restriction)
        try:
            await bot.sender.send(key, address, post)
        except AccessChangedError:
            link = f"[Open it]({self.services.dashboard_url}{note.page})"
            await bot.sender.send(key, address, Post(f"{note.otherwise} {link}"))
