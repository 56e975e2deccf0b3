"""Predicts whether a sentence leaves its subject to the text around it."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files

from knowledge.encoders import Embedder, Vectors
from knowledge.lazy import locked_cached_property
from pipelines.classifier.features import features
from pipelines.classifier.regression import fit, softmax
from pipelines.classifier.sentence_roles import Role, role_examples
from pipelines.classifier.training import cached, one_hot

_LABELS = _VAGUE, _SPECIFIC = "vague", "specific"


class VaguenessModel:
    """Tells "How long will it take?" from "How long does a refund take?". Loaded at first use."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def probabilities(self, sentences: Sequence[str]) -> Vectors:
        return softmax(features(sentences, self._embedder) @ self._weights)[:, 0]

    @locked_cached_property
    def _weights(self) -> Vectors:
        labelled = _examples()

        def train() -> Vectors:
            rows = features([text for _, text in labelled], self._embedder)
            return fit(rows, one_hot(labelled, _LABELS))

        return cached(train, ["features.py", "regression.py"], self._embedder.name, labelled)


def _examples() -> list[tuple[str, str]]:
    own = tomllib.loads((files(__package__) / "vague_examples.toml").read_text("utf-8"))
    labelled = [(_VAGUE, text) for text in own[_VAGUE].splitlines()]
    for role, text in role_examples():
        if role in (Role.REQUEST, Role.SYMPTOM):
            labelled.append((_SPECIFIC, text))
        elif role is Role.FILLER and text.endswith("?"):
            labelled.append((_VAGUE, text))
    return labelled
