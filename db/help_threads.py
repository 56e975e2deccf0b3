"""Help threads: who has answered in each, and whether and by whom it was solved."""

from collections import Counter
from datetime import datetime, timedelta

from sqlalchemy import ForeignKey, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from db.analytics.filters import Filters
from db.conversations import Exchange
from db.engine.base import Base, now

BOT, PERSON = "bot", "person"
# So that switching reminders on does not revive every old thread.
LONGEST_OVERDUE = timedelta(days=14)


class HelpThread(Base):
    """A thread that its asker can mark as solved. It is erased or expires with its question."""

    __tablename__ = "help_threads"

    conversation: Mapped[str] = mapped_column(primary_key=True)
    exchange_id: Mapped[int] = mapped_column(
        ForeignKey("exchanges.id", ondelete="CASCADE"), index=True
    )
    active_at: Mapped[datetime] = mapped_column(default=now, index=True)
    # BOT or PERSON, for whoever last answered the asker.
    answered_by: Mapped[str | None]
    solved_by: Mapped[str | None]
    # The event or the liked message that solved it, so that it can be retried or taken back.
    solved_key: Mapped[str | None]
    reminded_at: Mapped[datetime | None]
    archived: Mapped[bool] = mapped_column(default=False)

    first: Mapped[Exchange] = relationship(lazy="joined")


def quiet_threads(session: Session, since: datetime) -> list[HelpThread]:
    """The threads, not yet archived, in which nobody has written since then."""
    query = select(HelpThread).where(
        ~HelpThread.archived, HelpThread.active_at.between(since - LONGEST_OVERDUE, since)
    )
    return list(session.scalars(query))


def solved_counts(session: Session, filters: Filters) -> dict[str, int]:
    """Of the threads that began in the period, how many the bot and people solved."""
    query = select(HelpThread.solved_by, func.count()).join(Exchange).where(filters.clause)
    counts = Counter(dict(session.execute(query.group_by(HelpThread.solved_by)).all()))
    return {BOT: counts[BOT], PERSON: counts[PERSON], "unsolved": counts[None]}
