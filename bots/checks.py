"""What `footnote doctor` asks of each platform."""

import asyncio
from collections.abc import Coroutine

import discord

from bots.chat import ChatError
from bots.discord.connection import NO_INTENT, log_in, new_client
from bots.discord.errors import trying_to
from bots.settings import DiscordSettings, SlackSettings
from bots.slack.connection import SlackConnection, SlackSecrets
from db.errors import FootnoteError

PERMISSIONS = (
    "view_channel",
    "send_messages",
    "create_public_threads",
    "send_messages_in_threads",
    "read_message_history",
    "add_reactions",
    "embed_links",
)


def check_slack(
    settings: SlackSettings, bot_token: str, app_token: str | None, signing_secret: str | None
) -> str:
    async def check() -> str:
        slack = SlackConnection(settings, SlackSecrets(bot_token, app_token, signing_secret))
        await slack.login()
        if channel := settings.staff_channel:
            await slack.workspace.has_outsiders(channel)
        me = slack.workspace.me
        return f"{me.url or me.team_id}, over {'Socket Mode' if app_token else 'HTTP'}"

    return _run(check())


def check_discord(settings: DiscordSettings, token: str) -> str:
    async def check() -> str:
        async with new_client(settings) as client:
            await log_in(client, token)
            flags = client.application_flags
            if not (flags.gateway_message_content or flags.gateway_message_content_limited):
                raise FootnoteError(NO_INTENT)
            if settings.staff_channel:
                with trying_to("show the staff channel"):
                    await client.fetch_channel(int(settings.staff_channel))
            return f"{client.user}, invited with {invite_link(client.application_id or 0)}"

    return _run(check())


def invite_link(application_id: int) -> str:
    permissions = discord.Permissions(**dict.fromkeys(PERMISSIONS, True))
    return discord.utils.oauth_url(application_id, permissions=permissions)


def _run(check: Coroutine[None, None, str]) -> str:
    try:
        return asyncio.run(check)
    except ChatError as error:
        raise FootnoteError(str(error)) from error
