"""Sends and reads messages through Discord's REST API."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from textwrap import wrap
from typing import Any

import discord

from bots.chat import ChatError, PostPart, Profile, RefusedError
from bots.delivery.download import FileHosts
from bots.delivery.live_settings import LivePlatformSettings
from bots.events import Address, Attachment, Message, Person
from bots.platforms.discord import markup
from bots.platforms.discord.errors import (
    MESSAGE_GONE,
    NO_SUCH_MEMBER,
    THREAD_EXISTS,
    DiscordRefusedError,
    trying_to,
)
from bots.platforms.discord.settings import DiscordSettings
from bots.platforms.discord.tags import MOST_APPLIED, solved_tag_ids
from bots.platforms.discord.translate import CHAT_MESSAGE_TYPES, DISCORD, Translator
from db.channels import KnownChannel
from knowledge.access import PUBLIC
from pipelines.messages import AttachedFile

# The typing indicator lasts ten seconds.
TYPING_SECONDS = 8
# discord.py repeats a call that meets a server error for 25 s, and a reply can do without a thread.
THREAD_SECONDS = 5
MOST_ABOVE = 50

log = logging.getLogger(__name__)


class DiscordChat:
    """The `Chat` interface for Discord."""

    name = DISCORD
    dialect = markup.MARKDOWN
    audiences = frozenset({PUBLIC})
    how_to_identify = "identify_by_link_code"
    # Edits are limited for each channel, where a thread is one, and all calls to 50 a second.
    draft_interval = 0.1
    can_archive = True
    file_links_expire = True
    has_stop_button = False
    has_guests = False

    def __init__(
        self,
        settings: LivePlatformSettings[DiscordSettings],
        client: discord.Client,
        translator: Translator,
    ) -> None:
        self.live_settings = settings
        self._client = client
        self._translator = translator
        # A response must wait for its interaction's acknowledgement, which follows its storing.
        self.unacknowledged: dict[str, asyncio.Event] = {}

    @property
    def settings(self) -> DiscordSettings:
        return self.live_settings.latest

    async def profile(self, person: Person) -> Profile:
        return Profile(person.name)

    async def joined_channels(self) -> list[KnownChannel]:
        return [
            KnownChannel(
                platform=self.name,
                id=str(channel.id),
                name=channel.name,
                server=server.name,
                is_private=not channel.permissions_for(server.default_role).view_channel,
                is_forum=isinstance(channel, discord.ForumChannel),
            )
            for server in await self._servers()
            for channel in server.channels
            if isinstance(channel, discord.TextChannel | discord.ForumChannel)
            and is_visible(channel)
        ]

    async def name_of(self, staff_id: str) -> str | None:
        servers = await self._servers()
        for server in servers:
            if role := server.get_role(int(staff_id)):
                return f"@{role.name.removeprefix('@')}"
        for server in servers:
            with suppress(RefusedError):
                async with trying_to("look up a member"):
                    return (await server.fetch_member(int(staff_id))).display_name
        return None

    async def welcomes(self, person: Person) -> bool:
        # Asked each time: without the privileged members intent, nobody is seen to leave.
        for server in sorted(self.settings.servers):
            try:
                async with trying_to("look up a member"):
                    await self._client.http.get_member(server, person.id)
                return True
            except DiscordRefusedError as error:
                if error.code != NO_SUCH_MEMBER:
                    log.warning("Cannot tell who is in server %s: %s", server, error)
        return not self.settings.servers

    async def outsiders_can_read(self, address: Address, sole_reader: Person | None) -> bool:
        # Discord has no guests. A channel gets more than public documents only by a grant.
        return False

    async def is_private(self, address: Address) -> bool:
        thread = await self._look_up(address.thread or address.channel)
        if isinstance(thread, discord.Thread) and thread.is_private():
            return True
        channel = await self._look_up(address.channel)
        if not isinstance(channel, discord.abc.GuildChannel) or not channel.guild.default_role:
            return True
        return not channel.permissions_for(channel.guild.default_role).view_channel

    async def open_thread(self, address: Address, message_id: str, title: str) -> Address:
        if address.thread or address.direct:
            return address
        # The first line of a wrap ends between words, or within one that has no end.
        name, *_ = wrap(" ".join(title[:200].split()), 60) or ["Question"]
        try:
            async with trying_to("open a thread", THREAD_SECONDS):
                # Message.create_thread needs the server in the cache, which a restart empties.
                thread = await self._client.http.start_thread_with_message(
                    address.channel, message_id, name=name, auto_archive_duration=1440
                )
                thread_id = int(thread["id"])
        except ChatError as error:
            code = error.code if isinstance(error, DiscordRefusedError) else None
            if code == MESSAGE_GONE:
                raise
            if code != THREAD_EXISTS:
                log.warning("Replying in the channel itself: %s", error)
                return address
            thread_id = int(message_id)
        if not self._client.get_channel(thread_id):
            self._translator.parents[thread_id] = int(address.channel)
        return address.in_thread(str(thread_id))

    async def open_direct(self, user: str) -> Address:
        async with trying_to("open a direct message"):
            channel = await self._client.create_dm(discord.Object(user))
        return Address(self.name, str(channel.id), direct=True)

    async def show_working(self, message: Message, address: Address) -> None:
        while True:
            async with trying_to("show typing"):
                await self.channel(address).typing()
            await asyncio.sleep(TYPING_SECONDS)

    async def send(self, address: Address, page: PostPart, nonce: str) -> str:
        message = markup.message_of(page, self.settings.staff_group)
        async with trying_to("send a message"):
            sent = await self.channel(address).send(**message, nonce=nonce, suppress_embeds=True)
        return str(sent.id)

    async def edit(self, address: Address, message_id: str, page: PostPart) -> None:
        message = markup.message_of(page, self.settings.staff_group)
        async with trying_to("edit a message"):
            await self._message(address, message_id).edit(**message)

    async def delete(self, address: Address, message_id: str) -> None:
        async with trying_to("delete a message"):
            await self._message(address, message_id).delete()

    async def send_ephemeral(self, address: Address, user: str, page: PostPart, token: str) -> None:
        if not token:
            raise RefusedError("Discord has ephemeral messages only in response to an interaction.")
        if acknowledged := self.unacknowledged.get(token):
            await acknowledged.wait()
        hook = discord.Webhook.partial(self._client.application_id or 0, token, client=self._client)
        hook.type = discord.WebhookType.application
        async with trying_to("respond to an interaction"):
            await hook.send(**markup.message_of(page, None), ephemeral=True, suppress_embeds=True)

    async def react(self, address: Address, message_id: str, spellings: Sequence[str]) -> None:
        if emoji := next((emoji for emoji in spellings if not emoji.isascii()), None):
            async with trying_to("add a reaction"):
                await self._message(address, message_id).add_reaction(emoji)

    async def mark_solved(self, thread: Address, *, solved: bool) -> None:
        forum = await self._look_up(thread.channel)
        if not isinstance(forum, discord.ForumChannel):
            return
        tags = list(map(str, solved_tag_ids(forum, self.settings.solved_tags)))
        async with trying_to("tag a forum post"):
            # Not from the cache: the list is replaced whole, and a moderator may have changed it.
            post: Any = await self._client.http.get_channel(thread.thread)
            applied = post.get("applied_tags", [])
            others = [tag for tag in applied if tag not in tags]
            if tags and solved == (others == applied):
                wanted = [*others[: MOST_APPLIED - 1], tags[0]] if solved else others
                await self._client.http.edit_channel(
                    thread.thread, applied_tags=wanted, archived=False
                )

    async def archive(self, thread: Address) -> None:
        async with trying_to("archive a thread"):
            found: Any = await self._client.http.get_channel(thread.thread)
            if not found["thread_metadata"]["archived"]:
                await self._client.http.edit_channel(thread.thread, archived=True)

    async def own_messages(self, address: Address, since: datetime) -> list[str]:
        async with trying_to("read the history"):
            return [
                str(message.id)
                async for message in self.channel(address).history(after=since, limit=None)
                if self._translator.is_me(message.author.id) and message.type in CHAT_MESSAGE_TYPES
            ]

    async def read_message(self, address: Address, message_id: str) -> Message | None:
        place = address.thread or address.channel
        channel = self.channel(address) if address.direct else await self._look_up(place)
        if not isinstance(channel, discord.abc.Messageable):
            return None
        async with trying_to("read a message"):
            return self._translator.message(await channel.fetch_message(int(message_id)))

    async def messages_before(self, message: Message) -> list[Message]:
        address = message.address
        # Only a cached thread has a title, which is part of a forum post.
        cached = self._client.get_channel(int(address.thread or address.channel))
        channel = cached if isinstance(cached, discord.Thread) else self.channel(address)
        async with trying_to("read the history"):
            if message.replies_to:
                found = [await channel.fetch_message(int(message.replies_to))]
            else:
                above = channel.history(before=discord.Object(message.id), limit=MOST_ABOVE)
                found = [each async for each in above]
        seen = {str(each.id) for each in found}
        if address.thread and not message.replies_to and address.thread not in seen:
            # The message that a thread starts from lies in the channel above it, if anywhere.
            home = (
                channel if self._is_forum(address.channel) else self.channel(address.in_thread(""))
            )
            with suppress(RefusedError):
                async with trying_to("read a thread's first message"):
                    found.append(await home.fetch_message(int(address.thread)))
        return [said for each in found if (said := self._translator.message(each))]

    async def download(self, file: Attachment, most_bytes: int) -> AttachedFile:
        # An attachment's address is signed, and needs no token.
        return await FileHosts(self.settings.file_hosts).download(file, most_bytes)

    def link(self, address: Address, message_id: str) -> str:
        # A thread shares its id with its first message, which is found in the channel above.
        channel = address.channel if address.thread in ("", message_id) else address.thread
        if self._is_forum(channel):
            channel = address.thread
        return f"https://discord.com/channels/{address.server or '@me'}/{channel}/{message_id}"

    def channel(self, address: Address) -> discord.PartialMessageable:
        return self._client.get_partial_messageable(
            int(address.thread or address.channel),
            guild_id=int(address.server) if address.server else None,
        )

    async def _servers(self) -> list[discord.Guild]:
        await self._client.wait_until_ready()
        return [each for each in self._client.guilds if self.settings.serves(str(each.id))]

    def _is_forum(self, channel_id: str) -> bool:
        return isinstance(self._client.get_channel(int(channel_id)), discord.ForumChannel)

    async def _look_up(self, channel_id: str) -> object:
        """A channel from the cache, or from the API: an archived thread is not cached."""
        async with trying_to("look up a channel"):
            cached = self._client.get_channel(int(channel_id))
            return cached or await self._client.fetch_channel(int(channel_id))

    def _message(self, address: Address, message_id: str) -> discord.PartialMessage:
        return self.channel(address).get_partial_message(int(message_id))


def is_visible(channel: discord.TextChannel | discord.ForumChannel | discord.Thread) -> bool:
    """Discord lists hidden channels too, and bans a bot that is refused too often."""
    parent = channel.parent if isinstance(channel, discord.Thread) else channel
    me = channel.guild.me
    return parent is not None and (me is None or parent.permissions_for(me).view_channel)
