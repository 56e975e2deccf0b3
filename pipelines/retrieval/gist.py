"""Cuts a long message down to its question or its error, in the asker's own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from more_itertools import unique_everseen

from knowledge.encoders import Vectors
from knowledge.formats.text import one_line
from knowledge.terms import terms, words
from pipelines.attachments.rarity import kind_of
from pipelines.classifier.sentence_roles import Role, role_model
from pipelines.retrieval.follow_ups import points_back

FENCE = "```"

_LONGEST_PLAIN = 160
# An error names a problem more exactly than the question that comes with it.
_WORTH = {Role.ERROR: 2, Role.REQUEST: 1, Role.SYMPTOM: 1}
# The second best sentence is kept if it is worth this share of the best.
_SECOND_SHARE = 0.6
# Below this, no sentence stands out, and the message is told by its opening.
_LEAST_WORTH = 0.4
_LIKELY = 0.5
_TERMS_TO_STAND_ALONE = 4
_READ_AT_EACH_END = 40
_LONGEST_SENTENCE = 300
# Unlike in a document, a sentence in a chat often starts in lower case.
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=[。？！])")
_LEADING_TIME = re.compile(r"\[?(?:\d+[-/]\d+[-/]\d+[ T])?\d\d:\d\d:\d\d[\d.,:+Z-]*\]?\s+")
_PARTICULAR = re.compile(r"(?<!\S)[^\s/\\]*[/\\][^\s/\\]*[/\\]\S*|(?<!\d)\d+(?:[.:/-]\d+){2,}")


@dataclass(frozen=True)
class Sentence:
    """A sentence or a pasted line, with its likeliest role."""

    text: str
    role: Role
    in_gist: bool


def is_plain(message: str) -> bool:
    """Whether it is too short to hold a story, and has nothing pasted in."""
    return len(message) <= _LONGEST_PLAIN and FENCE not in message


@lru_cache(maxsize=1024)
def gist_of(message: str) -> str:
    """The one or two sentences or pasted lines that say most about the problem, on one line."""
    found = _distinct_sentences(message)
    if not found:
        return _clipped(one_line(message))
    best = _best(_worth(role_model().probabilities(found)))
    if not best:
        return _clipped(" ".join(found))
    if len(best) == 1 and best[0] and _needs_context(found[best[0]]):
        best.append(best[0] - 1)
    return " ".join(found[at] for at in sorted(best))


def key_sentences(message: str) -> list[Sentence]:
    """Those that stand out in a long message, and its other requests. A plain one has none."""
    found = _distinct_sentences(message)
    if not found:
        return []
    probabilities = role_model().probabilities(found)
    best, roles = _best(_worth(probabilities)), list(Role)
    return [
        Sentence(text, roles[row.argmax()], in_gist=at in best)
        for at, (text, row) in enumerate(zip(found, probabilities, strict=True))
        if at in best or row[roles.index(Role.REQUEST)] >= _LIKELY
    ]


def without_particulars(gist: str) -> str:
    """Without the paths, addresses and dates that differ between two reports of one error."""
    bare = _PARTICULAR.sub("", gist)
    return bare if words(bare) else gist


def _distinct_sentences(message: str) -> list[str]:
    found = [] if is_plain(message) else list(unique_everseen(_sentences(message), kind_of))
    # People say what they want before a long paste or after it, and a log ends in its error.
    del found[_READ_AT_EACH_END:-_READ_AT_EACH_END]
    return found


def _worth(probabilities: Vectors) -> Vectors:
    return np.asarray(probabilities @ np.array([_WORTH.get(role, 0) for role in Role]))


def _best(worth: Vectors) -> list[int]:
    if worth.max() < _LEAST_WORTH:
        return []
    return [at for at in np.argsort(-worth)[:2] if worth[at] >= _SECOND_SHARE * worth.max()]


def _needs_context(sentence: str) -> bool:
    """A question such as "Can it be undone?" is about the sentence before it."""
    return points_back(sentence) and len(terms(sentence)) < _TERMS_TO_STAND_ALONE


def _sentences(message: str) -> Iterator[str]:
    for at, piece in enumerate(message.split(FENCE)):
        for line in map(one_line, piece.splitlines()):
            time = _LEADING_TIME.match(line)
            is_pasted = at % 2 or time
            parts = [line[time.end() if time else 0 :]] if is_pasted else _SENTENCE_END.split(line)
            yield from (_clipped(part.strip()) for part in parts if words(part))


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_SENTENCE else f"{text[: _LONGEST_SENTENCE - 1]}…"
