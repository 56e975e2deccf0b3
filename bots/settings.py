"""The `[chat]` and `[limits]` tables, and the settings that every platform's table has."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from bots.events import Person
from db.common.settings import SettingsGroup
from knowledge.access import Audience

PlatformId = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Origin = Annotated[str, StringConstraints(pattern=r"^https?://[^/\s]+/?$")]


class ChannelSettings(SettingsGroup):
    """How the bot behaves in one channel and its threads."""

    mode: Literal["mention", "auto", "shadow", "off"] | None = None
    """`mention` answers when mentioned. `auto` also answers any question that it is confident
    about. `shadow` posts nothing here and sends its drafts to the staff channel. `off` ignores the
    channel. The default is `auto` in a Discord forum and `mention` elsewhere."""

    audiences: frozenset[Audience] | None = None
    """The audiences whose documents replies here may use, instead of the platform's default."""

    even_with_outsiders: bool = False
    """Use `audiences` even if guests or another organisation can read this Slack channel."""

    sources: frozenset[str] | None = None
    """Answer only from these sources, given by id or location."""

    tone: str | None = None
    """Overrides `voice.tone` in this channel."""

    help_threads: bool | None = None
    """Whether askers can mark their threads as solved. The default is true in a Discord forum and
    in `auto` mode."""

    bots: frozenset[PlatformId] = frozenset()
    """The ids of the bots, workflows and webhooks whose new posts here are questions."""

    def listed_bot(self, *ids: object) -> str | None:
        """The first of a bot's ids that this channel lists."""
        listed = {each.upper() for each in self.bots}
        return next((str(each) for each in ids if each and str(each).upper() in listed), None)


class PlatformSettings(SettingsGroup):
    """The settings that every chat platform has."""

    channels: dict[PlatformId, ChannelSettings] = Field(default_factory=dict)
    """Settings for individual channels, one table for each channel id."""

    staff: frozenset[PlatformId] = frozenset()
    """The user ids of staff. On Discord, role ids work too."""

    staff_channel: PlatformId | None = None
    """The id of the channel that receives tickets, drafts and digests."""

    staff_group: PlatformId | None = None
    """The id of the Slack user group or Discord role to mention on new and overdue tickets."""

    catch_up_minutes: int = Field(default=120, ge=0, le=24 * 60)
    """After downtime, missed messages up to this old are answered. 0 turns catching up off."""

    @staticmethod
    def canonical_id(typed: str) -> str:
        """An id as the platform spells it."""
        return typed

    @field_validator("channels", "staff", "staff_channel", "staff_group")
    @classmethod
    def _with_canonical_ids(cls, value: object) -> object:
        match value:
            case str():
                return cls.canonical_id(value)
            case frozenset():
                return frozenset(map(cls.canonical_id, value))
            case dict():
                return {cls.canonical_id(key): each for key, each in value.items()}
        return value

    def is_staff(self, person: Person) -> bool:
        return not self.staff.isdisjoint([person.id, *person.roles])

    def channel(self, channel_id: str) -> ChannelSettings:
        return self.channels.get(channel_id) or ChannelSettings()


class ChatSettings(SettingsGroup):
    """Settings that apply to every chat platform."""

    workers: int = Field(default=16, ge=1, le=48)
    """How many chat conversations are answered at once. HTTP has as many workers again."""

    stream_seconds: float = Field(default=1, gt=0)
    """The pause between updates of a reply that is still being written."""

    shutdown_seconds: float = Field(default=7, ge=0)
    """How long work in progress may continue after SIGTERM before it returns to the queue."""

    quiet_days: float = Field(default=0, ge=0, le=365)
    """After this many quiet days, the bot asks once whether a help thread is solved. After as many
    more, it archives the thread. 0 turns both off."""

    up_emoji: tuple[str, ...] = ("👍", "+1", "thumbsup")
    """Reactions that count as helpful: characters for Discord, names for Slack and for custom
    emoji. The first that suits the platform is put under each answer."""

    down_emoji: tuple[str, ...] = ("👎", "-1", "thumbsdown")
    """Reactions that count as unhelpful."""

    ticket_emoji: tuple[str, ...] = ("🎫", "ticket")
    """Reactions that open a ticket."""

    retract_emoji: tuple[str, ...] = ("🚫", "no_entry_sign")
    """Reactions with which staff withdraw an answer."""

    learn_emoji: tuple[str, ...] = ("✅", "white_check_mark")
    """Reactions with which staff save a person's message as a curated answer."""


class LimitSettings(SettingsGroup):
    """Usage limits for Slack, Discord, the API, MCP and the Try it page. 0 means no limit."""

    questions_per_person: int = Field(default=60, ge=0)
    """Questions that one person may ask in a window."""

    questions_per_channel: int = Field(default=600, ge=0)
    """Questions that one channel or API token may ask in a window."""

    window_minutes: int = Field(default=60, ge=1)
    """The length of that window."""

    message_characters: int = Field(default=100_000, ge=0)
    """The maximum length of a question in Slack and Discord, with what it forwards."""

    attachments_per_question: int = Field(default=5, ge=0)
    """How many of a message's files are downloaded in Slack and Discord."""

    attachment_megabytes: int = Field(default=10, ge=0)
    """The size of the largest file that is downloaded in Slack and Discord."""

    queue_depth: int = Field(default=1000, ge=0)
    """How many messages may be queued before new questions are refused."""

    daily_model_calls: int = Field(default=0, ge=0)
    """Model calls allowed in a day (UTC). After that, answers are quoted from the documents."""
