"""The files of upload sources. They are kept in SQL, so every replica and backup has them."""

from datetime import datetime
from hashlib import sha256

from sqlalchemy import ForeignKey, delete, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.engine.base import Base, now


class UploadedFile(Base):
    """A file as it was uploaded."""

    __tablename__ = "uploaded_files"

    source_id: Mapped[str] = mapped_column(
        ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True
    )
    name: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int]
    content_hash: Mapped[str]
    uploaded_at: Mapped[datetime]
    # Last, because SQLite reads through a long value to reach the columns after it.
    content: Mapped[bytes] = mapped_column(deferred=True)


def uploaded_files(
    session: Session, source_id: str, rows: slice | None = None
) -> list[UploadedFile]:
    """By name, and without their content."""
    query = select(UploadedFile).filter_by(source_id=source_id).order_by(UploadedFile.name)
    return list(session.scalars(query.slice(rows.start, rows.stop) if rows else query))


def count_uploaded_files(session: Session, source_id: str) -> int:
    query = select(func.count()).where(UploadedFile.source_id == source_id)
    return session.execute(query).scalar_one()


def uploaded_content(session: Session, source_id: str, name: str, version: str) -> bytes | None:
    """None once the file with that content hash has been replaced or removed."""
    query = select(UploadedFile.content)
    return session.scalar(query.filter_by(source_id=source_id, name=name, content_hash=version))


def hash_of(content: bytes) -> str:
    return sha256(content).hexdigest()


def store_upload(session: Session, source_id: str, name: str, content: bytes) -> bool:
    """Returns whether it replaced a file of that name."""
    replaced = delete_upload(session, source_id, name)
    session.add(
        UploadedFile(
            source_id=source_id,
            name=name,
            size=len(content),
            content_hash=hash_of(content),
            uploaded_at=now(),
            content=content,
        )
    )
    return replaced


def delete_upload(session: Session, source_id: str, name: str) -> bool:
    chosen = delete(UploadedFile).filter_by(source_id=source_id, name=name)
    return session.scalar(chosen.returning(UploadedFile.name)) is not None
