"""Measures whether two questions ask the same thing.

Their cosine is not enough: "Do you ship to Canada?" is nearer to "Do you ship to Australia?" than
most rewordings are. So the words that either has and the other lacks count against it.
"""

import re
from collections.abc import Callable

import numpy as np

from knowledge.encoders import Embedder
from knowledge.terms import content_words, stem, terms

# Between these cosines, two words go from unrelated to interchangeable.
_UNRELATED, _SYNONYM = 0.3, 0.7
_ADDED_WEIGHT, _DROPPED_WEIGHT = 0.3, 0.4
_MOST_WORDS = 40
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z]\w+")


def question_similarity(asked: str, question: str, answer: str, embedder: Embedder) -> float:
    """1 for the same words, and 0 where one name or number stands in another's place."""
    if any(is_swapped(exact, asked, question, answer) for exact in (names_in, _numbers_in)):
        return 0
    vectors = embedder.embed_queries([asked, question])
    return (
        float(vectors[0] @ vectors[1])
        - _ADDED_WEIGHT * share_missing(asked, f"{question}\n{answer}", embedder)
        - _DROPPED_WEIGHT * share_missing(question, asked, embedder)
    )


def is_swapped(exact: Callable[[str], set[str]], asked: str, question: str, answer: str) -> bool:
    """Whether each question has one of these exact terms that the other lacks."""
    known = set(terms(f"{question}\n{answer}"))
    return bool(exact(asked) - known and exact(question) - set(terms(asked)))


def names_in(text: str) -> set[str]:
    return set(terms(" ".join(_CAPITALISED.findall(text)))) - _numbers_in(text)


def _numbers_in(text: str) -> set[str]:
    return {term for term in terms(text) if any(map(str.isdigit, term))}


def share_missing(text: str, other: str, embedder: Embedder) -> float:
    """How much of a text's meaning lies in words that the other text has nothing like."""
    own, others = _distinct_words(text), _distinct_words(other)
    if not own or not others:
        return 1
    whole, *words = embedder.embed_queries([text, *own])
    weights = np.square(np.array(words) @ whole)
    nearest = (np.array(words) @ embedder.embed_queries(others).T).max(axis=1)
    missing = np.clip((_SYNONYM - nearest) / (_SYNONYM - _UNRELATED), 0, 1)
    held = set(terms(other))
    missing[[stem(word) in held for word in own]] = 0
    return float(weights @ missing / weights.sum())


def _distinct_words(text: str) -> list[str]:
    return list(dict.fromkeys(content_words(text)))[:_MOST_WORDS]
