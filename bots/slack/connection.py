"""Listening to Slack, over Socket Mode or HTTP."""

import asyncio
import logging
import re
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from bots.chat import Receiver, RefusedError, UnavailableError, optional
from bots.events import Action
from bots.settings import SlackSettings
from bots.slack import markup, translate
from bots.slack.api import Json, call, web_client
from bots.slack.chat import SlackChat
from bots.slack.workspace import Workspace
from db.errors import FootnoteError

ANYTHING = re.compile("")
READERS_CHANGED = ("member_joined_channel", "channel_shared", "user_change")
CONNECT_SECONDS = 20
WATCH_SECONDS = 1

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class SlackSecrets:
    bot_token: str
    app_token: str | None = None
    signing_secret: str | None = None


class Socket(AsyncSocketModeHandler):
    async def handle(self, client: SocketModeClient, req: SocketModeRequest) -> None:  # type: ignore[override]
        # An acknowledgement that meets a closed socket is no fault: Slack sends the event again.
        with suppress(ConnectionError):
            await super().handle(client, req)


class SlackConnection:
    def __init__(self, settings: SlackSettings, secrets: SlackSecrets) -> None:
        self._secrets = secrets
        self._web = web_client(secrets.bot_token, settings.api_url)
        self.workspace = Workspace(self._web)
        self.chat = SlackChat(settings, self._web, self.workspace)
        self._app: AsyncApp | None = None
        self._socket: Socket | None = None

    async def login(self) -> None:
        if not (self._secrets.app_token or self._secrets.signing_secret):
            raise FootnoteError(
                "Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for Slack over HTTP."
            )
        try:
            await self.workspace.login()
        except RefusedError as error:
            raise FootnoteError(f"{error} Check SLACK_BOT_TOKEN, which begins xoxb-.") from error
        if self._secrets.app_token:
            await self._socket_address()

    async def listen(self, receive: Receiver) -> None:
        self._app = self._bolt_app(receive)
        if not self._secrets.app_token:
            await asyncio.Event().wait()
        while True:
            await self._hold_socket(self._app)
            log.warning("The socket to Slack closed. Reconnecting.")

    async def is_connected(self) -> bool:
        if self._secrets.app_token:
            return self._socket is not None and await self._socket.client.is_connected()
        return self._app is not None

    async def close(self) -> None:
        self._app = None

    async def on_request(self, request: web.Request) -> web.Response:
        """Slack over HTTP. Bolt checks the signature, which proves nothing without a secret."""
        if not self._secrets.signing_secret:
            raise web.HTTPNotFound
        if self._app is None:
            raise web.HTTPServiceUnavailable
        try:
            parsed = await to_bolt_request(request)
        except (ValueError, TypeError, AttributeError):
            raise web.HTTPBadRequest from None
        return await to_aiohttp_response(await self._app.async_dispatch(parsed))

    async def _socket_address(self) -> str:
        try:
            token = (self._secrets.app_token or "").strip()
            opened = await call(self._web.apps_connections_open, needs="url", app_token=token)
        except RefusedError as error:
            raise FootnoteError(
                f"{error} Check SLACK_APP_TOKEN, which begins xapp- and needs connections:write."
            ) from error
        return str(opened["url"])

    async def _hold_socket(self, app: AsyncApp) -> None:
        """The SDK reconnects by itself, but can keep dialling an address that has expired."""
        address = await self._socket_address()
        socket = self._socket = Socket(app, self._secrets.app_token)
        socket.client.wss_uri = address
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                await socket.connect_async()  # type: ignore[no-untyped-call]
            log.info("Connected to Slack.")
            missed = 0
            while missed < 2:
                await asyncio.sleep(WATCH_SECONDS)
                missed = 0 if await socket.client.is_connected() else missed + 1
        except TimeoutError:
            raise UnavailableError("Slack's socket does not open.") from None
        finally:
            self._socket = None
            await socket.close_async()  # type: ignore[no-untyped-call]

    def _bolt_app(self, receive: Receiver) -> AsyncApp:
        me = self.workspace.me

        async def authorize() -> AuthorizeResult:
            return AuthorizeResult(
                enterprise_id=me.enterprise_id,
                team_id=me.team_id,
                bot_user_id=me.user_id,
                bot_id=me.bot_id,
                bot_token=self._web.token,
            )

        async def on_event(body: Json) -> None:
            if body["event"]["type"] in READERS_CHANGED:
                user = body["event"].get("user", "")
                self.workspace.forget(user["id"] if isinstance(user, dict) else user)
            elif event := translate.event_of(body, me):
                await receive(event)

        async def on_command(body: Json, ack: AsyncAck) -> None:
            await receive(translate.command_of(body, me))
            await ack("One moment…")

        async def on_press(body: Json, ack: AsyncAck) -> None:
            press = translate.press_of(body)
            if press and press.action is Action.REPLY and body["type"] != "view_submission":
                form = markup.reply_form(press.value, press.address.channel)
                with optional("open the reply form"):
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
            authorize=authorize,
            signing_secret=self._secrets.signing_secret or "",
            # So the acknowledgement waits until the event is stored.
            process_before_response=True,
        )
        app.event(ANYTHING)(on_event)
        app.command(ANYTHING)(on_command)
        app.action(ANYTHING)(on_press)
        app.view(Action.REPLY.value)(on_press)
        return app
