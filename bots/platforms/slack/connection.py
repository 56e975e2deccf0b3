"""Receives events from Slack, over Socket Mode or HTTP."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult

from bots.chat import Receiver, best_effort
from bots.delivery.async_database import AsyncDatabase
from bots.delivery.catch_up import Downtime
from bots.delivery.live_settings import LivePlatformSettings
from bots.events import Action, ReadersChange
from bots.platforms.slack import markup, translate
from bots.platforms.slack.api import Json, call, web_client
from bots.platforms.slack.catch_up import SlackCatchUp
from bots.platforms.slack.chat import SlackChat
from bots.platforms.slack.freshness import Freshness
from bots.platforms.slack.login import identify, socket_address
from bots.platforms.slack.manifest import scopes_fault
from bots.platforms.slack.settings import SlackSettings
from bots.platforms.slack.socket_mode import Socket
from bots.platforms.slack.workspace import AppIdentity, Workspace

ANYTHING = re.compile("")

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class SlackSecrets:
    bot_token: str
    app_token: str | None = None
    signing_secret: str | None = None


class SlackConnection:
    """The `Connection` interface for Slack."""

    def __init__(
        self,
        settings: LivePlatformSettings[SlackSettings],
        secrets: SlackSecrets,
        store: AsyncDatabase,
    ) -> None:
        self._secrets = secrets
        self._store = store
        self._freshness = Freshness(store, settings)
        self._web = web_client(secrets.bot_token, settings.latest.api_url, self._freshness)
        self.workspace = Workspace(self._web, self._freshness)
        self.chat = SlackChat(settings, self._web, self.workspace)
        self._downtime = Downtime(self.chat, store)
        self._app: AsyncApp | None = None
        self._socket: Socket | None = None

    @property
    def routes(self) -> list[web.AbstractRouteDef]:
        return [web.post("/slack/events", self.on_request)]

    async def login(self) -> None:
        secrets = self._secrets
        self.workspace.me = await identify(self._web, secrets.app_token, secrets.signing_secret)
        if fault := scopes_fault(self.workspace.me.scopes):
            log.warning("%s", fault)

    async def listen(self, receive: Receiver) -> None:
        await self._downtime.begin()
        app = self._app = self._bolt_app(receive)
        catch_up = SlackCatchUp(
            self._web, self.chat.live_settings, self.workspace.me, self._store, receive
        )
        if not (app_token := self._secrets.app_token):
            return await self._run_session(catch_up, lambda: True, asyncio.Event().wait)
        while True:
            address = await socket_address(self._web, app_token)
            socket = self._socket = Socket(app, app_token)
            try:
                await socket.open(address)
                log.info("Connected to Slack.")
                await self._run_session(catch_up, socket.is_open, socket.wait_for_end)
            finally:
                await socket.close()  # type: ignore[no-untyped-call]
            log.info("The socket to Slack closed. Reconnecting.")

    async def is_connected(self) -> bool:
        if self._secrets.app_token:
            return self._socket is not None and self._socket.is_open()
        return self._app is not None

    async def close(self) -> None:
        self._app = None

    async def on_request(self, request: web.Request) -> web.Response:
        """Handles an event sent over HTTP. Off without a signing secret for Bolt to check."""
        if not self._secrets.signing_secret:
            raise web.HTTPNotFound
        if self._app is None:
            raise web.HTTPServiceUnavailable
        try:
            parsed = await to_bolt_request(request)
        except (ValueError, TypeError, AttributeError):
            raise web.HTTPBadRequest from None
        return await to_aiohttp_response(await self._app.async_dispatch(parsed))

    async def _run_session(
        self,
        catch_up: SlackCatchUp,
        is_listening: Callable[[], bool],
        wait_for_end: Callable[[], Awaitable[object]],
    ) -> None:
        """Catches up and keeps the user list cached, until the connection ends."""
        self._freshness.start_listening(is_listening)
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(self.workspace.keep_warm()),
                group.create_task(self._downtime.catch_up(catch_up.plan, is_listening)),
            ]
            await wait_for_end()
            for task in tasks:
                task.cancel()

    async def _on_event(self, body: Json, receive: Receiver) -> None:
        payload = body["event"]
        if payload["type"] == "user_change" and self.workspace.is_still_member(payload["user"]):
            return
        if payload["type"] == "app_home_opened" and payload.get("tab") == "messages":
            with best_effort("suggest prompts"):
                await self.chat.suggest_prompts(payload["channel"])
        elif event := translate.event_of(body, self.workspace.me, self.chat.settings):
            if isinstance(event, ReadersChange):
                # Storing it may have to wait.
                self._freshness.notice(event)
            await receive(event)

    def _bolt_app(self, receive: Receiver) -> AsyncApp:
        me = self.workspace.me

        async def on_event(body: Json) -> None:
            await self._on_event(body, receive)

        async def on_command(body: Json, ack: AsyncAck) -> None:
            await receive(translate.command_of(body, me))
            await ack("One moment…")

        async def on_menu(body: Json, ack: AsyncAck) -> None:
            await receive(translate.menu_command_of(body, me))
            await ack()

        async def on_press(body: Json, ack: AsyncAck) -> None:
            press = translate.press_of(body)
            if press and press.action is Action.REPLY and body["type"] != "view_submission":
                form = markup.reply_form(press.value, press.address.channel)
                with best_effort("open the reply form"):
                    await call(self._web.views_open, trigger_id=body["trigger_id"], view=form)
            elif press:
                await receive(press)
            await ack()

        # Bolt's warnings are advice to programmers, and some quote the message that caused them.
        bolt_log = logging.getLogger("slack_bolt")
        bolt_log.setLevel(logging.ERROR)
        app = AsyncApp(
            # Bolt resets the level of the logger that has the app's name.
            name=bolt_log.name,
            logger=bolt_log,
            client=self._web,
            authorize=_authorizer(me, self._web.token),
            signing_secret=self._secrets.signing_secret or "",
            # So the acknowledgement waits until the event is stored.
            process_before_response=True,
        )
        app.event(ANYTHING)(on_event)
        app.command(ANYTHING)(on_command)
        app.message_shortcut(ANYTHING)(on_menu)
        app.action(ANYTHING)(on_press)
        app.view(Action.REPLY.value)(on_press)
        return app


def _authorizer(me: AppIdentity, token: str | None) -> Callable[[], Awaitable[AuthorizeResult]]:
    async def authorize() -> AuthorizeResult:
        return AuthorizeResult(
            enterprise_id=me.enterprise_id,
            team_id=me.team_id,
            bot_user_id=me.user_id,
            bot_id=me.bot_id,
            bot_token=token,
        )

    return authorize
