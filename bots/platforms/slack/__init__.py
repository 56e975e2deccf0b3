"""The Slack adapter."""

from contextlib import AbstractAsyncContextManager
from typing import ClassVar

from bots.chat import Connection
from bots.delivery.async_database import AsyncDatabase
from bots.delivery.live_settings import LivePlatformSettings
from bots.history import History
from bots.platforms.base import Platform
from bots.platforms.slack.settings import SlackSettings
from db.common.errors import FootnoteError


class Slack(Platform[SlackSettings]):
    name = "slack"
    settings_class = SlackSettings
    secret_variables: ClassVar = {
        "SLACK_BOT_TOKEN": "Switches Slack on (xoxb-…).",
        "SLACK_APP_TOKEN": "For Socket Mode (xapp-…).",
        "SLACK_SIGNING_SECRET": "For Slack over HTTP.",
    }
    how_to_switch_on = "set SLACK_BOT_TOKEN and SLACK_APP_TOKEN"
    has_guests = True
    id_patterns: ClassVar = {
        "channel": "[CG][A-Z0-9]{2,20}",
        "staff": "[UW][A-Z0-9]{2,20}",
        "group": "S[A-Z0-9]{2,20}",
    }
    where_ids_are: ClassVar = {
        "channel": "In Slack, right-click the channel and choose Copy link.",
        "staff": "In Slack, open their profile and choose Copy member ID.",
        "group": "In Slack, open the user group and choose Copy group ID.",
    }

    def validate(self) -> None:
        if self.secrets and not self.is_on:
            raise FootnoteError("Slack also needs SLACK_BOT_TOKEN, which begins xoxb-.")

    def connection(
        self, settings: LivePlatformSettings[SlackSettings], store: AsyncDatabase
    ) -> Connection:
        from bots.platforms.slack.connection import SlackConnection, SlackSecrets

        return SlackConnection(settings, SlackSecrets(*self._tokens), store)

    def history(
        self, channel: str, settings: LivePlatformSettings[SlackSettings], store: AsyncDatabase
    ) -> AbstractAsyncContextManager[History]:
        from bots.platforms.slack.history import SlackHistory

        return SlackHistory(settings, self.secrets[self.switch], store).opened(channel)

    def check(self) -> str:
        from bots.platforms.slack.login import check_slack

        return check_slack(self.settings, *self._tokens)

    @property
    def _tokens(self) -> tuple[str, str | None, str | None]:
        find = self.secrets.get
        return self.secrets[self.switch], find("SLACK_APP_TOKEN"), find("SLACK_SIGNING_SECRET")


PLATFORM = Slack
