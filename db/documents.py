"""What Footnote knows: sources hold files, files hold documents, sections and chunks."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from db.base import Base


class Source(Base):
    __tablename__ = "sources"

    id: Mapped[str] = mapped_column(primary_key=True)
    location: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]
    audience: Mapped[str]
    options: Mapped[dict[str, Any]] = mapped_column(default=dict)
    synced_at: Mapped[datetime | None]
    failure: Mapped[str | None]


class File(Base):
    """The unit of change: a file or page is read again only when its fingerprint differs."""

    __tablename__ = "files"
    __table_args__ = (UniqueConstraint("source_id", "path"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    source_id: Mapped[str] = mapped_column(ForeignKey("sources.id", ondelete="CASCADE"))
    path: Mapped[str]
    fingerprint: Mapped[str]


class Document(Base):
    __tablename__ = "documents"

    id: Mapped[str] = mapped_column(primary_key=True)
    file_id: Mapped[str] = mapped_column(ForeignKey("files.id", ondelete="CASCADE"), index=True)
    name: Mapped[str] = mapped_column(index=True)
    title: Mapped[str]
    url: Mapped[str | None]

    file: Mapped[File] = relationship()


class Section(Base):
    """What is handed on: the Markdown under one heading, within the size budget."""

    __tablename__ = "sections"

    id: Mapped[str] = mapped_column(primary_key=True)
    document_id: Mapped[str] = mapped_column(
        ForeignKey("documents.id", ondelete="CASCADE"), index=True
    )
    position: Mapped[int]
    heading: Mapped[str]
    anchor: Mapped[str | None]
    text: Mapped[str]

    document: Mapped[Document] = relationship()


class Chunk(Base):
    """What is searched: a piece of a section as plain text, behind its heading path."""

    __tablename__ = "chunks"

    id: Mapped[str] = mapped_column(primary_key=True)
    section_id: Mapped[str] = mapped_column(
        ForeignKey("sections.id", ondelete="CASCADE"), index=True
    )
    position: Mapped[int]
    text: Mapped[str]
    content_hash: Mapped[str] = mapped_column(index=True)

    section: Mapped[Section] = relationship()


class Vector(Base):
    __tablename__ = "vectors"

    model: Mapped[str] = mapped_column(primary_key=True)
    content_hash: Mapped[str] = mapped_column(primary_key=True)
    values: Mapped[bytes]
