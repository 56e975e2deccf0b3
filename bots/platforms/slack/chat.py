"""Sends and reads messages through Slack's Web API."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bots.chat import ChatError, PostPart, Profile, RefusedError, UnavailableError
from bots.delivery.download import DownloadError, FileHosts, Unread
from bots.delivery.live_settings import LivePlatformSettings
from bots.events import Address, Attachment, Message, Person
from bots.platforms.slack import markup, translate
from bots.platforms.slack.api import Json, SlackRefusedError, call, each, is_private
from bots.platforms.slack.content import attachment_of
from bots.platforms.slack.manifest import AGENT_SCOPE, FILES_SCOPE
from bots.platforms.slack.settings import SlackSettings
from bots.platforms.slack.streaming import Streams
from bots.platforms.slack.workspace import Workspace
from db.channels import KnownChannel
from knowledge.access import INTERNAL, PUBLIC
from pipelines.messages import AttachedFile

# The time limit for removing the working indicator, since the next question waits for that.
HIDING_SECONDS = 5
# Not white_check_mark: staff who clicked on that would save the question as a curated answer.
SOLVED_EMOJI = "ballot_box_with_check"
NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False}

log = logging.getLogger(__name__)


class SlackChat:
    """The `Chat` interface for Slack."""

    name = translate.SLACK
    dialect = markup.MRKDWN
    audiences = frozenset({PUBLIC, INTERNAL})
    how_to_identify = ""
    # chat.update allows 50 calls a minute in the whole workspace, and finished replies need some.
    draft_interval = 2.0
    can_archive = False
    file_links_expire = False
    has_guests = True

    def __init__(
        self,
        settings: LivePlatformSettings[SlackSettings],
        web: AsyncWebClient,
        workspace: Workspace,
    ) -> None:
        self.live_settings = settings
        self._web = web
        self._workspace = workspace
        self._streams = Streams(web)

    @property
    def settings(self) -> SlackSettings:
        return self.live_settings.latest

    @property
    def has_stop_button(self) -> bool:
        """Like streaming and suggested prompts, it comes with the agent pane."""
        return AGENT_SCOPE in (self._workspace.me.scopes or ())

    async def profile(self, person: Person) -> Profile:
        return await self._workspace.profile(person.id)

    async def joined_channels(self) -> list[KnownChannel]:
        kinds = {"types": "public_channel,private_channel", "exclude_archived": "true"}
        return [
            KnownChannel(
                platform=self.name, id=found["id"], name=found["name"], is_private=is_private(found)
            )
            async for found in each(self._web.users_conversations, "channels", **kinds)
        ]

    async def name_of(self, staff_id: str) -> str | None:
        # A user group's name would need another scope.
        if staff_id == self.settings.staff_group:
            return None
        try:
            return (await self._workspace.profile(staff_id)).name
        except RefusedError:
            return None

    async def welcomes(self, person: Person) -> bool:
        # Only people whom the workspace has let in can reach the app.
        return True

    async def outsiders_can_read(self, address: Address, sole_reader: Person | None) -> bool:
        if address.shared:
            return True
        if sole_reader:
            return await self._workspace.is_outsider(sole_reader.id)
        return await self._workspace.has_outsiders(address.channel)

    async def is_private(self, address: Address) -> bool:
        found = await call(self._web.conversations_info, needs="channel", channel=address.channel)
        return is_private(found["channel"])

    async def open_thread(self, address: Address, message_id: str, title: str) -> Address:
        return address.in_thread(address.thread or message_id)

    async def open_direct(self, user: str) -> Address:
        opened = await call(self._web.conversations_open, needs="channel", users=user)
        return Address(self.name, opened["channel"]["id"], direct=True)

    async def show_working(self, message: Message, address: Address) -> None:
        session = {"channel_id": address.channel, "thread_ts": address.thread}
        set_status = partial(call, self._web.agents_sessions_setStatus, **session)
        scopes = self._workspace.me.scopes
        # Only an app with the agent pane has a status.
        if scopes is None or AGENT_SCOPE in scopes:
            with suppress(RefusedError):
                await _show_until_cancelled(
                    partial(set_status, status="processing"), partial(set_status, status="active")
                )
        # Where there is no status, a reaction says as much.
        eyes = {"channel": address.channel, "timestamp": message.id, "name": "eyes"}
        await _show_until_cancelled(
            partial(self.react, address, message.id, ["eyes"]),
            partial(call, self._web.reactions_remove, **eyes),
        )

    async def send(self, address: Address, page: PostPart, nonce: str) -> str:
        if page.draft and address.thread and self.has_stop_button:
            team = self._workspace.me.team_id
            if streaming := await self._streams.start(address, page.draft, team):
                return streaming
        message = self._message(page) | _where(address) | NO_PREVIEWS
        try:
            posted = await call(self._web.chat_postMessage, needs="ts", **message)
        except SlackRefusedError as error:
            if error.code != "invalid_blocks":
                raise
            posted = await call(
                self._web.chat_postMessage, needs="ts", **message | {"blocks": None}
            )
        return str(posted["ts"])

    async def edit(self, address: Address, message_id: str, page: PostPart) -> None:
        if page.draft and await self._streams.extend(address.channel, message_id, page.draft):
            return
        # Unlike a new message, an edit has its text parsed unless told otherwise.
        message = self._message(page) | {"parse": "none"}
        update = partial(
            call, self._web.chat_update, channel=address.channel, ts=message_id, **message
        )
        await self._streams.after_stopping(address.channel, message_id, update)

    async def delete(self, address: Address, message_id: str) -> None:
        delete = partial(call, self._web.chat_delete, channel=address.channel, ts=message_id)
        await self._streams.after_stopping(address.channel, message_id, delete)

    async def send_ephemeral(self, address: Address, user: str, page: PostPart, token: str) -> None:
        # A response URL also works where the app is no member, but only five times.
        if not (token and await self._respond(token, address, page)):
            message = self._message(page) | _where(address)
            await call(self._web.chat_postEphemeral, user=user, **message)

    async def react(self, address: Address, message_id: str, spellings: Sequence[str]) -> None:
        name = next((name.strip(":") for name in spellings if name.isascii()), None)
        try:
            if name:
                await call(
                    self._web.reactions_add,
                    channel=address.channel,
                    timestamp=message_id,
                    name=name,
                )
        except SlackRefusedError as error:
            if error.code != "already_reacted":
                raise

    async def mark_solved(self, thread: Address, *, solved: bool) -> None:
        if solved:
            await self.react(thread, thread.thread, [SOLVED_EMOJI])
        else:
            with suppress(RefusedError):
                where = {"channel": thread.channel, "timestamp": thread.thread}
                await call(self._web.reactions_remove, name=SOLVED_EMOJI, **where)

    async def archive(self, thread: Address) -> None:
        """Slack's threads cannot be archived."""

    async def suggest_prompts(self, channel: str) -> None:
        if prompts := [
            {"title": each, "message": each} for each in self.settings.suggested_prompts
        ]:
            await call(
                self._web.assistant_threads_setSuggestedPrompts, channel_id=channel, prompts=prompts
            )

    async def own_messages(self, address: Address, since: datetime) -> list[str]:
        found = await self._history(address, oldest=f"{since.timestamp():.6f}")
        me = self._workspace.me
        own = [m for m in found if m.get("user") == me.user_id or m.get("bot_id") == me.bot_id]
        return [message["ts"] for message in own if message["ts"] != address.thread]

    async def read_message(self, address: Address, message_id: str) -> Message | None:
        # Asked for the thread of a reply, Slack gives that reply.
        for found in await self._history(address.in_thread(message_id)):
            if found["ts"] == message_id:
                return translate.message_of(found, address, self._workspace.me)
        return None

    async def messages_before(self, message: Message) -> list[Message]:
        oldest = None if message.address.thread else f"{max(message.at - 3600, 0):.6f}"
        found = await self._history(message.address, oldest=oldest, latest=message.id)
        me = self._workspace.me
        said = (translate.message_of(each, message.address, me, self.settings) for each in found)
        return [each for each in said if each][::-1]

    async def download(self, file: Attachment, most_bytes: int) -> AttachedFile:
        scopes = self._workspace.me.scopes
        if scopes is not None and FILES_SCOPE not in scopes:
            raise DownloadError(Unread.NO_SCOPE, f"the Slack app lacks {FILES_SCOPE}")
        # In a channel that is shared with another organisation, an event has only the file's id.
        if file.id and not file.url:
            found = await call(self._web.files_info, needs="file", file=file.id)
            file = attachment_of(found["file"])
        hosts = FileHosts(self.settings.file_hosts, self._web.token, self._web.proxy)
        return await hosts.download(file, most_bytes)

    def link(self, address: Address, message_id: str) -> str:
        home = self._workspace.me.url or "https://slack.com/"
        link = f"{home}archives/{address.channel}/p{message_id.replace('.', '')}"
        return link if address.thread in ("", message_id) else f"{link}?thread_ts={address.thread}"

    def _message(self, page: PostPart) -> Json:
        return markup.message_of(page, self.settings.staff_group)

    async def _history(self, address: Address, **span: str | None) -> list[Json]:
        """Oldest first."""
        method = (
            self._web.conversations_replies if address.thread else self._web.conversations_history
        )
        thread = {"ts": address.thread} if address.thread else {}
        listing = each(method, "messages", channel=address.channel, **thread, **span)
        return sorted([message async for message in listing], key=lambda m: float(m["ts"]))

    async def _respond(self, response_url: str, address: Address, page: PostPart) -> bool:
        body = self._message(page) | NO_PREVIEWS
        body |= {"response_type": "ephemeral", "replace_original": False}
        if address.thread:
            body["thread_ts"] = address.thread
        try:
            response = await AsyncWebhookClient(response_url, retry_handlers=[]).send_dict(body)
        except (aiohttp.ClientError, TimeoutError) as error:
            log.warning("Slack's response URL failed (%s).", type(error).__name__)
            return False
        return response.status_code == 200


async def _show_until_cancelled(
    show: Callable[[], Awaitable[object]], hide: Callable[[], Awaitable[object]]
) -> None:
    # Never cancelled: after a quick reply it could otherwise arrive after `hide`, and stay.
    showing = asyncio.ensure_future(show())
    try:
        with suppress(UnavailableError):  # It may have gone through.
            await asyncio.shield(showing)
        await asyncio.Event().wait()
    finally:
        with suppress(ChatError, TimeoutError):
            async with asyncio.timeout(HIDING_SECONDS):
                with suppress(UnavailableError):
                    await showing
                await hide()


def _where(address: Address) -> Json:
    return {"channel": address.channel, "thread_ts": address.thread or None}
