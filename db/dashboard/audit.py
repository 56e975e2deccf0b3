"""The audit log. Entries name things by id and hold no asker's words, so erasure leaves them."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from sqlalchemy import ColumnElement, delete, func, select, true
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.engine.base import Base, now


class AuditKind(StrEnum):
    LOGIN = "login"
    WRONG_PASSWORD = "wrong password"
    CHANGE = "change"
    EXPORT = "export"
    CONFIDENTIAL = "confidential"
    CUSTOMER = "as a customer"
    REFUSED = "refused"


class AuditEntry(Base):
    """One thing that somebody did in the dashboard."""

    __tablename__ = "audit_entries"
    # A number that is missing from the sequence shows that an entry was deleted.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now, index=True)
    kind: Mapped[str]
    what: Mapped[str]
    name: Mapped[str]
    account: Mapped[str]
    """Empty for the shared password, whose users' names are not verified."""
    address: Mapped[str]


def entries(session: Session, kind: str, rows: slice) -> list[AuditEntry]:
    """Newest first. An empty `kind` means all."""
    query = select(AuditEntry).where(_of_kind(kind)).order_by(AuditEntry.id.desc())
    return list(session.scalars(query.slice(rows.start, rows.stop)))


def entries_after(session: Session, kind: str, last_id: int, limit: int) -> Sequence[AuditEntry]:
    query = select(AuditEntry).where(_of_kind(kind), AuditEntry.id > last_id)
    return session.scalars(query.order_by(AuditEntry.id).limit(limit)).all()


def count_entries(session: Session, kind: str) -> int:
    return session.execute(select(func.count(AuditEntry.id)).where(_of_kind(kind))).scalar_one()


def wrong_passwords(session: Session, since: datetime) -> list[AuditEntry]:
    """Oldest first."""
    query = select(AuditEntry).where(AuditEntry.at > since, _of_kind(AuditKind.WRONG_PASSWORD))
    return list(session.scalars(query.order_by(AuditEntry.at)))


def expire_entries(session: Session, before: datetime) -> None:
    session.execute(delete(AuditEntry).where(AuditEntry.at < before))


def _of_kind(kind: str) -> ColumnElement[bool]:
    return AuditEntry.kind == kind if kind else true()
