"""The settings that admins change in the dashboard."""

from typing import Any
from uuid import uuid4

from sqlalchemy import select
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.engine.base import Base

Values = dict[str, Any]


class StoredSettings(Base):
    """There is one row, so that one short query tells a process whether anything has changed."""

    __tablename__ = "stored_settings"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    # Random, since a counter would repeat itself after a restore.
    stamp: Mapped[str]
    tables: Mapped[dict[str, Any]]
    """By the name that each would have in footnote.toml, such as `slack.channels.C123`."""


def stamp(session: Session) -> str | None:
    return session.scalar(select(StoredSettings.stamp))


def tables(session: Session) -> dict[str, Values]:
    return session.scalar(select(StoredSettings.tables)) or {}


def save(session: Session, table: str, values: Values | None) -> None:
    """Replaces one table. None removes it."""
    changed = {name: each for name, each in tables(session).items() if name != table}
    if values is not None:
        changed[table] = values
    session.merge(StoredSettings(id=1, stamp=uuid4().hex, tables=changed))
    session.flush()
