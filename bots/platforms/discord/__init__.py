"""The Discord adapter."""

from contextlib import AbstractAsyncContextManager
from typing import ClassVar

from bots.chat import Connection
from bots.delivery.async_database import AsyncDatabase
from bots.delivery.live_settings import LivePlatformSettings
from bots.history import History
from bots.platforms.base import Platform
from bots.platforms.discord.settings import DiscordSettings


class Discord(Platform[DiscordSettings]):
    name = "discord"
    settings_class = DiscordSettings
    secret_variables: ClassVar = {"DISCORD_TOKEN": "Switches Discord on."}
    how_to_switch_on = "set DISCORD_TOKEN"
    is_public = True
    id_patterns: ClassVar = dict.fromkeys(("channel", "staff", "group"), "[0-9]{1,20}")
    where_ids_are: ClassVar = {
        "channel": "In Discord, right-click the channel and choose Copy Link.",
        "staff": "In Discord, with Developer Mode on, right-click a person or a role to copy it.",
        "group": "In Discord, with Developer Mode on, right-click the role to copy it.",
    }

    def connection(
        self, settings: LivePlatformSettings[DiscordSettings], store: AsyncDatabase
    ) -> Connection:
        from bots.platforms.discord.connection import DiscordConnection

        return DiscordConnection(settings, self.secrets[self.switch], store)

    def history(
        self, channel: str, settings: LivePlatformSettings[DiscordSettings], store: AsyncDatabase
    ) -> AbstractAsyncContextManager[History]:
        from bots.platforms.discord.history import DiscordHistory

        return DiscordHistory(settings, self.secrets[self.switch]).opened(channel)

    def check(self) -> str:
        from bots.platforms.discord.client import check_discord

        return check_discord(self.settings, self.secrets[self.switch])


PLATFORM = Discord
