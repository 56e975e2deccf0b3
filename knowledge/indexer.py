"""Makes the index agree with SQL. It compares the two, so it resumes after any interruption."""

from collections.abc import Callable, Sequence

import numpy as np
from more_itertools import chunked

from db.database import Database
from db.documents import Source, Vector, chunks_embedded, chunks_with_vectors
from knowledge.encoders import Embedder
from knowledge.index import Entry, Index
from knowledge.terms import terms

OnProgress = Callable[[str, int, int], None]
"""Receives a stage's name, how much of it is done, and its total."""

_INDEX_BATCH = 1000
_EMBED_BATCH = 64


class Indexer:
    def __init__(self, database: Database, index: Index, embedder: Embedder) -> None:
        self._database = database
        self._index = index
        self._embedder = embedder

    def catch_up(self, source: Source, on_progress: OnProgress) -> int:
        """Keywords go live first and vectors follow. Returns how many texts it embedded."""
        model = self._embedder.name
        with self._database.read() as session:
            embedded = chunks_embedded(session, source.id, model)
        held = self._index.contents(source.id)
        if gone := held.keys() - embedded.keys():
            self._index.remove(gone)
        outdated = [
            chunk_id
            for chunk_id, has_vector in embedded.items()
            if held.get(chunk_id) != (source.audience, model if has_vector else "")
        ]
        for batch in chunked(outdated, _INDEX_BATCH):
            self._put(source, batch)

        waiting = [chunk_id for chunk_id, has_vector in embedded.items() if not has_vector]
        count = done = 0
        for batch in chunked(waiting, _EMBED_BATCH):
            count += self._embed(batch)
            self._put(source, batch)
            done += len(batch)
            on_progress("Embedding", done, len(waiting))
        return count

    def _embed(self, chunk_ids: Sequence[str]) -> int:
        model = self._embedder.name
        with self._database.read() as session:
            rows = chunks_with_vectors(session, chunk_ids, model)
        texts = {chunk.content_hash: chunk.text for chunk, vector in rows if vector is None}
        if texts:
            vectors = self._embedder.embed_documents(list(texts.values()))
            with self._database.write() as session:
                for content_hash, vector in zip(texts, vectors, strict=True):
                    values = vector.tobytes()
                    session.merge(Vector(model=model, content_hash=content_hash, values=values))
        return len(texts)

    def _put(self, source: Source, chunk_ids: Sequence[str]) -> None:
        model = self._embedder.name
        with self._database.read() as session:
            rows = chunks_with_vectors(session, chunk_ids, model)
        entries = [
            Entry(
                chunk_id=chunk.id,
                source_id=source.id,
                audience=source.audience,
                terms=" ".join(terms(chunk.text)),
                model=model if vector else "",
                vector=np.frombuffer(vector, np.float32) if vector else None,
            )
            for chunk, vector in rows
        ]
        self._index.put(entries)
