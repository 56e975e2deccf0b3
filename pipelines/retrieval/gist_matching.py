"""Compares a long message with a curated question by its gist, where that is safe.

A gist leaves out the story, and so matches many more questions than the whole message does. The
rules here keep it from those that only the story would tell apart.
"""

import re
from dataclasses import dataclass

from knowledge.encoders import Embedder
from knowledge.terms import terms
from pipelines.classifier.sentence_roles import Role
from pipelines.classifier.vagueness import VaguenessModel
from pipelines.retrieval.follow_ups import points_back
from pipelines.retrieval.gist import Sentence, gist_of, key_sentences
from pipelines.retrieval.similarity import is_swapped, names_in, question_similarity, share_missing

_DISCOUNT = 0.1
# Enough to beat any document, but not for the answer to be shown without its question.
_HIGHEST_SIMILARITY = 0.8
# In between, a sentence is too vague to find an answer, but may still rule one out.
_MAYBE_VAGUE, _SURELY_VAGUE = 0.5, 0.75
_TERMS_TO_OUTWEIGH_A_PRONOUN = 6
_MOST_MISSING = 0.5
# Two reports of one error differ in the address. A port or a version is another problem.
_IP_ADDRESS = re.compile(r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")


@dataclass(frozen=True)
class Gist:
    """What a long message asks."""

    text: str
    points: tuple[str, ...]
    """Its key sentences, with any other question in the message. An answer must cover each."""
    message: str


class GistMatcher:
    """Reads the gist of a long message, and scores curated answers against it."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._vagueness = VaguenessModel(embedder)

    def gist(self, message: str) -> Gist | None:
        """None for a short message, and where the gist names neither an error nor a subject."""
        sentences = key_sentences(message)
        if not sentences:
            return None
        vagueness = self._vagueness.probabilities([each.text for each in sentences])
        judged = list(zip(sentences, vagueness, strict=True))
        if not any(each.in_gist and _stands_alone(each, vague) for each, vague in judged):
            return None
        points = (each.text for each, vague in judged if each.in_gist or vague < _SURELY_VAGUE)
        return Gist(gist_of(message), tuple(points), message)

    def similarity(self, gist: Gist, question: str, answer: str) -> float:
        asked, question = _without_addresses(gist.text), _without_addresses(question)
        # The story may name the product that the gist does not.
        if is_swapped(names_in, gist.message, question, answer):
            return 0
        if len(gist.points) > 1 and any(
            share_missing(_without_addresses(point), f"{question}\n{answer}", self._embedder)
            > _MOST_MISSING
            for point in gist.points
        ):
            return 0
        score = question_similarity(asked, question, answer, self._embedder)
        return min(score - _DISCOUNT, _HIGHEST_SIMILARITY)

    def fits_any_story(self, question: str) -> bool:
        """Whether it only points back, as "Can I just charge it up?" does."""
        return _points_to_story(question) and bool(
            self._vagueness.probabilities([question])[0] >= _MAYBE_VAGUE
        )


def _stands_alone(sentence: Sentence, vagueness: float) -> bool:
    is_specific = vagueness < _MAYBE_VAGUE and not _points_to_story(sentence.text)
    return is_specific or sentence.role is Role.ERROR


def _points_to_story(text: str) -> bool:
    """In "Can it go in the dishwasher?" the words are specific, but "it" decides the answer."""
    return points_back(text) and len(terms(text)) < _TERMS_TO_OUTWEIGH_A_PRONOUN


def _without_addresses(text: str) -> str:
    return _IP_ADDRESS.sub("", text)
