"""The settings in force: the file's and the environment's, then those stored by the dashboard."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError
from sqlalchemy.orm import Session

from bots.delivery.async_database import AsyncDatabase
from bots.delivery.live_settings import LivePlatformSettings
from bots.platforms import PLATFORM_NAMES
from bots.settings import ChannelSettings, PlatformSettings
from db import stored_settings
from db.common.errors import FootnoteError
from db.engine.database import Database
from db.stored_settings import Values
from footnote.settings import Fault, Settings
from pipelines.tickets.settings import QueueSettings

QUEUES = "tickets.queues."
_UNREADABLE = "its stored values cannot be read"


def channel_table(platform: str, channel: str) -> str:
    return f"{platform}.channels.{channel}"


def queue_table(name: str) -> str:
    return QUEUES + name


def fixed_fields(table: BaseModel | None) -> frozenset[str]:
    """The fields of a table that the file or the environment sets."""
    fixed = frozenset(table.model_fields_set if table else ())
    # One field qualifies the other, and its stored value may have been meant for another.
    if "audiences" in fixed:
        return fixed | {"even_with_outsiders"}
    if isinstance(table, QueueSettings) and "confidential" in fixed and not table.confidential:
        return fixed | {"confidential_topics"}
    return fixed


@dataclass(frozen=True)
class InForce:
    """The settings that hold at one moment, and what is wrong with them."""

    settings: Settings
    faults: list[Fault]


def combine(fixed: Settings, stored: Mapping[str, Values]) -> InForce:
    """Never raises: the file may have changed since the values were stored."""
    faults: list[Fault] = []
    tables: dict[str, Any] = {
        name: _platform(name, fixed.platform(name), stored, faults) for name in PLATFORM_NAMES
    }
    queues = _queues(fixed.tickets.queues, stored, faults)
    tables["tickets"] = fixed.tickets.model_copy(update={"queues": queues})
    settings = fixed.model_copy(update=tables)
    return InForce(settings, [*faults, *settings.queue_faults(), *settings.shadow_faults()])


class LiveSettings:
    """Asks the database on every reading whether anything has changed, so none is ever stale."""

    def __init__(self, fixed: Settings, database: Database) -> None:
        self._fixed = fixed
        self._database = database
        self._last: tuple[str | None, InForce] = None, combine(fixed, {})

    def current(self) -> Settings:
        """It blocks, so it is not for the event loop."""
        with self._database.read() as session:
            return self.read(session).settings

    def read(self, session: Session) -> InForce:
        last, stamp = self._last, stored_settings.stamp(session)
        if stamp != last[0]:
            last = self._last = stamp, combine(self._fixed, stored_settings.tables(session))
        return last[1]

    def queues(self, session: Session) -> Mapping[str, QueueSettings]:
        return self.read(session).settings.tickets.queues

    def of_platform(self, name: str, store: AsyncDatabase) -> LivePlatformSettings[Any]:
        def read(session: Session) -> PlatformSettings:
            return self.read(session).settings.platform(name)

        return LivePlatformSettings(self._fixed.platform(name), read, store)


def _platform(
    name: str, fixed: PlatformSettings, stored: Mapping[str, Values], faults: list[Fault]
) -> PlatformSettings:
    channels = dict(fixed.channels)
    for channel, values in _under(channel_table(name, ""), stored).items():
        in_file = fixed.channels.get(channel)
        try:
            channels[channel] = ChannelSettings(**_overlaid(values, in_file))
        except (ValidationError, FootnoteError):
            closed = {"mode": "off", "audiences": []}
            channels[channel] = ChannelSettings(**_overlaid(closed, in_file))
            message = "Its saved settings cannot be read, so it is off. Save them again."
            faults.append(Fault(channel_table(name, channel), _UNREADABLE, message))
    try:
        platform = type(fixed)(**_overlaid(stored.get(name, {}), fixed))
    except ValidationError:
        platform = fixed
        message = "The saved staff cannot be read, so they are ignored. Save them again."
        faults.append(Fault(name, _UNREADABLE, message))
    return platform.model_copy(update={"channels": channels})


def _queues(
    fixed: Mapping[str, QueueSettings], stored: Mapping[str, Values], faults: list[Fault]
) -> dict[str, QueueSettings]:
    queues = dict(fixed)
    for name, values in _under(QUEUES, stored).items():
        # With no platform, these were additions to a queue that has since left the file.
        if name in fixed or "platform" in values:
            try:
                queues[name] = QueueSettings(**_overlaid(values, fixed.get(name)))
            except ValidationError:
                message = "Its saved settings cannot be read, so they are ignored. Enter them anew."
                faults.append(Fault(queue_table(name), _UNREADABLE, message))
    return queues


def _under(prefix: str, stored: Mapping[str, Values]) -> dict[str, Values]:
    """Sorted, since order decides between two queues that could take a ticket."""
    names = sorted(name for name in stored if name.startswith(prefix))
    return {name.removeprefix(prefix): stored[name] for name in names}


def _overlaid(stored: Values, fixed: BaseModel | None) -> Values:
    return stored | {field: getattr(fixed, field) for field in fixed_fields(fixed)}
