"""Channels, staff and queues at one moment, with the names that `serve` has learned for them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy.orm import Session

from bots.platforms.base import Platform
from bots.settings import ChannelSettings
from db.channels import KnownChannel, known_channels, staff_names
from db.visibility import DEFAULT_QUEUE
from footnote.app import App
from footnote.live_settings import channel_table, fixed_fields
from knowledge.access import PUBLIC


@dataclass(frozen=True)
class Channel:
    """A channel with its settings in force."""

    platform: Platform[Any]
    id: str
    settings: ChannelSettings
    fixed: frozenset[str]
    known: KnownChannel | None

    @property
    def key(self) -> str:
        """Its value in a form."""
        return f"{self.platform.name}:{self.id}"

    @property
    def table(self) -> str:
        return channel_table(self.platform.name, self.id)

    @property
    def page(self) -> str:
        return f"/channels/{self.platform.name}/{self.id}"

    @property
    def label(self) -> str:
        return f"#{self.known.name}" if self.known else self.id

    @property
    def long_label(self) -> str:
        return f"{self.label} ({self.place})"

    @property
    def place(self) -> str:
        title = self.platform.name.title()
        return f"{title}, {self.known.server}" if self.known and self.known.server else title

    @property
    def is_joined(self) -> bool:
        return bool(self.known and self.known.is_joined)

    @property
    def is_open(self) -> bool:
        """Whether it is known not to be private."""
        return bool(self.known and not self.known.is_private)

    @property
    def is_forum(self) -> bool:
        return bool(self.known and self.known.is_forum)

    @property
    def audiences(self) -> frozenset[str]:
        granted = self.settings.audiences
        return self.platform.audiences if granted is None else granted

    @property
    def has_guests(self) -> bool | None:
        """None if nobody has looked."""
        return self.known.has_outsiders if self.known else None

    @property
    def guest_rule(self) -> str | None:
        """What guests would do to its audiences: `limit` or `share` them. None if nothing."""
        if not (self.platform.has_guests and self.audiences - {PUBLIC}):
            return None
        overrides = self.settings.audiences is not None and self.settings.even_with_outsiders
        return "share" if overrides else "limit"


class ChatSetup:
    """What one transaction sees."""

    def __init__(self, app: App, session: Session) -> None:
        in_force = app.live_settings.read(session)
        self.fixed = app.settings
        self.settings = in_force.settings
        self.faults = in_force.faults
        self.queues = in_force.settings.tickets.queues
        self.platforms = {each.name: each for each in in_force.settings.platforms()}
        self._known = known_channels(session)
        self._names = staff_names(session)

    @cached_property
    def channels(self) -> dict[str, Channel]:
        """Those that the bot is in or that a setting names, by key, in the order of their names."""
        found = [self.channel(*each) for each in set(self._places())]
        found.sort(key=lambda each: (not each.known, each.label.casefold(), each.key))
        return {each.key: each for each in found}

    def channel(self, platform: str, channel_id: str) -> Channel:
        return Channel(
            self.platforms[platform],
            channel_id,
            self.settings.platform(platform).channel(channel_id),
            fixed_fields(self.fixed.platform(platform).channels.get(channel_id)),
            self._known.get((platform, channel_id)),
        )

    def routed(self, channel_id: str) -> Channel:
        """One of a queue's `channels`, whose platform shows only in the form of its id."""
        fitting = (
            name for name, each in self.platforms.items() if each.id_in(channel_id, "channel")
        )
        return self.channel(next(fitting, next(iter(self.platforms))), channel_id)

    def queues_working_in(self, channel: Channel) -> list[str]:
        """The queues whose tickets are posted there."""
        names = [name for name, queue in self.queues.items() if queue.staff_channel == channel.id]
        is_default = channel.platform.settings.staff_channel == channel.id
        return [DEFAULT_QUEUE, *names] if is_default else names

    def queue_of(self, channel: Channel) -> str | None:
        """The queue that takes the tickets opened there."""
        return next((name for name, each in self.queues.items() if each.serves(channel.id)), None)

    def platforms_in_use(self) -> list[Platform[Any]]:
        """All of them, while none is."""
        with_channels = {each.platform.name for each in self.channels.values()}
        used = [
            each
            for name, each in self.platforms.items()
            if each.is_on or each.settings.staff or name in with_channels
        ]
        return used or list(self.platforms.values())

    def staff_labels(self, platform: str, ids: Iterable[str]) -> dict[str, str]:
        labels = {each: self._names.get((platform, each), each) for each in ids}
        return dict(sorted(labels.items(), key=lambda pair: pair[1].casefold()))

    def faults_of(self, table: str) -> list[str]:
        return [fault.message for fault in self.faults if fault.table == table]

    def _places(self) -> Iterator[tuple[str, str]]:
        for (platform, channel), known in self._known.items():
            if known.is_joined and platform in self.platforms:
                yield platform, channel
        for name, each in self.platforms.items():
            named = filter(None, [*each.settings.channels, each.settings.staff_channel])
            yield from ((name, channel) for channel in named)
        for queue in self.queues.values():
            yield queue.platform, queue.staff_channel
            yield from ((self.routed(each).platform.name, each) for each in queue.channels)
