"""The `tickets` settings: queues, reminders and the webhook."""

from typing import Annotated, Self

from pydantic import Field, SecretStr, StringConstraints, model_validator

from db.common.settings import SettingsGroup, WebAddress
from knowledge.access import PUBLIC, Audience
from pipelines.classifier.settings import Words

# Slack's ids are in capitals, and Discord's are numbers.
ChatId = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, min_length=1)]


class QueueSettings(SettingsGroup):
    """A ticket queue with a channel and staff of its own."""

    platform: str
    """Where its staff work: `slack` or `discord`."""
    staff_channel: ChatId
    """The id of the channel that receives its tickets."""
    staff: frozenset[ChatId] = Field(min_length=1)
    """The user ids of the people who may work on them. On Discord, role ids work too."""
    channels: frozenset[ChatId] = frozenset()
    """It takes the tickets that are opened in these channels, on any platform."""
    topics: tuple[Words, ...] = ()
    """It takes tickets on these subjects, each a few words or an example message."""
    confidential: bool = False
    """Its tickets reach no other channel, staff or webhook, and in the dashboard only members who
    have it by name. Only such a queue is offered for a confidential topic."""
    confidential_topics: tuple[Words, ...] = ()
    """The confidential topics that it takes, by name. If empty, all that no other queue names."""
    team: str = ""
    """What askers are told about who reads a confidential ticket, such as "the People team". The
    default is the queue's name."""

    def serves(self, channel: str) -> bool:
        return channel.upper() in self.channels

    @model_validator(mode="after")
    def _is_confidential_if_its_topics_are(self) -> Self:
        if self.confidential_topics and not self.confidential:
            raise ValueError("confidential_topics needs confidential = true")
        return self


class TicketSettings(SettingsGroup):
    """Tickets, which hand a conversation over to staff."""

    overdue_hours: float = Field(default=24, gt=0)
    """A ticket is overdue when its asker has waited this many hours for a reply."""
    webhook_url: WebAddress | None = None
    """The URL of an external help desk that receives each change to a ticket."""
    webhook_secret: SecretStr | None = None
    """The key that signs webhook requests."""
    webhook_audiences: list[Audience] = Field(default=[PUBLIC])
    """The audiences that the webhook may see. A ticket from a place with any other audience is sent
    only as an id and a link."""
    queues: dict[Words, QueueSettings] = Field(default_factory=dict)
    """Further queues, one table for each. A ticket that none takes goes to the default queue, which
    is each platform's `staff_channel` and `staff`."""

    @model_validator(mode="after")
    def _webhook_is_signed(self) -> Self:
        if self.webhook_url and not self.webhook_secret:
            raise ValueError("webhook_url needs a webhook_secret to sign its requests")
        return self
