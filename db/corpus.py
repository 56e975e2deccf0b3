"""Questions about the stored documents as a whole."""

from collections.abc import Collection

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from db.documents import Chunk, Document, File, Section, Vector


def count_chunks(session: Session, source_id: str) -> int:
    query = select(func.count()).select_from(Chunk).join(Section).join(Document).join(File)
    return session.execute(query.where(File.source_id == source_id)).scalar_one()


def cached_vectors(session: Session, model: str, hashes: Collection[str]) -> dict[str, bytes]:
    query = select(Vector).where(Vector.model == model, Vector.content_hash.in_(hashes))
    return {vector.content_hash: vector.values for vector in session.scalars(query)}
