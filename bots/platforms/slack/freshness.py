"""Invalidates the cached members of channels and the cached users."""

import math
import time
from collections.abc import Callable
from datetime import timedelta

from bots.delivery.async_database import AsyncDatabase
from bots.delivery.live_settings import LivePlatformSettings
from bots.events import EVENTS, ReadersChange
from bots.settings import PlatformSettings
from db.delivery import inbox
from db.engine.base import now

CLOCK_SKEW = timedelta(minutes=2)


class Freshness:
    """Tracks when channels and users changed, to tell whether a cached value is still valid.

    Slack tells only one replica of a change, so all of them look for changes in the inbox. A
    subject is a channel's or a user's id. Times are monotonic. A value counts as read when it was
    requested, so a change that arrives before the response invalidates it.
    """

    def __init__(
        self, store: AsyncDatabase, settings: LivePlatformSettings[PlatformSettings]
    ) -> None:
        self._settings = settings
        self._store = store
        self._is_listening: Callable[[], bool] = lambda: False
        self._listening_since = -math.inf
        self._changed_at: dict[str, float] = {}
        self._refreshed_at = now()
        self._seen: set[str] = set()

    def start_listening(self, is_listening: Callable[[], bool]) -> None:
        """Invalidates everything, since anything may have changed while disconnected."""
        self._is_listening, self._listening_since = is_listening, time.monotonic()
        self._changed_at.clear()

    def notice(self, change: ReadersChange) -> None:
        self._changed_at[change.subject] = time.monotonic()

    async def refresh(self) -> None:
        """Takes in the changes that any replica has stored."""
        started, since = now(), self._refreshed_at - CLOCK_SKEW
        stored = await self._store.read(inbox.in_lane_since, ReadersChange.lane, since)
        for row in stored:
            if row.key not in self._seen:
                change = EVENTS.validate_python(row.payload)
                assert isinstance(change, ReadersChange)
                self.notice(change)
        self._refreshed_at, self._seen = started, {row.key for row in stored}

    async def any_change_since(self, moment: float) -> bool:
        """Whether any readers may have changed, or what the settings let them read."""
        await self.refresh()
        await self._settings.refresh()
        changes = self._listening_since, self._settings.changed_at, *self._changed_at.values()
        return max(changes) >= moment

    def is_fresh(self, subject: str, read_at: float, *, asked_at: float, seconds: float) -> bool:
        """Whether a value is still valid. One read before `asked_at` needs a live connection."""
        if read_at <= max(self._listening_since, self._changed_at.get(subject, -math.inf)):
            return False
        return read_at >= asked_at or (self._is_listening() and asked_at - read_at < seconds)
