"""Receives events from Discord's gateway."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager

import discord

from bots.chat import Receiver, best_effort
from bots.delivery.async_database import AsyncDatabase
from bots.delivery.live_settings import LivePlatformSettings
from bots.events import Action, ButtonPress, Command, Deletion, Event
from bots.platforms.discord import markup
from bots.platforms.discord.catch_up import DiscordCatchUp
from bots.platforms.discord.chat import DiscordChat
from bots.platforms.discord.client import BAD_TOKEN, NO_INTENT, log_in, new_client, new_intents
from bots.platforms.discord.errors import trying_to
from bots.platforms.discord.settings import DiscordSettings
from bots.platforms.discord.translate import COMMANDS, Translator
from db.common.errors import FootnoteError

AUTHENTICATION_FAILED = 4004

log = logging.getLogger(__name__)


class DiscordConnection:
    """The `Connection` interface for Discord."""

    routes = ()

    def __init__(
        self, settings: LivePlatformSettings[DiscordSettings], token: str, store: AsyncDatabase
    ) -> None:
        self._token = token
        self._store = store
        self._intents = new_intents()
        self._client = new_client(settings.latest, self._intents)
        self._translator = Translator(self._client, settings.latest)
        self.chat = DiscordChat(settings, self._client, self._translator)
        self._listeners: Listeners | None = None

    async def login(self) -> None:
        await log_in(self._client, self._token)

    async def listen(self, receive: Receiver) -> None:
        listeners = self._listeners = Listeners(
            self._client, self.chat, self._translator, self._store, receive
        )
        await listeners.catch_up.downtime.begin()
        try:
            with listeners.attached():
                await self._connect()
        except discord.ConnectionClosed as error:
            if error.code == AUTHENTICATION_FAILED:
                raise FootnoteError(BAD_TOKEN) from error
            raise FootnoteError(
                f"Discord closed the gateway permanently ({error.code})."
            ) from error

    async def is_connected(self) -> bool:
        return self._listeners is not None and self._listeners.connected

    async def close(self) -> None:
        await self._client.close()

    async def _connect(self) -> None:
        try:
            await self._client.connect()
        except discord.PrivilegedIntentsRequired:
            log.warning("Discord: %s", NO_INTENT)
            # The client holds this very object, and reads it for each new session.
            self._intents.message_content = False
            await self._client.connect()


class Listeners:
    """Handlers for the gateway's events. discord.py finds each one by its name."""

    def __init__(
        self,
        client: discord.Client,
        chat: DiscordChat,
        translator: Translator,
        store: AsyncDatabase,
        receive: Receiver,
    ) -> None:
        self.connected = False
        self._client = client
        self._chat = chat
        self._translator = translator
        self._receive = receive
        self.catch_up = DiscordCatchUp(client, chat, translator, store, receive)
        self._catching_up: asyncio.Task[None] | None = None

    @contextmanager
    def attached(self) -> Iterator[None]:
        names = [name for name in dir(self) if name.startswith("on_")]
        for name in names:
            self._client.event(getattr(self, name))
        try:
            yield
        finally:
            self._end_session()
            # The library may still announce `ready` after it has been closed.
            for name in names:
                delattr(self._client, name)

    def _end_session(self) -> None:
        self.connected = False
        if self._catching_up:
            self._catching_up.cancel()

    async def on_connect(self) -> None:
        self._end_session()
        self.connected = True
        log.info("Connected to Discord.")

    async def on_resumed(self) -> None:
        self.connected = True

    async def on_disconnect(self) -> None:
        self.connected = False

    async def on_ready(self) -> None:
        self._catching_up = asyncio.create_task(self.catch_up.run(lambda: self.connected))
        with best_effort("offer the slash commands"):
            async with trying_to("register commands"):
                application_id = self._client.application_id or 0
                await self._client.http.bulk_upsert_global_commands(application_id, COMMANDS)
        await self._catching_up

    async def on_thread_create(self, thread: discord.Thread) -> None:
        self._translator.parents.pop(thread.id, None)

    async def on_message(self, message: discord.Message) -> None:
        await self._accept(self._translator.message(message))

    async def on_raw_message_delete(self, raw: discord.RawMessageDeleteEvent) -> None:
        address = self._translator.address(raw.channel_id, raw.guild_id)
        await self._accept(Deletion(address, str(raw.message_id)))

    async def on_raw_bulk_message_delete(self, raw: discord.RawBulkMessageDeleteEvent) -> None:
        address = self._translator.address(raw.channel_id, raw.guild_id)
        for message_id in raw.message_ids:
            await self._accept(Deletion(address, str(message_id)))

    async def on_raw_thread_delete(self, raw: discord.RawThreadDeleteEvent) -> None:
        thread = str(raw.thread_id)
        address = self._translator.address(raw.parent_id, raw.guild_id).in_thread(thread)
        await self._accept(Deletion(address, thread))

    async def on_raw_reaction_add(self, raw: discord.RawReactionActionEvent) -> None:
        self.catch_up.notice_reaction(str(raw.message_id))
        await self._accept(self._translator.reaction(raw))

    async def on_raw_reaction_remove(self, raw: discord.RawReactionActionEvent) -> None:
        await self.on_raw_reaction_add(raw)

    async def on_raw_reaction_clear(
        self, raw: discord.RawReactionClearEvent | discord.RawReactionClearEmojiEvent
    ) -> None:
        address = self._translator.address(raw.channel_id, raw.guild_id)
        if self._chat.settings.serves(address.server):
            await self.catch_up.recount(address, str(raw.message_id))

    async def on_raw_reaction_clear_emoji(self, raw: discord.RawReactionClearEmojiEvent) -> None:
        await self.on_raw_reaction_clear(raw)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        event = self._translator.interaction(interaction)
        if event is None or not self._chat.settings.serves(event.address.server):
            return
        pressed = interaction.type is discord.InteractionType.component
        with best_effort("acknowledge an interaction"):
            if pressed and isinstance(event, ButtonPress) and event.action is Action.REPLY:
                async with trying_to("show the reply form"):
                    await interaction.response.send_modal(markup.reply_form(event.value))
                return
            self._chat.unacknowledged[event.token] = asyncio.Event()
            try:
                await self._receive(event)
                async with trying_to("acknowledge"):
                    await interaction.response.defer(
                        ephemeral=True, thinking=isinstance(event, Command)
                    )
            finally:
                self._chat.unacknowledged.pop(event.token).set()

    async def _accept(self, event: Event | None) -> None:
        if event and self._chat.settings.serves(event.address.server):
            await self._receive(event)
