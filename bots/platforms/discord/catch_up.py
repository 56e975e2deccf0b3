"""Reads the messages and reactions missed while offline, which Discord does not replay."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial

import discord

from bots.chat import Receiver, RefusedError
from bots.delivery.async_database import AsyncDatabase
from bots.delivery.catch_up import Downtime, Read, not_handled_by_staff, read_with_retries
from bots.delivery.sender import address_of
from bots.events import Address, Deletion, Message, Person, ReactionSnapshot
from bots.platforms.discord.chat import DiscordChat, is_visible
from bots.platforms.discord.errors import CHANNEL_GONE, MESSAGE_GONE, DiscordRefusedError, trying_to
from bots.platforms.discord.translate import CHAT_MESSAGE_TYPES, DISCORD, Translator, person_of
from db import curated
from db.delivery import inbox, posts

PAGE = 100


@dataclass
class DiscordCatchUp:
    """Turns missed messages, reactions and deletions into events."""

    client: discord.Client
    chat: DiscordChat
    translator: Translator
    store: AsyncDatabase
    receive: Receiver
    _counting: str | None = None
    _count_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    _members: dict[tuple[int, int], Person] = field(default_factory=dict)

    @cached_property
    def downtime(self) -> Downtime:
        return Downtime(self.chat, self.store)

    def notice_reaction(self, message_id: str) -> None:
        """Restarts the count of a message's reactions if a new one arrives during it."""
        if self._counting == message_id:
            self._counting = None

    async def run(self, is_connected: Callable[[], bool]) -> None:
        """Catches up, then keeps recording how far the bot has listened."""
        self._members.clear()
        await self.downtime.catch_up(self._plan, is_connected)

    async def recount(self, address: Address, message_id: str) -> None:
        """Reports a message's reactions as they stand, or that the message is gone."""
        await read_with_retries(partial(self._report_reactions_or_deletion, address, message_id))

    async def _plan(self, since: datetime) -> list[Read]:
        places = await self._places(since)
        answers = await self.store.read(posts.answers_since, DISCORD, self.downtime.earliest())
        counted = [(address_of(answer), answer.message_id or "") for answer in answers]
        for learned in await self.store.read(curated.marked_on, DISCORD):
            counted.append((Address(DISCORD, learned.channel, learned.thread), learned.message_id))
        return [
            *(partial(self._read_messages, place, since) for place in places),
            *(partial(self._report_reactions_or_deletion, *message) for message in counted),
        ]

    async def _places(self, since: datetime) -> list[Address]:
        settings = await self.chat.live_settings.refresh()
        places = [
            self.translator.address(channel.id, server.id)
            for server in self.client.guilds
            if settings.serves(str(server.id))
            for channel in _active_channels(server, since)
        ]
        # A bot cannot list its direct messages, so only those in the inbox are read.
        direct = await self.store.read(inbox.direct_channels, DISCORD)
        places += [Address(DISCORD, channel, direct=True) for channel in direct]
        return [place for place in places if settings.channel(place.channel).mode != "off"]

    async def _read_messages(self, address: Address, since: datetime) -> None:
        found = await self._history(address, since)
        await self.chat.live_settings.refresh()
        said: dict[str, Message] = {}
        keys = [address.name("message", str(each.id)) for each in found]
        stored = await self.store.read(inbox.known_keys, keys)
        for message in found:
            is_reply = message.type is discord.MessageType.reply
            if is_reply and message.reference and await self._is_bot_or_staff(message):
                said.pop(str(message.reference.message_id), None)
            # That staff spoke counts, even where their words are withheld.
            event = self.translator.message_as_given(message)
            if event and address.thread and not event.author.is_bot:
                event = replace(event, author=await self._author(message))
            # One that is stored costs no call to Discord, and still shows that staff spoke.
            if event and (event.key in stored or not await self._has_answer_in_its_thread(message)):
                said[event.id] = event
        withheld = {str(each.id) for each in found if self.translator.is_withheld(each)}
        for event in not_handled_by_staff(said.values(), self.chat.settings):
            if event.id not in withheld and event.key not in stored:
                await self.receive(event)

    async def _history(self, address: Address, since: datetime) -> list[discord.Message]:
        """Oldest first. Each page has a deadline of its own, as there can be very many."""
        cached = self.client.get_channel(int(address.thread or address.channel))
        channel = (
            cached if isinstance(cached, discord.abc.Messageable) else self.chat.channel(address)
        )
        found: list[discord.Message] = []
        while True:
            async with trying_to(f"read channel {channel.id}"):
                later = channel.history(after=found[-1] if found else since, limit=PAGE)
                page = [message async for message in later]
            found += page
            if len(page) < PAGE:
                return found

    async def _has_answer_in_its_thread(self, message: discord.Message) -> bool:
        if message.thread is None or message.thread.id == message.channel.id:
            return False
        async with trying_to("read a thread"):
            replies = [each async for each in message.thread.history(limit=20)]
        return any(
            [
                await self._is_bot_or_staff(each)
                for each in replies
                if each.type in CHAT_MESSAGE_TYPES
            ]
        )

    async def _is_bot_or_staff(self, message: discord.Message) -> bool:
        if self.translator.is_me(message.author.id):
            return True
        return self.chat.settings.is_staff(await self._author(message))

    async def _author(self, message: discord.Message) -> Person:
        """The author with their roles, which history omits and which may mark them as staff."""
        user, server = message.author, message.guild
        if server is None or not self.chat.settings.staff:
            return person_of(user)
        if (server.id, user.id) not in self._members:
            with suppress(RefusedError):
                async with trying_to("look up a member"):
                    user = await server.fetch_member(user.id)
            self._members[server.id, user.id] = person_of(user)
        return self._members[server.id, user.id]

    async def _report_reactions_or_deletion(self, address: Address, message_id: str) -> None:
        try:
            async with self._count_lock:
                await self._read_reactions(address, message_id)
        except DiscordRefusedError as error:
            if error.code not in (MESSAGE_GONE, CHANNEL_GONE):
                raise
            await self.receive(Deletion(address, message_id))

    async def _read_reactions(self, address: Address, message_id: str) -> None:
        while True:
            self._counting = message_id
            async with trying_to("read an answer's reactions"):
                message = await self.chat.channel(address).fetch_message(int(message_id))
                reactions = [
                    (str(user.id), getattr(reaction.emoji, "name", str(reaction.emoji)))
                    for reaction in message.reactions
                    if reaction.count > reaction.me
                    async for user in reaction.users()
                    if not user.bot and not self.translator.is_me(user.id)
                ]
            if self._counting:
                await self.receive(
                    ReactionSnapshot(address, message_id, tuple(reactions), time.time())
                )
                return


def _active_channels(
    server: discord.Guild, since: datetime
) -> list[discord.TextChannel | discord.Thread]:
    # The latest first, since the rest is mostly the overlap with what was heard.
    threads = sorted(server.threads, key=lambda each: each.last_message_id or 0, reverse=True)
    channels: list[discord.TextChannel | discord.Thread] = [*server.text_channels, *threads]
    oldest = discord.utils.time_snowflake(since)
    return [
        channel
        for channel in channels
        if is_visible(channel) and (channel.last_message_id or oldest) >= oldest
    ]
