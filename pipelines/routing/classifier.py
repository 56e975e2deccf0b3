"""What kind of message this is, by its likeness to examples."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from knowledge.encoders import Embedder, Vectors

QUESTION = "question"
RUDE = "rude"
_SHARPNESS = 2.0
_RIDGE = 0.3
_SMALL_TALK = 0.5
_MARGIN = 0.15
_READ_CHARACTERS = 400


@dataclass(frozen=True)
class Reading:
    question: float
    small_talk: float
    rude: float
    small_talk_kind: str

    @property
    def is_small_talk(self) -> bool:
        """A question taken for chat goes unanswered, so chat has to win by a margin."""
        return self.small_talk >= max(_SMALL_TALK, self.question + _MARGIN)


class Classifier:
    """Kernel ridge regression on sentence vectors: it fits in milliseconds, so at each start."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        by_kind = tomllib.loads(files(__package__).joinpath("examples.toml").read_text("utf-8"))
        examples = [(kind, text) for kind, lines in by_kind.items() for text in lines.splitlines()]
        self._kinds = list(by_kind)
        self._examples = embedder.embed_queries([_bare(text) for _, text in examples])
        targets = np.array([[kind == each for each in self._kinds] for kind, _ in examples], float)
        kernel = self._likeness(self._examples) + _RIDGE * np.eye(len(examples))
        self._weights = np.linalg.solve(kernel, targets)

    def read(self, text: str) -> Reading:
        vector = self._embedder.embed_queries([_bare(text)])
        scores = dict(zip(self._kinds, (self._likeness(vector) @ self._weights)[0], strict=True))
        question, rude = scores.pop(QUESTION), scores.pop(RUDE)
        return Reading(
            question=_unit(question),
            small_talk=_unit(sum(scores.values())),
            rude=_unit(rude),
            small_talk_kind=max(scores, key=scores.__getitem__),
        )

    def _likeness(self, vectors: Vectors) -> Vectors:
        return np.asarray(np.exp(_SHARPNESS * (vectors @ self._examples.T - 1)))


def _bare(text: str) -> str:
    return text[:_READ_CHARACTERS].strip(" ?!.")


def _unit(score: float) -> float:
    return float(min(max(score, 0), 1))
