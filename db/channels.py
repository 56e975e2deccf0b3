"""What `serve` has learned of the chat platforms: their channels, and the names of staff."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from sqlalchemy import delete, or_, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.engine.base import Base, now


class KnownChannel(Base):
    """A channel that the bot is in, or once was. Only for display: access never depends on it."""

    __tablename__ = "known_channels"

    platform: Mapped[str] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    server: Mapped[str] = mapped_column(default="")
    """The server's name, on a platform that has several."""
    is_private: Mapped[bool] = mapped_column(default=False)
    is_forum: Mapped[bool] = mapped_column(default=False)
    is_joined: Mapped[bool] = mapped_column(default=True)
    has_outsiders: Mapped[bool | None]
    """Whether guests or another organisation can read it. None if that is not known."""
    readers_checked_at: Mapped[datetime | None]


class StaffName(Base):
    """The name of a member of staff, or of a role."""

    __tablename__ = "staff_names"

    platform: Mapped[str] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    """A role's begins with @."""


def channel_names(session: Session) -> dict[tuple[str, str], str]:
    """By platform and channel id, the name without its #."""
    rows = session.execute(select(KnownChannel.platform, KnownChannel.id, KnownChannel.name))
    return {(platform, channel): name for platform, channel, name in rows}


def known_channels(session: Session) -> dict[tuple[str, str], KnownChannel]:
    return {(each.platform, each.id): each for each in session.scalars(select(KnownChannel))}


def note_joined(session: Session, platform: str, joined: Iterable[KnownChannel]) -> None:
    """Replaces the list of the bot's channels. One that it has left keeps its name."""
    left = {
        each.id: each for each in session.scalars(select(KnownChannel).filter_by(platform=platform))
    }
    for channel in joined:
        channel.is_joined = True
        session.merge(channel)
        left.pop(channel.id, None)
    for channel in left.values():
        channel.is_joined = False


def next_to_check(session: Session, platform: str, checked_before: datetime) -> str | None:
    """The channel whose readers have gone unchecked the longest, if it is due."""
    checked_at = KnownChannel.readers_checked_at
    due = (
        select(KnownChannel.id)
        .filter_by(platform=platform, is_joined=True)
        .where(or_(checked_at.is_(None), checked_at < checked_before))
    )
    return session.scalar(due.order_by(checked_at.nulls_first(), KnownChannel.id).limit(1))


def note_readers(session: Session, platform: str, channel: str, outsiders: bool | None) -> None:
    known = update(KnownChannel).filter_by(platform=platform, id=channel)
    session.execute(known.values(has_outsiders=outsiders, readers_checked_at=now()))


def outdate_readers(session: Session, platform: str, channel: str) -> None:
    known = update(KnownChannel).filter_by(platform=platform, id=channel)
    session.execute(known.values(readers_checked_at=None))


def staff_names(session: Session) -> dict[tuple[str, str], str]:
    return {(each.platform, each.id): each.name for each in session.scalars(select(StaffName))}


def replace_staff_names(session: Session, platform: str, names: Mapping[str, str]) -> None:
    session.execute(delete(StaffName).filter_by(platform=platform))
    session.add_all(StaffName(platform=platform, id=id_, name=name) for id_, name in names.items())


def forget_staff_names(session: Session, ids: Collection[str]) -> None:
    session.execute(delete(StaffName).where(StaffName.id.in_(ids)))
