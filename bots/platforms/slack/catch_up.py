"""Reads the messages missed while offline. Slack resends an event for only five minutes."""

import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from slack_sdk.web.async_client import AsyncWebClient

from bots.chat import Receiver, RefusedError
from bots.delivery.async_database import AsyncDatabase
from bots.delivery.catch_up import Read, not_handled_by_staff
from bots.delivery.live_settings import LivePlatformSettings
from bots.events import Address
from bots.platforms.slack import translate
from bots.platforms.slack.api import Json, Method, Pacer, pages
from bots.platforms.slack.settings import SlackSettings
from bots.platforms.slack.translate import SLACK
from bots.platforms.slack.workspace import AppIdentity
from db.delivery import inbox, posts

# Slack allows 50 for each of these methods, and answering needs some.
CALLS_A_MINUTE = 40
# Only a thread's first message shows that it has new replies, so older messages are read too.
THREAD_LIFE = timedelta(days=7)

log = logging.getLogger(__name__)


@dataclass
class SlackCatchUp:
    """Finds missed messages in the app's channels, direct messages and their threads."""

    web: AsyncWebClient
    settings: LivePlatformSettings[SlackSettings]
    me: AppIdentity
    store: AsyncDatabase
    receive: Receiver
    _pacer: Pacer = field(default_factory=lambda: Pacer(CALLS_A_MINUTE))

    async def plan(self, since: datetime) -> list[Read]:
        own_threads = defaultdict(set)
        for answer in await self.store.read(posts.answers_since, SLACK, since - THREAD_LIFE):
            if answer.thread:
                own_threads[answer.channel].add(answer.thread)
        places, settings = await self._places(), await self.settings.refresh()
        return [
            partial(self._read_channel, place, since.timestamp(), own_threads[place.channel])
            for place in places
            if settings.channel(place.channel).mode != "off"
        ]

    async def _places(self) -> list[Address]:
        """The conversations to read. There can be thousands of direct ones, so inactive go last."""
        places = await self._joined("public_channel,private_channel,mpim")
        recent = await self.store.read(inbox.direct_channels, SLACK)
        places += [Address(SLACK, channel, direct=True) for channel in recent]
        try:
            places += [each for each in await self._joined("im") if each.channel not in recent]
        except RefusedError as error:
            log.warning("Catching up on recently active direct messages only: %s", error)
        return places

    async def _joined(self, types: str) -> list[Address]:
        listing = self._paced(
            self.web.users_conversations, "channels", types=types, exclude_archived="true"
        )
        return [
            Address(SLACK, each["id"], direct=types == "im", shared=bool(each.get("is_ext_shared")))
            async for page in listing
            for each in page
        ]

    async def _read_channel(
        self, place: Address, since: float, own_threads: set[str]
    ) -> list[Read]:
        found: list[Json] = []
        old_threads: set[str] = set()
        listing = self._paced(self.web.conversations_history, "messages", channel=place.channel)
        async for page in listing:
            found += page
            if found and (reached := float(found[-1]["ts"])) < since - THREAD_LIFE.total_seconds():
                old_threads = {thread for thread in own_threads if float(thread) < reached}
                break
        # The rest, a reply that was also sent to the channel among them, is read with its thread.
        await self._receive_missed(
            place, since, [each for each in found if not _is_in_thread(each)]
        )
        read = partial(self._read_thread, place, since)
        return [
            *(
                partial(read, each["ts"], each)
                for each in found
                if self._has_new_replies(each, since)
            ),
            *(partial(read, thread, None) for thread in sorted(old_threads)),
        ]

    async def _read_thread(
        self, place: Address, since: float, thread: str, first: Json | None
    ) -> None:
        found = [first] if first and not self._own_ids & set(first.get("reply_users", ())) else []
        span = {"channel": place.channel, "ts": thread, "oldest": f"{since:.6f}"}
        try:
            async for page in self._paced(self.web.conversations_replies, "messages", **span):
                found += [reply for reply in page if reply["ts"] != thread]
        except RefusedError as error:
            log.warning("Could not catch up on a thread in %s: %s", place.channel, error)
        await self._receive_missed(place, since, found)

    def _has_new_replies(self, first: Json, since: float) -> bool:
        """Whether anybody but the bot may have written in this message's thread since then."""
        repliers = set(first.get("reply_users", ()))
        only_own = bool(repliers) and repliers <= self._own_ids
        return float(first.get("latest_reply", 0)) > since and not only_own

    @property
    def _own_ids(self) -> set[str]:
        return {self.me.user_id, self.me.bot_id}

    async def _receive_missed(self, place: Address, since: float, found: Iterable[Json]) -> None:
        settings = await self.settings.refresh()
        said = (translate.message_of(each, place, self.me, settings) for each in found)
        missed = sorted((each for each in said if each and each.at > since), key=lambda m: m.at)
        for message in not_handled_by_staff(missed, settings):
            await self.receive(message)

    async def _paced(
        self, method: Method, items: str, **arguments: Any
    ) -> AsyncIterator[list[Json]]:
        await self._pacer.wait_for_turn(method)
        async for page, has_more in pages(method, items, **arguments):
            yield page
            if has_more:
                await self._pacer.wait_for_turn(method)


def _is_in_thread(message: Json) -> bool:
    return bool(message.get("reply_count")) or message.get("subtype") == "thread_broadcast"
