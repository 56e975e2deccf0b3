"""Which exchanges a figure or a list covers: the reader's choices, within what they may see."""

from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import ColumnElement, Text, and_, cast, select, true
from sqlalchemy.orm import Mapped

from db.analytics.topics import CitedDocument
from db.conversations import Exchange
from db.curated import FOLDER, CuratedAnswer
from db.library.documents import Source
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


def readable(visible: Visibility) -> ColumnElement[bool]:
    """The reader has the audiences of the exchange's place, and those that its sources have now."""
    if visible.audiences is None:
        return true()
    closed_sources = select(Source.id).where(
        Source.audience.not_in(visible.audiences),
        cast(Exchange.provenance, Text).contains(Source.id),
    )
    closed_answers = select(FOLDER + cast(CuratedAnswer.id, Text)).where(
        ~visible.admits_clause(CuratedAnswer.audiences)
    )
    citing = select(CitedDocument.exchange_id).where(CitedDocument.document.in_(closed_answers))
    return and_(
        visible.admits_clause(Exchange.audiences),
        ~closed_sources.exists(),
        Exchange.id.not_in(citing),
    )
