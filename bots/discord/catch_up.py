"""Discord replays nothing to a new session, so what happened meanwhile has to be read."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial

import discord
from sqlalchemy.exc import OperationalError

from bots.chat import Receiver, RefusedError, UnavailableError, optional
from bots.courier import address_of
from bots.discord.chat import DiscordChat
from bots.discord.errors import CHANNEL_GONE, MESSAGE_GONE, DiscordRefusedError, trying_to
from bots.discord.translate import DISCORD, SPOKEN, Translator, person_of
from bots.events import Address, Deletion, Message, Person, Tally
from bots.store import Store
from db import curated, inbox, posts, presence
from db.base import now

# A dead connection can look alive for about two heartbeats.
OVERLAP = timedelta(minutes=3)
NOTE_SECONDS = 30
RETRY_SECONDS = 5


@dataclass
class CatchUp:
    client: discord.Client
    chat: DiscordChat
    translator: Translator
    store: Store
    receive: Receiver
    _counting: str | None = None
    _one_count: asyncio.Lock = field(default_factory=asyncio.Lock)
    _members: dict[tuple[int, int], Person] = field(default_factory=dict)

    async def begin(self) -> None:
        """A bot that has never run has missed nothing."""
        if await self.store.read(presence.last_seen, DISCORD) is None:
            await self.store.write(presence.note_seen, DISCORD, now())

    def notice_reaction(self, message_id: str) -> None:
        """A count that a reaction overtakes is out of date, and starts again."""
        if self._counting == message_id:
            self._counting = None

    async def run(self, is_connected: Callable[[], bool]) -> None:
        """Catches up, and from then on keeps note of how far the bot has listened."""
        if not self.chat.settings.catch_up_minutes:
            return
        self._members.clear()
        oldest = now() - timedelta(minutes=self.chat.settings.catch_up_minutes)
        seen = await self.store.read(presence.last_seen, DISCORD)
        since = max(oldest, seen or oldest)
        for address in await self._places(since):
            await _patiently(partial(self._read_messages, address, since))
        for answer in await self.store.read(posts.answers_since, DISCORD, oldest):
            await self.recount(address_of(answer), answer.message_id or "")
        for learned in await self.store.read(curated.marked_on, DISCORD):
            await self.recount(
                Address(DISCORD, learned.channel, learned.thread), learned.message_id
            )
        while True:
            if is_connected():
                with suppress(OperationalError):  # The database may be restarting.
                    await self.store.write(presence.note_seen, DISCORD, max(since, now() - OVERLAP))
            await asyncio.sleep(NOTE_SECONDS)

    async def recount(self, address: Address, message_id: str) -> None:
        """Reports a message's reactions as they stand, or that the message is gone."""
        async with self._one_count:
            await _patiently(partial(self._count_or_miss, address, message_id))

    async def _places(self, since: datetime) -> list[Address]:
        settings = self.chat.settings
        places = [
            self.translator.address(channel.id, server.id)
            for server in self.client.guilds
            if settings.serves(str(server.id))
            for channel in _active(server, since)
        ]
        # A bot cannot list its direct messages, so only recent correspondents are read.
        direct = await self.store.read(inbox.direct_channels, DISCORD)
        places += [Address(DISCORD, channel, direct=True) for channel in direct]
        return [place for place in places if settings.channel(place.channel).mode != "off"]

    async def _read_messages(self, address: Address, since: datetime) -> None:
        cached = self.client.get_channel(int(address.thread or address.channel))
        channel = (
            cached if isinstance(cached, discord.abc.Messageable) else self.chat.channel(address)
        )
        with trying_to(f"read channel {channel.id}"):
            found = [message async for message in channel.history(after=since, limit=None)]
        is_staff = self.chat.settings.is_staff
        unanswered: list[Message] = []
        for message in found:
            if message.reference and await self._is_helper(message):
                replied_to = str(message.reference.message_id)
                unanswered = [each for each in unanswered if each.id != replied_to]
            event = self.translator.message(message)
            if event and address.thread:
                event = replace(event, author=await self._author(message))
                if is_staff(event.author):
                    # Staff have dealt with whatever others said before them.
                    unanswered = [each for each in unanswered if is_staff(each.author)]
            if event and not await self._has_answer_in_its_thread(message):
                unanswered.append(event)
        for event in unanswered:
            await self.receive(event)

    async def _has_answer_in_its_thread(self, message: discord.Message) -> bool:
        if message.thread is None or message.thread.id == message.channel.id:
            return False
        with trying_to("read a thread"):
            replies = [each async for each in message.thread.history(limit=20)]
        return any([await self._is_helper(each) for each in replies if each.type in SPOKEN])

    async def _is_helper(self, message: discord.Message) -> bool:
        if self.translator.is_me(message.author.id):
            return True
        return self.chat.settings.is_staff(await self._author(message))

    async def _author(self, message: discord.Message) -> Person:
        """History names no roles, and staff may be known by theirs."""
        user, server = message.author, message.guild
        if server is None or not self.chat.settings.staff:
            return person_of(user)
        if (server.id, user.id) not in self._members:
            with suppress(RefusedError), trying_to("look up a member"):
                user = await server.fetch_member(user.id)
            self._members[server.id, user.id] = person_of(user)
        return self._members[server.id, user.id]

    async def _count_or_miss(self, address: Address, message_id: str) -> None:
        try:
            await self._read_reactions(address, message_id)
        except DiscordRefusedError as error:
            if error.code not in (MESSAGE_GONE, CHANNEL_GONE):
                raise
            await self.receive(Deletion(address, message_id))

    async def _read_reactions(self, address: Address, message_id: str) -> None:
        while True:
            self._counting = message_id
            with trying_to("read an answer's reactions"):
                message = await self.chat.channel(address).fetch_message(int(message_id))
                reactions = [
                    (str(user.id), getattr(reaction.emoji, "name", str(reaction.emoji)))
                    for reaction in message.reactions
                    if reaction.count > reaction.me
                    async for user in reaction.users()
                    if not user.bot and not self.translator.is_me(user.id)
                ]
            if self._counting:
                await self.receive(Tally(address, message_id, tuple(reactions), time.time()))
                return


def _active(server: discord.Guild, since: datetime) -> list[discord.TextChannel | discord.Thread]:
    channels: list[discord.TextChannel | discord.Thread] = [*server.text_channels, *server.threads]
    oldest = discord.utils.time_snowflake(since)
    return [channel for channel in channels if (channel.last_message_id or oldest) >= oldest]


async def _patiently(read: Callable[[], Awaitable[None]]) -> None:
    """Waits out an outage, for a while. One place that cannot be read holds up no other."""
    with optional("catch up"):
        for _ in range(3):
            with suppress(UnavailableError):
                await read()
                return
            await asyncio.sleep(RETRY_SECONDS)
        await read()
