"""Dashboard logins. They are stored so that they outlast a restart and work on every replica."""

from datetime import datetime
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.engine.base import Base, now


class Login(Base):
    """One browser's login. It holds who they are; the settings decide what they may do."""

    __tablename__ = "logins"

    digest: Mapped[str] = mapped_column(primary_key=True)
    """Of its cookie, so that a copy of the database logs nobody in."""
    created_at: Mapped[datetime] = mapped_column(default=now)
    ends_at: Mapped[datetime]
    name: Mapped[str]
    account: Mapped[str]
    """The identity provider's email address or id for them. Empty for the shared password."""
    claims: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """What the identity provider said of them."""
    credential: Mapped[str]
    """A digest of the password or provider that admitted them. Changing that ends the login."""
    notice: Mapped[dict[str, Any] | None]
    """What their next page says about the form that they just sent."""


def current_logins(session: Session) -> list[Login]:
    query = select(Login).where(Login.ends_at > now())
    return list(session.scalars(query.order_by(Login.created_at.desc())))


def set_notice(session: Session, digest: str, notice: dict[str, Any] | None) -> None:
    session.execute(update(Login).where(Login.digest == digest).values(notice=notice))


def end_login(session: Session, digest: str) -> None:
    session.execute(delete(Login).where(Login.digest == digest))


def expire_logins(session: Session) -> None:
    session.execute(delete(Login).where(Login.ends_at <= now()))
