"""A platform's settings as they stand, with the changes that were made in the dashboard."""

import math
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from sqlalchemy.orm import Session

from bots.delivery.async_database import AsyncDatabase
from bots.settings import PlatformSettings

S_co = TypeVar("S_co", bound=PlatformSettings, covariant=True)


class LivePlatformSettings(Generic[S_co]):
    """Holds the settings last read, for code on the event loop. Each event refreshes them first.

    They are read on the store's one thread, so an older reading never replaces a newer one.
    """

    def __init__(self, first: S_co, read: Callable[[Session], S_co], store: AsyncDatabase) -> None:
        self._latest = first
        self._read = read
        self._store = store
        self.changed_at = -math.inf
        """When this process last found a change, on the monotonic clock."""

    @property
    def latest(self) -> S_co:
        return self._latest

    async def refresh(self) -> S_co:
        return await self._store.read(self.refresh_in)

    def refresh_in(self, session: Session) -> S_co:
        """For a query that already runs on the store's thread."""
        current = self._read(session)
        if current is not self._latest and current != self._latest:
            self.changed_at = time.monotonic()
        self._latest = current
        return current
