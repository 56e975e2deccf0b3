"""Work on a source that has been requested and is not finished, and the progress of a sync."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ColumnElement, ForeignKey, and_, delete, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.engine.base import Base, now
from db.library.documents import Source


class Action(StrEnum):
    SYNC = "sync"
    RELABEL = "relabel"
    """Copies a new audience into the index."""
    REMOVE = "remove"


class SourceTask(Base):
    """A request, which stays until the work ends, so that it outlasts a crash."""

    __tablename__ = "source_tasks"

    source_id: Mapped[str] = mapped_column(
        ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True
    )
    action: Mapped[str] = mapped_column(primary_key=True)
    requested_at: Mapped[datetime]
    attempts: Mapped[int]
    """How often it was begun by a process that has not said how it ended."""


class SyncProgress(Base):
    """How far a sync has come. It counts only while somebody holds the source's lock."""

    __tablename__ = "sync_progress"

    source_id: Mapped[str] = mapped_column(
        ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True
    )
    stage: Mapped[str]
    done: Mapped[int]
    total: Mapped[int]


def request_task(session: Session, source_id: str, action: Action) -> None:
    """If the same work is under way, it is done once more afterwards."""
    session.merge(SourceTask(source_id=source_id, action=action, requested_at=now(), attempts=0))


def all_tasks(session: Session) -> list[SourceTask]:
    return list(session.scalars(select(SourceTask).order_by(SourceTask.requested_at)))


def find_task(session: Session, source_id: str, action: str) -> SourceTask | None:
    return session.get(SourceTask, (source_id, action))


def set_attempts(session: Session, task: SourceTask, attempts: int) -> None:
    session.execute(update(SourceTask).where(_is_same_request(task)).values(attempts=attempts))


def finish_task(session: Session, task: SourceTask) -> None:
    session.execute(delete(SourceTask).where(_is_same_request(task)))


def all_progress(session: Session) -> list[SyncProgress]:
    return list(session.scalars(select(SyncProgress)))


def set_progress(session: Session, source_id: str, stage: str, done: int, total: int) -> None:
    if session.get(Source, source_id):
        session.merge(SyncProgress(source_id=source_id, stage=stage, done=done, total=total))


def clear_progress(session: Session, source_id: str) -> None:
    session.execute(delete(SyncProgress).filter_by(source_id=source_id))


def _is_same_request(task: SourceTask) -> ColumnElement[bool]:
    return and_(
        SourceTask.source_id == task.source_id,
        SourceTask.action == task.action,
        SourceTask.requested_at == task.requested_at,
    )
