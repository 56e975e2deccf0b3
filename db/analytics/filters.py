"""Which exchanges a figure or a list covers: the reader's choices, within what they may see."""

from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import ColumnElement, and_, true
from sqlalchemy.orm import Mapped

from db.analytics.readable import readable
from db.conversations import Exchange
from db.visibility import Visibility


@dataclass(frozen=True)
class Filters:
    """Which exchanges to include."""

    since: datetime | None = None
    until: datetime | None = None
    platform: str = ""
    channel: str = ""
    users: frozenset[str] | None = None
    """By id. None is everybody."""
    visible: Visibility = field(default_factory=Visibility)

    @property
    def clause(self) -> ColumnElement[bool]:
        """For figures, which leave out the exchanges that are not `counted`."""
        return and_(Exchange.counted.is_(True), self.clause_with_uncounted)

    @property
    def clause_with_uncounted(self) -> ColumnElement[bool]:
        terms = [
            readable(self.visible),
            self.asked(Exchange.platform, Exchange.channel, Exchange.user),
        ]
        if self.since:
            terms.append(Exchange.created_at >= self.since)
        if self.until:
            terms.append(Exchange.created_at < self.until)
        return and_(*terms)

    def asked(
        self, platform: Mapped[str], channel: Mapped[str], user: Mapped[str]
    ) -> ColumnElement[bool]:
        """The filters on place and person, for any table that has those columns."""
        terms: list[ColumnElement[bool]] = [true()]
        if self.platform:
            terms.append(platform == self.platform)
        if self.channel:
            terms.append(channel == self.channel)
        if self.users is not None:
            terms.append(user.in_(self.users))
        return and_(*terms)
