"""The document store: sources contain files, which contain documents, sections and chunks."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Select, UniqueConstraint, and_, delete, func, select, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from db.engine.base import Base, now

SUMMARY_POSITION = -1
"""The position of the chunk that holds its section's summary."""
HIDDEN = ""
"""The fingerprint of a file that is being stored or deleted. Its path is then its id."""


class Source(Base):
    """A folder, site or other location that documents are synced from."""

    __tablename__ = "sources"

    id: Mapped[str] = mapped_column(primary_key=True)
    location: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]
    audience: Mapped[str]
    options: Mapped[dict[str, Any]] = mapped_column(default=dict)
    tried_at: Mapped[datetime | None]
    """When its last sync ended, whether or not it succeeded."""
    synced_at: Mapped[datetime | None]
    changed_at: Mapped[datetime | None]
    """When its documents or audience last changed: what was derived before then is stale."""
    failure: Mapped[str | None]
    skipped: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """Why the last sync could not read a file or folder, by its path."""
    indexed_as: Mapped[str | None]
    """The index and embedder that it is fully indexed with. None from a change until then."""


class File(Base):
    """The unit of change: a file or page is read again only when its fingerprint differs."""

    __tablename__ = "files"
    __table_args__ = (UniqueConstraint("source_id", "path"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    source_id: Mapped[str] = mapped_column(ForeignKey("sources.id", ondelete="CASCADE"))
    path: Mapped[str]
    url: Mapped[str | None]
    fingerprint: Mapped[str]
    omission: Mapped[str | None]
    """What part of it could not be read, and why."""


IS_SHOWN = File.fingerprint != HIDDEN


class Document(Base):
    """One citable document in a file."""

    __tablename__ = "documents"

    id: Mapped[str] = mapped_column(primary_key=True)
    file_id: Mapped[str] = mapped_column(ForeignKey("files.id", ondelete="CASCADE"), index=True)
    name: Mapped[str] = mapped_column(index=True)
    url: Mapped[str | None]

    file: Mapped[File] = relationship()


class Section(Base):
    """The unit given to a model or quoted: the Markdown under one heading, up to a size limit."""

    __tablename__ = "sections"

    id: Mapped[str] = mapped_column(primary_key=True)
    document_id: Mapped[str] = mapped_column(
        ForeignKey("documents.id", ondelete="CASCADE"), index=True
    )
    position: Mapped[int]
    heading: Mapped[str]
    anchor: Mapped[str | None]
    text: Mapped[str]
    content_hash: Mapped[str]

    document: Mapped[Document] = relationship()


class Chunk(Base):
    """The unit of search: a piece of a section as plain text, prefixed with its heading path."""

    __tablename__ = "chunks"

    id: Mapped[str] = mapped_column(primary_key=True)
    section_id: Mapped[str] = mapped_column(
        ForeignKey("sections.id", ondelete="CASCADE"), index=True
    )
    position: Mapped[int]
    text: Mapped[str]
    content_hash: Mapped[str] = mapped_column(index=True)

    section: Mapped[Section] = relationship()


class Contact(Base):
    """An email address or link that a section gives for reaching a person."""

    __tablename__ = "contacts"

    section_id: Mapped[str] = mapped_column(
        ForeignKey("sections.id", ondelete="CASCADE"), primary_key=True
    )
    address: Mapped[str] = mapped_column(primary_key=True)

    section: Mapped[Section] = relationship()


class Vector(Base):
    """A cached embedding, by model and content hash."""

    __tablename__ = "vectors"

    model: Mapped[str] = mapped_column(primary_key=True)
    content_hash: Mapped[str] = mapped_column(primary_key=True)
    values: Mapped[bytes]


def all_sources(session: Session) -> list[Source]:
    return list(session.scalars(select(Source).order_by(Source.location)))


def update_source(session: Session, source_id: str, **values: object) -> None:
    session.execute(update(Source).where(Source.id == source_id).values(**values))


def mark_changed(session: Session, source_id: str) -> None:
    update_source(session, source_id, changed_at=now(), indexed_as=None)


def mark_index_lost(session: Session) -> None:
    session.execute(update(Source).where(Source.indexed_as.is_not(None)).values(indexed_as="lost"))


def remove_source(session: Session, source_id: str) -> None:
    session.execute(delete(Source).where(Source.id == source_id))


def files_by_path(session: Session, source_id: str) -> dict[str, File]:
    files = session.scalars(select(File).where(File.source_id == source_id, IS_SHOWN))
    return {file.path: file for file in files}


def file_paths(session: Session, source_id: str) -> list[str]:
    return list(session.scalars(select(File.path).where(File.source_id == source_id, IS_SHOWN)))


def omissions(session: Session, source_id: str) -> dict[str, str]:
    files = files_by_path(session, source_id)
    return {path: file.omission for path, file in files.items() if file.omission}


def count_documents(
    session: Session, *, audience: str | None = None, source_id: str | None = None
) -> int:
    query = select(func.count()).select_from(Document).join(File).join(Source).where(IS_SHOWN)
    if audience:
        query = query.where(Source.audience == audience)
    if source_id:
        query = query.where(Source.id == source_id)
    return session.execute(query).scalar_one()


def documents_in(session: Session, source_id: str, rows: slice) -> list[Document]:
    query = select(Document).join(File).where(File.source_id == source_id, IS_SHOWN)
    ordered = query.order_by(Document.name, Document.id)
    return list(session.scalars(ordered.slice(rows.start, rows.stop)))


def paths_with_text(session: Session, source_id: str, paths: Collection[str]) -> set[str]:
    has_text = select(Section.id).join(Document).where(Document.file_id == File.id).exists()
    query = select(File.path).where(File.source_id == source_id, File.path.in_(paths), has_text)
    return set(session.scalars(query))


def count_failing_sources(session: Session) -> int:
    return session.execute(select(func.count(Source.failure))).scalar_one()


def count_chunks(session: Session, source_id: str) -> int:
    query = select(func.count()).select_from(Chunk).join(Section).join(Document).join(File)
    return session.execute(query.where(File.source_id == source_id, IS_SHOWN)).scalar_one()


def chunks_embedded(session: Session, source_id: str, model: str) -> dict[str, bool]:
    """Each chunk of a source by id, and whether the model's vector for it is cached."""
    query = _with_vector(select(Chunk.id, Vector.model), model).join(Section).join(Document)
    rows = session.execute(query.join(File).where(File.source_id == source_id, IS_SHOWN))
    return {chunk_id: cached is not None for chunk_id, cached in rows}


def chunks_with_vectors(
    session: Session, chunk_ids: Collection[str], model: str
) -> list[tuple[Chunk, bytes | None]]:
    query = _with_vector(select(Chunk, Vector.values), model).where(Chunk.id.in_(chunk_ids))
    return [(chunk, values) for chunk, values in session.execute(query)]


def cached_vectors(session: Session, model: str, hashes: Collection[str]) -> dict[str, bytes]:
    query = select(Vector).where(Vector.model == model, Vector.content_hash.in_(hashes))
    return {vector.content_hash: vector.values for vector in session.scalars(query)}


def cache_vectors(session: Session, model: str, vectors: Mapping[str, bytes]) -> None:
    """Stores vectors by content hash, ignoring any that another sync has just stored."""
    insert = sqlite.insert if session.get_bind().dialect.name == "sqlite" else postgresql.insert
    rows = [{"model": model, "content_hash": key, "values": each} for key, each in vectors.items()]
    session.execute(insert(Vector).on_conflict_do_nothing(), rows)


def documents_like(session: Session, ending: str, link: str) -> list[tuple[Document, Source]]:
    """The documents whose name ends with `ending`, or whose URL starts with `link`."""
    like = Document.name.iendswith(ending, autoescape=True)
    like |= Document.url.startswith(link, autoescape=True)
    query = select(Document, Source).select_from(Document).join(File).join(Source).where(like)
    rows = session.execute(query.where(IS_SHOWN).order_by(Source.location, Document.name))
    return [(document, source) for document, source in rows]


def document_outline(session: Session, document_id: str) -> dict[Section, list[Chunk]]:
    query = select(Section, Chunk).outerjoin(Chunk).where(Section.document_id == document_id)
    outline: dict[Section, list[Chunk]] = {}
    for section, chunk in session.execute(query.order_by(Section.position, Chunk.position)):
        outline.setdefault(section, []).extend([chunk] if chunk else [])
    return outline


def sections_of(session: Session, document_ids: Collection[str]) -> list[Section]:
    query = select(Section).where(Section.document_id.in_(document_ids))
    return list(session.scalars(query.order_by(Section.position)))


def located_chunks(
    session: Session, chunk_ids: Collection[str]
) -> list[tuple[Chunk, Section, Document, Source]]:
    query = select(Chunk, Section, Document, Source).select_from(Chunk)
    query = query.join(Section).join(Document).join(File).join(Source)
    rows = session.execute(query.where(Chunk.id.in_(chunk_ids), IS_SHOWN))
    return [(chunk, section, document, source) for chunk, section, document, source in rows]


def contacts_by_frequency(session: Session) -> list[tuple[str, Source]]:
    query = select(Contact.address, Source).select_from(Contact)
    rows = session.execute(
        query.join(Section)
        .join(Document)
        .join(File)
        .join(Source)
        .where(IS_SHOWN)
        .group_by(Contact.address, Source.id)
        .order_by(func.count().desc(), Contact.address)
    )
    return [(address, source) for address, source in rows]


def _with_vector(query: Select[Any, Any], model: str) -> Select[Any, Any]:
    cached = and_(Vector.model == model, Vector.content_hash == Chunk.content_hash)
    return query.select_from(Chunk).outerjoin(Vector, cached)
