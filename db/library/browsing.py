"""Finds and reads documents for the dashboard."""

from collections.abc import Collection

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from db.library.documents import IS_SHOWN, Document, Section, Source

_WITH_SOURCE = select(Document, Source).join(Document.file).join(Source).where(IS_SHOWN)


def document_by_id(session: Session, document_id: str) -> tuple[Document, Source] | None:
    row = session.execute(_WITH_SOURCE.where(Document.id == document_id)).first()
    return (row[0], row[1]) if row else None


def documents_named(
    session: Session, name: str, source_ids: Collection[str] = ()
) -> list[tuple[Document, Source]]:
    """In those sources or, with none given, in all."""
    query = _WITH_SOURCE.where(Document.name == name).order_by(Source.location)
    rows = session.execute(query.where(Source.id.in_(source_ids)) if source_ids else query)
    return [(document, source) for document, source in rows]


def sections_headed(session: Session, document_id: str, heading: str) -> list[Section]:
    """A long section is stored as several, under one heading."""
    query = select(Section).filter_by(document_id=document_id, heading=heading)
    return list(session.scalars(query.order_by(Section.position)))


def sections_in(session: Session, document_id: str, rows: slice) -> list[Section]:
    query = select(Section).filter_by(document_id=document_id).order_by(Section.position)
    return list(session.scalars(query.slice(rows.start, rows.stop)))


def count_sections(session: Session, document_id: str, before: int | None = None) -> int:
    query = select(func.count(Section.id)).filter_by(document_id=document_id)
    earlier = query if before is None else query.where(Section.position < before)
    return session.execute(earlier).scalar_one()
