"""What the last run of all checks from the dashboard found, so that every replica shows it."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.engine.base import Base, now


class CheckResult(Base):
    """One check of the run."""

    __tablename__ = "check_results"

    position: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    part: Mapped[str]
    started_at: Mapped[datetime]
    """When the whole run began."""
    verdict: Mapped[str | None]
    """None until the check has ended."""
    text: Mapped[str] = mapped_column(default="")


def check_results(session: Session) -> list[CheckResult]:
    return list(session.scalars(select(CheckResult).order_by(CheckResult.position)))


def begin_checks(session: Session, parts: Iterable[str]) -> None:
    session.execute(delete(CheckResult))
    session.add_all(
        CheckResult(position=position, part=part, started_at=now())
        for position, part in enumerate(parts)
    )


def end_check(session: Session, position: int, verdict: str, text: str) -> None:
    chosen = update(CheckResult).filter_by(position=position)
    session.execute(chosen.values(verdict=verdict, text=text))
