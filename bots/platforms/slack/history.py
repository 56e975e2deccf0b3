"""Lists a Slack channel's past threads."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from functools import partial
from typing import Any, Self

from slack_sdk.http_retry import HttpRequest

from bots.chat import Profile, RefusedError
from bots.delivery.async_database import AsyncDatabase
from bots.delivery.live_settings import LivePlatformSettings
from bots.events import Address, Person
from bots.history import PastChannel, PastThread, ThreadReplies, with_retries
from bots.platforms.slack.api import (
    Json,
    Method,
    Pacer,
    RateLimitWait,
    SlackRefusedError,
    call,
    each,
    is_private,
    web_client,
)
from bots.platforms.slack.chat import SlackChat
from bots.platforms.slack.freshness import Freshness
from bots.platforms.slack.login import app_identity
from bots.platforms.slack.manifest import scopes_fault
from bots.platforms.slack.settings import SlackSettings
from bots.platforms.slack.translate import SLACK, message_of
from bots.platforms.slack.workspace import Workspace

# Half of what Slack allows for history and threads, and for profiles.
CALLS_A_MINUTE = 25
PROFILES_A_MINUTE = 50
PAGE = 200
RATE_LIMITED = (
    "Slack is limiting calls to %s, so the replay waits. An app that is distributed outside the "
    "Slack Marketplace gets one call a minute, and each thread takes one."
)
THREADS_REFUSED = (
    "Slack does not let this token read the channel's threads ({}). "
    "Check that SLACK_BOT_TOKEN is the bot token of an app made from Footnote's manifest."
)

log = logging.getLogger(__name__)


class AnnouncedWait(RateLimitWait):
    """Says once why a replay has become so slow."""

    def __init__(self) -> None:
        super().__init__(None)
        self._announced = False

    async def prepare_for_next_attempt_async(self, *, request: HttpRequest, **outcome: Any) -> None:
        method = request.url.rpartition("/")[2]
        if method in ("conversations.history", "conversations.replies") and not self._announced:
            self._announced = True
            log.warning(RATE_LIMITED, method)
        await super().prepare_for_next_attempt_async(request=request, **outcome)


class SlackHistory:
    """The `History` interface for Slack."""

    channel: PastChannel

    def __init__(
        self, settings: LivePlatformSettings[SlackSettings], token: str, store: AsyncDatabase
    ) -> None:
        self._web = web_client(token, settings.latest.api_url)
        self._web.retry_handlers = [AnnouncedWait()]
        self._workspace = Workspace(self._web, Freshness(store, settings))
        self._pacer = Pacer(CALLS_A_MINUTE)
        self._profile_pacer = Pacer(PROFILES_A_MINUTE)
        self.chat = SlackChat(settings, self._web, self._workspace)

    @asynccontextmanager
    async def opened(self, channel: str) -> AsyncIterator[Self]:
        """`channel` is an id or a name."""
        me = self._workspace.me = await app_identity(self._web)
        try:
            self.channel = await self._describe(await self._id_of(channel))
            yield self
        except SlackRefusedError as error:
            if error.code == "missing_scope" and (fault := scopes_fault(me.scopes)):
                raise RefusedError(fault) from error
            raise

    async def threads(self, since: datetime) -> AsyncIterator[PastThread]:
        listing = self._messages(self._web.conversations_history, oldest=f"{since.timestamp():.6f}")
        async for found in listing:
            first = message_of(found, self.channel.address, self._workspace.me)
            # A reply that was also sent to the channel is read with its thread.
            if first and not first.address.thread:
                count = found.get("reply_count")
                version = f"{count}:{found.get('latest_reply')}" if count else ""
                yield PastThread(first, self.chat.link(first.address, first.id), version)

    async def replies(self, thread: PastThread) -> ThreadReplies:
        me, ts = self._workspace.me, thread.first.id
        listing = self._messages(self._web.conversations_replies, ts=ts)
        try:
            # Every page begins with the thread's first message.
            found = [reply async for reply in listing if reply["ts"] != ts]
        except SlackRefusedError as error:
            if error.code == "thread_not_found":
                return ThreadReplies()
            if error.code in ("missing_scope", "not_allowed_token_type"):
                raise RefusedError(THREADS_REFUSED.format(error.code)) from error
            raise
        said = (message_of(reply, self.channel.address, me) for reply in found)
        return ThreadReplies(
            tuple(sorted(filter(None, said), key=lambda message: message.at)),
            bot_replied=any(reply.get("user") == me.user_id for reply in found),
        )

    async def profile(self, person: Person) -> Profile:
        await self._profile_pacer.wait_for_turn(self._web.users_info)
        try:
            return await with_retries(partial(self.chat.profile, person))
        except SlackRefusedError as error:
            if error.code in ("user_not_found", "user_not_visible"):
                return Profile("")
            raise

    async def _id_of(self, typed: str) -> str:
        """Names are in lower case, and ids in capitals."""
        if typed.isupper() and typed.isalnum():
            return typed
        name = typed.removeprefix("#").lower()
        types = "public_channel,private_channel"
        async for joined in each(self._web.users_conversations, "channels", types=types):
            if name in (joined.get("name"), joined["id"].lower()):
                return str(joined["id"])
        raise RefusedError(f"The app is in no channel named #{name}. Invite it to the channel.")

    async def _describe(self, channel: str) -> PastChannel:
        described = await call(self._web.conversations_info, needs="channel", channel=channel)
        found = described["channel"]
        if found.get("is_im") or found.get("is_mpim"):
            raise RefusedError("Direct messages cannot be replayed. Name a channel.")
        address = Address(SLACK, channel, shared=bool(found.get("is_ext_shared")))
        return PastChannel(address, found.get("name") or channel, is_private(found))

    async def _messages(self, method: Method, **span: str) -> AsyncIterator[Json]:
        read = partial(call, method, needs="messages", channel=self.channel.address.channel)
        cursor = None
        while True:
            await self._pacer.wait_for_turn(method)
            page = await with_retries(partial(read, cursor=cursor, limit=PAGE, **span))
            for message in page["messages"]:
                yield message
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return
