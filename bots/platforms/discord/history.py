"""Lists the past threads of a Discord channel, or the posts of a forum."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, Self, TypeVar

import discord

from bots.chat import Profile, RefusedError
from bots.delivery.live_settings import LivePlatformSettings
from bots.events import Address, Message, Person
from bots.history import PastChannel, PastThread, ThreadReplies, with_retries
from bots.platforms.discord.chat import DiscordChat
from bots.platforms.discord.client import has_message_content, log_in, new_client, new_intents
from bots.platforms.discord.errors import (
    CHANNEL_GONE,
    NO_SUCH_MEMBER,
    DiscordRefusedError,
    trying_to,
)
from bots.platforms.discord.settings import DiscordSettings
from bots.platforms.discord.tags import solved_tag_ids
from bots.platforms.discord.translate import CHAT_MESSAGE_TYPES, DISCORD, Translator, person_of

# Under half of the 50 calls a second that a bot may make.
PAUSE_SECONDS = 0.05
PAGE = 100
NO_INTENT = (
    "A replay needs Message Content Intent, without which Discord withholds what people wrote. "
    "Switch it on at the Bot page of Discord's developer portal."
)
NO_HISTORY = "The bot cannot read that channel's past. Give its role Read Message History there."

T = TypeVar("T")


class DiscordHistory:
    """The `History` interface for Discord. It uses the REST API alone, and opens no gateway."""

    channel: PastChannel
    _channel: discord.TextChannel | discord.ForumChannel

    def __init__(self, settings: LivePlatformSettings[DiscordSettings], token: str) -> None:
        self._token = token
        self._client = new_client(settings.latest, new_intents())
        self._translator = Translator(self._client)
        self._members: dict[int, Person] = {}
        self.chat = DiscordChat(settings, self._client, self._translator)

    @asynccontextmanager
    async def opened(self, channel_id: str) -> AsyncIterator[Self]:
        if not (channel_id.isascii() and channel_id.isdecimal()):
            raise RefusedError(
                f"{channel_id} is not a channel's id. Switch on Developer Mode and use Copy ID."
            )
        async with self._client:
            await log_in(self._client, self._token)
            if not has_message_content(self._client):
                raise RefusedError(NO_INTENT)
            channel = self._channel = await self._look_up(int(channel_id))
            address = Address(DISCORD, str(channel.id), server=str(channel.guild.id))
            is_open = channel.permissions_for(channel.guild.default_role).view_channel
            self.channel = PastChannel(address, channel.name, is_private=not is_open)
            yield self

    async def threads(self, since: datetime) -> AsyncIterator[PastThread]:
        threads = await self._public_threads(since)
        if isinstance(self._channel, discord.TextChannel):
            async for message in self._messages(self._channel, since):
                # A thread that starts from no message leaves only a notice in the channel.
                if message.type is discord.MessageType.thread_created:
                    continue
                thread = threads.pop(message.id, None)
                if first := await self._translate(message):
                    yield PastThread(first, message.jump_url, _version(thread))
        for _, thread in sorted(threads.items(), reverse=True):
            if post := await self._post(thread):
                yield post

    async def replies(self, thread: PastThread) -> ThreadReplies:
        first = thread.first
        inside = self.chat.channel(first.address.in_thread(first.address.thread or first.id))
        found = [each async for each in self._messages(inside) if str(each.id) != first.id]
        said = [await self._translate(each) for each in reversed(found)]
        authors = {each.author.id for each in found if each.type in CHAT_MESSAGE_TYPES}
        return ThreadReplies(tuple(filter(None, said)), any(map(self._translator.is_me, authors)))

    async def profile(self, person: Person) -> Profile:
        return await self.chat.profile(person)

    async def _look_up(self, channel_id: int) -> discord.TextChannel | discord.ForumChannel:
        found = await _call("show the channel", partial(self._client.fetch_channel, channel_id))
        if not isinstance(found, discord.TextChannel | discord.ForumChannel):
            raise RefusedError("Only a text channel or a forum can be replayed. Give one's id.")
        if not self.chat.settings.serves(str(found.guild.id)):
            raise RefusedError(
                f"The channel's server, {found.guild.id}, is not in discord.servers."
            )
        # With no gateway, the library knows nothing of the server's roles.
        found.guild = await _call(
            "show the server", partial(self._client.fetch_guild, found.guild.id)
        )
        return found

    async def _public_threads(self, since: datetime) -> dict[int, discord.Thread]:
        """By id. Active ones are listed first, so one that is archived meanwhile is not missed."""
        channel, before = self._channel, None
        found = await _call("list active threads", channel.guild.active_threads)
        while True:
            try:
                page = await _page("list archived threads", channel.archived_threads, before=before)
            except DiscordRefusedError as error:
                # Without the permission, the messages would only seem to be none.
                raise RefusedError(NO_HISTORY) if error.status == 403 else error from None
            found += page
            if len(page) < PAGE or (before := page[-1].archive_timestamp) < since:
                break
        oldest = discord.utils.time_snowflake(since)
        return {
            thread.id: thread
            for thread in found
            if thread.parent_id == channel.id and thread.id >= oldest and not thread.is_private()
        }

    async def _post(self, thread: discord.Thread) -> PastThread | None:
        """A thread that holds its own first message, as a forum post does, with its title."""
        for opening in await _page("read a thread", thread.history, limit=1, oldest_first=True):
            # Otherwise the post's own message is deleted, and this is the first reply.
            is_first = opening.id == thread.id or isinstance(self._channel, discord.TextChannel)
            if is_first and (first := await self._translate(opening)):
                if not first.opens_forum_post and not first.text.startswith(thread.name):
                    first = replace(first, text=f"{thread.name}\n{first.text}".strip())
                return PastThread(
                    first, opening.jump_url, _version(thread), self._is_solved(thread)
                )
        return None

    def _is_solved(self, thread: discord.Thread) -> bool:
        if not isinstance(self._channel, discord.ForumChannel):
            return False
        solved = solved_tag_ids(self._channel, self.chat.settings.solved_tags)
        # `applied_tags` needs the forum in the gateway's cache.
        return any(tag in solved for tag in thread._applied_tags)

    async def _messages(
        self, channel: discord.abc.Messageable, since: datetime | None = None
    ) -> AsyncIterator[discord.Message]:
        """Newest first."""
        read = partial(_page, "read messages", channel.history, after=since, oldest_first=False)
        before = None
        while page := await read(before=before):
            for message in page:
                yield message
            if len(page) < PAGE:
                return
            before = page[-1]

    async def _translate(self, message: discord.Message) -> Message | None:
        if not (said := self._translator.message_as_given(message)):
            return None
        return replace(said, author=await self._member(message.author))

    async def _member(self, user: discord.User | discord.Member) -> Person:
        """The author with their roles, which history omits and which may mark them as staff."""
        if self.chat.settings.staff and user.id not in self._members:
            try:
                user = await _call(
                    "look up a member", partial(self._channel.guild.fetch_member, user.id)
                )
            except DiscordRefusedError as error:
                if error.code != NO_SUCH_MEMBER:
                    raise
        return self._members.setdefault(user.id, person_of(user))


def _version(thread: discord.Thread | None) -> str:
    return f"{thread.message_count}:{thread.last_message_id}" if thread else ""


async def _call(doing: str, request: Callable[[], Awaitable[T]]) -> T:
    async def attempt() -> T:
        await asyncio.sleep(PAUSE_SECONDS)
        async with trying_to(doing):
            return await request()

    return await with_retries(attempt)


async def _page(
    doing: str, listing: Callable[..., AsyncIterator[T]], limit: int = PAGE, **span: Any
) -> list[T]:
    """One page, under a deadline of its own. A thread that was deleted meanwhile is empty."""

    async def read() -> list[T]:
        return [each async for each in listing(limit=limit, **span)]

    try:
        return await _call(doing, read)
    except DiscordRefusedError as error:
        if error.code != CHANNEL_GONE:
            raise
        return []
