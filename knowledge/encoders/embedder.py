import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from knowledge.encoders import Vectors
from knowledge.encoders.bert import Bert, Tokens, windows
from knowledge.encoders.cache import POOLING_CONFIG_FILE, SENTENCE_CONFIG_FILE


class LocalEmbedder:
    """A sentence-transformers model. A text past its limit is the mean of its windows."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._bert = Bert(name)
        folder = self._bert.folder
        self._window = _config(folder / SENTENCE_CONFIG_FILE).get("max_seq_length", 256) - 2
        self._first_token_only = _config(folder / POOLING_CONFIG_FILE).get("pooling_mode_cls_token")

    def embed_documents(self, texts: Sequence[str]) -> Vectors:
        bert = self._bert
        pieces = [windows(bert.tokenize(text), self._window) for text in texts]
        inputs = [Tokens([bert.start, *ids, bert.end]) for piece in pieces for ids in piece]
        starts = np.cumsum([0, *map(len, pieces[:-1])])
        sums = np.add.reduceat(bert.run(inputs, self._pooled), starts)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        return self.embed_documents(texts)

    def _pooled(self, output: Any, batch: list[Tokens]) -> Vectors:
        states = np.asarray(output.last_hidden_state)
        lengths = [1 if self._first_token_only else len(tokens.ids) for tokens in batch]
        return np.array(
            [row[:size].mean(axis=0) for row, size in zip(states, lengths, strict=True)]
        )


def _config(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_bytes())) if file.exists() else {}
