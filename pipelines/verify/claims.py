"""What a sentence asserts, as far as its words alone can tell."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from knowledge.markdown.rendering import plain
from knowledge.terms import STOP_WORDS, stem, words
from pipelines.verify.spelling import respelled

# Words that hold an answer together and assert nothing.
_CONNECTIVE = """
    yes sure okay sorry apologize apologise confusion understand correct indeed glad happy hope help
    let know need want like follow following step steps here however therefore additionally instead
    example instance include includes including such other another more further first then next
    finally simply easily using use used make get try take find way ways well both each either only
    still even while during within over through before because since due various several specific
    important note typically usually approximately around up out one own able allows provides
    go navigate open select choose pick click tap press check enter type run command
    unfortunately currently breakdown
"""
_NEGATION = re.compile(r"n[’']t\b|\bcannot\b|\bnon-|\bun(?!der)(?=\w+(?:able|ed)\b)", re.I)
_NEGATIONS = frozenset({"not", "never", "no"})
_FUNCTION_WORDS = STOP_WORDS | frozenset(_CONNECTIVE.split()) | _NEGATIONS | {"ca", "wo"}
# Short of this, a stemmer keeps apart words that mean the same, such as child and children.
_STEM_LENGTH = 5


@dataclass(frozen=True)
class Claim:
    terms: frozenset[str]
    negated: frozenset[str]
    """The terms that directly follow a "not"."""
    measures: dict[str, frozenset[str]]
    """The numbers that stand before each term, as in "24 months"."""

    @classmethod
    def of(cls, markdown: str) -> Self:
        # A leading "No," answers the question, and denies nothing in its own sentence.
        text = re.sub(r"^No[,.!]", "", _NEGATION.sub(" not ", respelled(plain(markdown))))
        kept = [
            _term(word) for word in words(text) if word in _NEGATIONS or word not in _FUNCTION_WORDS
        ]
        measures: dict[str, frozenset[str]] = {}
        for number, unit in pairwise(kept):
            if number.isdigit() and unit.isalpha():
                measures[unit] = measures.get(unit, frozenset()) | {number}
        negated = frozenset(term for word, term in pairwise(kept) if word in _NEGATIONS)
        return cls(frozenset(kept) - _NEGATIONS, negated, measures)

    @property
    def numbers(self) -> set[str]:
        return set(filter(str.isdigit, self.terms))


def _term(word: str) -> str:
    return stem(word)[:_STEM_LENGTH] if word.isalpha() else word
