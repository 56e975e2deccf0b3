from collections.abc import Sequence

import numpy as np

from db.database import Database
from db.documents import cached_vectors
from knowledge.encoders import Embedder, Vectors
from knowledge.ids import digest


class Corpus:
    """Absolute measures, which the index's scaled scores cannot give."""

    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder

    def cosines(self, texts: Sequence[str], chunks: Sequence[str]) -> Vectors:
        """Of each text to each chunk, in no particular order."""
        hashes = {digest(chunk): chunk for chunk in chunks}
        with self._database.read() as session:
            cached = cached_vectors(session, self._embedder.name, list(hashes))
        vectors = [np.frombuffer(values, np.float32) for values in cached.values()]
        if missing := [chunk for key, chunk in hashes.items() if key not in cached]:
            vectors.extend(self._embedder.embed_documents(missing))
        return self._embedder.embed_queries(texts) @ np.array(vectors).T
