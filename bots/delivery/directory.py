"""Learns the names of a platform's channels and staff, so that the dashboard can show them."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Collection, Mapping
from datetime import timedelta

from sqlalchemy.orm import Session

from bots.chat import Chat, ChatError, RefusedError
from bots.delivery.async_database import AsyncDatabase
from bots.events import Address, Event, ReadersChange
from db import channels
from db.engine.base import now
from db.privacy import erasure_guard

# Each round checks one channel's readers, which leaves most of a rate limit to the answers.
ROUND_SECONDS = 5.0
LISTING_SECONDS = 600
RETRY_SECONDS = 60
READERS_LIFE = timedelta(hours=1)

log = logging.getLogger(__name__)


class Directory:
    """Keeps the stored names of one platform up to date."""

    def __init__(
        self, chat: Chat, store: AsyncDatabase, staff_in: Callable[[Session], Collection[str]]
    ) -> None:
        """`staff_in` gives the ids of all staff, groups and roles that the settings name."""
        self._chat = chat
        self._store = store
        self._staff_in = staff_in
        self._seen: set[str] = set()
        self._changed_readers: set[str] = set()
        self._listed_at = -math.inf
        self._names: dict[str, str | None] = {}
        self._stored_names: dict[str, str] | None = None
        self._named_at = -math.inf

    def notice(self, event: Event) -> None:
        """An event can show that the bot is in a new channel, or that somebody has joined one."""
        channel = event.address.channel
        if not channel or event.address.direct:
            return
        if isinstance(event, ReadersChange):
            self._changed_readers.add(channel)
        if channel not in self._seen:
            self._seen.add(channel)
            self._listed_at = -math.inf

    async def run(self) -> None:
        """Runs until it is cancelled. It first waits, since catching up needs the platform more."""
        while True:
            await asyncio.sleep(ROUND_SECONDS)
            steps = self._list_channels, self._name_staff, self._check_readers
            if not all([await self._attempt(step) for step in steps]):
                await asyncio.sleep(RETRY_SECONDS)

    async def _attempt(self, step: Callable[[], Awaitable[None]]) -> bool:
        try:
            await step()
        except Exception as error:
            cause = error if isinstance(error, ChatError) else type(error).__name__
            log.warning("Could not learn the names on %s: %s", self._chat.name.title(), cause)
            return False
        return True

    async def _list_channels(self) -> None:
        if time.monotonic() - self._listed_at > LISTING_SECONDS:
            seen, joined = set(self._seen), await self._chat.joined_channels()
            await self._store.write(channels.note_joined, self._chat.name, joined)
            listed = {each.id for each in joined}
            if self._seen <= seen | listed:
                self._listed_at = time.monotonic()
            self._seen |= listed

    async def _name_staff(self) -> None:
        if time.monotonic() - self._named_at > LISTING_SECONDS:
            self._names, self._stored_names, self._named_at = {}, None, time.monotonic()
        staff = await self._store.read(self._staff_in)
        for each in staff:
            if each not in self._names:
                self._names[each] = await self._chat.name_of(each)
        names = {each: name for each in staff if (name := self._names[each])}
        if names != self._stored_names:
            await self._store.write(self._store_names, names)
            self._stored_names = names

    def _store_names(self, session: Session, names: Mapping[str, str]) -> None:
        kept = {
            user: name
            for user, name in names.items()
            if not erasure_guard.forgotten_at(session, [user])
        }
        channels.replace_staff_names(session, self._chat.name, kept)

    async def _check_readers(self) -> None:
        if not self._chat.has_guests:
            return
        platform, store = self._chat.name, self._store
        while self._changed_readers:
            await store.write(channels.outdate_readers, platform, self._changed_readers.pop())
        if channel := await store.read(channels.next_to_check, platform, now() - READERS_LIFE):
            try:
                outsiders = await self._chat.outsiders_can_read(Address(platform, channel), None)
            except RefusedError:
                outsiders = None
            await store.write(channels.note_readers, platform, channel, outsiders)
