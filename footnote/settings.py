"""All settings. The environment overrides .env, which overrides footnote.toml."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from dotenv import load_dotenv
from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    Field,
    SecretStr,
    ValidationError,
    create_model,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from bots.platforms import PLATFORM_NAMES, platform_classes
from bots.platforms.base import Platform
from bots.settings import ChatSettings, LimitSettings, PlatformSettings
from db.common.errors import FootnoteError
from db.settings import DatabaseSettings, PrivacySettings
from footnote.analytics.settings import AnalyticsSettings
from footnote.monitoring.settings import MonitoringSettings
from footnote.web.settings import WebSettings
from knowledge.records.settings import RecordSettings
from knowledge.settings import KnowledgeSettings, SummarySettings, SyncSettings, WeaviateSettings
from knowledge.sources.connectors import connector_classes
from knowledge.sources.connectors.settings import ConnectorSettings
from pipelines.actions.settings import ToolSettings
from pipelines.classifier.settings import BUILT_IN_TOPICS, ConfidentialSettings
from pipelines.settings import (
    AnswerSettings,
    ModelSettings,
    SearchSettings,
    VerifySettings,
    VoiceSettings,
)
from pipelines.tickets.settings import TicketSettings

CONFIG_FILE = "footnote.toml"


@dataclass(frozen=True)
class Fault:
    """A table that contradicts another."""

    table: str
    cause: str
    """For the operator, in the terms of footnote.toml."""
    message: str
    """For an admin in the dashboard."""


def _registered_fields() -> dict[str, Any]:
    """Each platform's table, and a field such as `slack_bot_token` for each variable."""
    fields: dict[str, Any] = {}
    for platform in platform_classes():
        fields[platform.name] = platform.settings_class, platform.settings_class()
        fields |= _variable_fields(platform.secret_variables)
    for connector in connector_classes().values():
        fields |= _variable_fields(connector.variables)
    return fields


def _variable_fields(descriptions: Mapping[str, str]) -> dict[str, Any]:
    return {
        name.lower(): (SecretStr | None, Field(default=None, alias=name, description=description))
        for name, description in descriptions.items()
    }


if TYPE_CHECKING:

    class _Registered(BaseSettings): ...
else:
    _Registered = create_model("_Registered", __base__=BaseSettings, **_registered_fields())


class Settings(_Registered):
    """The top-level variables, and one field for each table of footnote.toml."""

    model_config = SettingsConfigDict(
        env_prefix="FOOTNOTE_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        frozen=True,
        use_attribute_docstrings=True,
    )

    home: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=lambda: user_data_path("footnote")
    )
    """The folder for the database and the index. The default is the user's data folder."""
    gemini_api_key: SecretStr | None = Field(default=None, alias="GEMINI_API_KEY")
    """A Gemini API key. With it, Gemini writes the answers."""

    database: DatabaseSettings = DatabaseSettings()
    knowledge: KnowledgeSettings = KnowledgeSettings()
    sync: SyncSettings = SyncSettings()
    connectors: ConnectorSettings = ConnectorSettings()
    summaries: SummarySettings = SummarySettings()
    weaviate: WeaviateSettings = WeaviateSettings()
    search: SearchSettings = SearchSettings()
    model: ModelSettings = ModelSettings()
    answers: AnswerSettings = AnswerSettings()
    verify: VerifySettings = VerifySettings()
    voice: VoiceSettings = VoiceSettings()
    tools: ToolSettings = ToolSettings()
    records: RecordSettings = RecordSettings()
    tickets: TicketSettings = TicketSettings()
    confidential: ConfidentialSettings = ConfidentialSettings()
    chat: ChatSettings = ChatSettings()
    limits: LimitSettings = LimitSettings()
    web: WebSettings = WebSettings()
    monitoring: MonitoringSettings = MonitoringSettings()
    analytics: AnalyticsSettings = AnalyticsSettings()
    privacy: PrivacySettings = PrivacySettings()

    def platform(self, name: str) -> PlatformSettings:
        table: PlatformSettings = getattr(self, name)
        return table

    def platforms(self) -> list[Platform[Any]]:
        """Every registered platform, whether or not it is switched on."""
        return [
            platform(self.platform(platform.name), self.secrets(platform.secret_variables))
            for platform in platform_classes()
        ]

    def secrets(self, variables: Iterable[str]) -> dict[str, str]:
        """Those of a platform's or a connector's variables that are set."""
        found = {variable: getattr(self, variable.lower()) for variable in variables}
        return {
            variable: each.get_secret_value().strip() for variable, each in found.items() if each
        }

    def staff_on(self, platform: str) -> frozenset[str]:
        """Everybody whom a platform's table or one of its queues names as staff."""
        queues = (each for each in self.tickets.queues.values() if each.platform == platform)
        return self.platform(platform).staff.union(*(each.staff for each in queues))

    @property
    def has_staff_channel(self) -> bool:
        return any(self.platform(name).staff_channel for name in PLATFORM_NAMES)

    def queue_faults(self) -> Iterator[Fault]:
        """Where a queue does not fit the other tables."""
        queues = self.tickets.queues
        topics = {*BUILT_IN_TOPICS, *self.confidential.own_topics}
        channels = [self.platform(name).staff_channel for name in PLATFORM_NAMES]
        channels += [queue.staff_channel for queue in queues.values()]
        for name, queue in queues.items():
            table = f"tickets.queues.{name}"
            if queue.platform not in PLATFORM_NAMES:
                cause = f"platform must be one of {', '.join(PLATFORM_NAMES)}"
                yield Fault(table, cause, "Choose the platform where the queue's staff work.")
            for topic in sorted(set(queue.confidential_topics) - topics):
                cause = f"{topic} is not one of the topics {', '.join(sorted(topics))}"
                yield Fault(table, cause, f"There is no confidential topic named “{topic}”.")
            if queue.confidential and channels.count(queue.staff_channel) > 1:
                yield Fault(
                    table,
                    "a confidential queue needs a staff_channel of its own",
                    f"The confidential queue “{name}” needs a channel of its own, which is "
                    "neither a staff channel nor another queue's.",
                )

    def shadow_faults(self) -> Iterator[Fault]:
        """The channels whose drafts have nowhere to go."""
        names = " or ".join(f"{name}.staff_channel" for name in PLATFORM_NAMES)
        for name in () if self.has_staff_channel else PLATFORM_NAMES:
            for channel, settings in self.platform(name).channels.items():
                if settings.mode == "shadow":
                    yield Fault(
                        f"{name}.channels.{channel}",
                        f"Shadow mode needs {names}",
                        "A channel in shadow mode needs a staff channel to send its drafts to.",
                    )

    @model_validator(mode="after")
    def _queues_fit_the_other_tables(self) -> Self:
        if fault := next(self.queue_faults(), None):
            raise FootnoteError(f"Bad setting {fault.table}: {fault.cause}.")
        return self

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The constructor's arguments are the config file's tables.
        return env_settings, init_settings


def load_settings(config: Path | None = None) -> Settings:
    try:
        # Into the environment, where the SDKs look for their own variables.
        load_dotenv(".env", encoding="utf-8-sig")
        return Settings(**_tables(config))
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        cause = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise FootnoteError(f"Bad setting {name}: {cause}.") from error
    except SettingsError as error:
        raise FootnoteError(f"Bad setting: {error}. Write lists and tables as JSON.") from error
    except UnicodeDecodeError as error:
        raise FootnoteError("Cannot read .env. Save it as UTF-8.") from error


def _tables(config: Path | None) -> dict[str, Any]:
    named = config or os.environ.get("FOOTNOTE_CONFIG")
    file = Path(named or CONFIG_FILE)
    if not named and not file.exists():
        return {}
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise FootnoteError(f"Cannot read {file}: {error}") from error
