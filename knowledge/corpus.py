from collections.abc import Sequence
from datetime import datetime

import numpy as np

from db.database import Database
from db.documents import all_sources, cached_vectors, count_chunks
from knowledge.access import Scope
from knowledge.encoders import Embedder
from knowledge.ids import digest

# "Heavy" and "weight" are above this cosine; "ozone" and "air" are well below.
_SYNONYM = 0.7


class Corpus:
    """Absolute measures, which the index's scaled scores cannot give."""

    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        self._sizes: dict[str, tuple[datetime | None, int]] = {}

    def size(self, scope: Scope) -> int:
        """How many chunks the scope holds. A source is counted again once it has been synced."""
        with self._database.read() as session:
            sources = [source for source in all_sources(session) if scope.covers(source)]
            for source in sources:
                counted_at, _ = self._sizes.get(source.id, (None, 0))
                if counted_at is None or counted_at != source.synced_at:
                    self._sizes[source.id] = source.synced_at, count_chunks(session, source.id)
        return sum(self._sizes[source.id][1] for source in sources)

    def nearness(self, text: str, chunks: Sequence[str]) -> float:
        """The text's cosine to the nearest of the chunks."""
        hashes = {digest(chunk): chunk for chunk in chunks}
        with self._database.read() as session:
            cached = cached_vectors(session, self._embedder.name, list(hashes))
        vectors = [np.frombuffer(values, np.float32) for values in cached.values()]
        if missing := [chunk for key, chunk in hashes.items() if key not in cached]:
            vectors.extend(self._embedder.embed_documents(missing))
        return float((np.array(vectors) @ self._embedder.embed_queries([text])[0]).max())

    def synonyms(self, sought: Sequence[str], among: Sequence[str]) -> set[str]:
        """Those of the sought words that mean much the same as one of the others."""
        if not sought or not among:
            return set()
        cosines = self._embedder.embed_queries(sought) @ self._embedder.embed_queries(among).T
        return {word for word, row in zip(sought, cosines, strict=True) if row.max() >= _SYNONYM}
