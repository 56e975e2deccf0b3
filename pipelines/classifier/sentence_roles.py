"""Predicts the part that a sentence plays in a message: the request, an error, the story.

The model reads a sentence's form and not its subject, so it carries over from one product to
another. It needs no embedder, and so is quick enough to title every row of a page.
"""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files
from itertools import pairwise
from operator import itemgetter

import numpy as np
from more_itertools import map_reduce

from knowledge.encoders import Vectors
from knowledge.terms import content_words
from pipelines.classifier.clauses import is_question
from pipelines.classifier.kinds import MessageKind
from pipelines.classifier.regression import fit, softmax
from pipelines.classifier.training import cached, examples, one_hot

# A date, a time or an address is one token.
_TOKEN = re.compile(r"\d+(?:[.:/-]\d+)+|[^\W_]+|\S")
# A word in fewer examples than this belongs to their subject, and only its shape is kept.
_FEWEST_EXAMPLES = 3
_STEM_LETTERS = 5
_MOST_WORDS_COUNTED = 6
_ROW_LENGTH = 1.5
_BIAS = ""


class Role(StrEnum):
    """sentence_examples.toml defines each one."""

    REQUEST = auto()
    SYMPTOM = auto()
    ERROR = auto()
    ROUTINE = auto()
    STORY = auto()
    FILLER = auto()


class RoleModel:
    """Logistic regression over a sentence's common words, word shapes and length."""

    def __init__(self, labelled: Sequence[tuple[str, str]]) -> None:
        counts = Counter(word for _, text in labelled for word in set(_tokens(text.lower())))
        self._common = {word for word, count in counts.items() if count >= _FEWEST_EXAMPLES}
        # Many people type neither capitals nor question marks.
        labelled = [*labelled, *((role, text.lower().rstrip("?.!")) for role, text in labelled)]
        described = [self._features(text) for _, text in labelled]
        self._columns = {name: at for at, name in enumerate(sorted(set().union(*described)))}
        targets = one_hot(labelled, list(Role))

        def train() -> Vectors:
            rows = np.zeros((len(described), len(self._columns)), np.float32)
            for row, features in zip(rows, described, strict=True):
                row[self._known(features)] = _value(features)
            return fit(rows, targets)

        inputs = [(sorted(each), _value(each)) for each in described]
        self._weights = cached(train, ["regression.py"], inputs, targets.tolist())

    def probabilities(self, sentences: Sequence[str]) -> Vectors:
        """A row for each sentence, and a column for each role in the order of `Role`."""
        described = map(self._features, sentences)
        scores = [_value(each) * self._weights[self._known(each)].sum(axis=0) for each in described]
        return softmax(np.array(scores))

    def _known(self, features: set[str]) -> list[int]:
        return sorted(self._columns[name] for name in features if name in self._columns)

    def _features(self, sentence: str) -> set[str]:
        tokens = _tokens(sentence)
        form = [each.lower() if each.lower() in self._common else _shape(each) for each in tokens]
        length = len(content_words(sentence))
        return {
            _BIAS,
            *form,
            *map(" ".join, pairwise(["<start>", *form, "<end>"])),
            *(f"<length {n} {length > n}>" for n in range(_MOST_WORDS_COUNTED)),
            *(
                f"<letters {word[at : at + _STEM_LETTERS]}>"
                for word in map(str.lower, tokens)
                for at in range(len(word) - _STEM_LETTERS + 1)
            ),
        }


def role_examples() -> list[tuple[Role, str]]:
    own = tomllib.loads((files(__package__) / "sentence_examples.toml").read_text("utf-8"))
    return [(role, text) for role in Role for text in own[role].splitlines()]


@cache
def role_model() -> RoleModel:
    labelled = role_examples()
    # The classifier's examples add variety, but all of its questions would outweigh the rest.
    routed = map_reduce(examples(), itemgetter(0), itemgetter(1))
    questions = list(filter(is_question, routed[MessageKind.QUESTION]))[::2]
    labelled += [(Role.REQUEST, _as_sentence(text)) for text in questions]
    labelled += [(Role.FILLER, _as_sentence(text)) for text in routed[MessageKind.PLEA]]
    return RoleModel(labelled)


def _as_sentence(example: str) -> str:
    """The classifier's examples have no capital and no final mark."""
    return example[0].upper() + example[1:].rstrip("?") + ("?" if is_question(example) else ".")


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).replace("’", "'"))


def _shape(token: str) -> str:
    if any(map(str.isdigit, token)):
        return "<number>"
    if not token.isalpha():
        return token
    if token.isupper():
        return "<upper>"
    return "<title>" if token.istitle() else "<lower>" if token.islower() else "<mixed>"


def _value(features: set[str]) -> float:
    """What each feature counts for, so that long and short sentences weigh the same."""
    return float(_ROW_LENGTH / len(features) ** 0.5)
