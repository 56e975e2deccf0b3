from collections.abc import Sequence

import numpy as np
from google import genai
from google.genai import types
from google.genai.errors import APIError
from more_itertools import chunked

from knowledge.encoders import EmbeddingError, GiveWay, Vectors, unit_length

_MOST_TEXTS = 100
# A sync can wait out a minute's quota. A question cannot, and is searched by keyword instead.
_PATIENT = types.HttpOptions(
    timeout=60_000, retry_options=types.HttpRetryOptions(attempts=7, initial_delay=1)
)
_PROMPT = types.HttpOptions(timeout=10_000)
_WITH_TASK_TYPES = "gemini-embedding-001"


class GeminiEmbedder:
    def __init__(self, model: str, dimensions: int, api_key: str) -> None:
        self.name = f"{model} at {dimensions}"
        self._model = model
        self._dimensions = dimensions
        self._client = genai.Client(api_key=api_key, vertexai=False)

    def embed_documents(self, texts: Sequence[str], give_way: GiveWay | None = None) -> Vectors:
        """The work is done elsewhere, so there is nothing to give way with."""
        return self._embed(texts, "RETRIEVAL_DOCUMENT", _PATIENT)

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        return self._embed(texts, "RETRIEVAL_QUERY", _PROMPT)

    def _embed(self, texts: Sequence[str], task: str, http: types.HttpOptions) -> Vectors:
        config = types.EmbedContentConfig(
            task_type=task if self._model == _WITH_TASK_TYPES else None,
            output_dimensionality=self._dimensions,
            http_options=http,
        )
        rows = [
            row for batch in chunked(texts, _MOST_TEXTS) for row in self._request(batch, config)
        ]
        if len(rows) != len(texts) or any(len(row) != self._dimensions for row in rows):
            raise EmbeddingError("Gemini left out some vectors. Try again.")
        # Only vectors of the full length come normalised.
        return unit_length(np.array(rows, np.float32))

    def _request(self, texts: list[str], config: types.EmbedContentConfig) -> list[list[float]]:
        # Newer models would take a list of bare strings for the parts of one text.
        contents: list[types.ContentUnion] = [types.UserContent(text) for text in texts]
        try:
            reply = self._client.models.embed_content(
                model=self._model, contents=contents, config=config
            )
        except Exception as error:  # The SDK lets its transport's errors through.
            fault = f"HTTP {error.code}" if isinstance(error, APIError) else type(error).__name__
            raise EmbeddingError(
                f"Gemini gave no embeddings ({fault}). "
                "Check GEMINI_API_KEY, your quota and knowledge.embedding_model."
            ) from error
        return [embedding.values or [] for embedding in reply.embeddings or []]
