"""Which of somebody's products or orders a message means."""

import re
from collections.abc import Sequence

from db.records import key_of
from pipelines.actions.reading.words import closest, plain

UNTELLING = {"the", "and", "for", "with", "new", "one", "two", "pack", "set", "product", "order"}
LONGEST_RUN = 6
ORDINALS = {
    "first": 0, "1": 0, "1st": 0, "former": 0, "second": 1, "2": 1, "2nd": 1, "third": 2, "3": 2,
    "3rd": 2, "4": 3, "5": 4, "6": 5, "7": 6, "8": 7, "9": 8, "10": 9, "last": -1, "latter": -1,
}  # fmt: skip
FILLERS = (
    "and what how about the my a an it is was one that this i meant mean sorry oops no not wait oh "
    "actually for of please thanks number serial order typo correct right wrong should be xref try "
    "other too also then instead here you go ok okay yes correction made gave real bad check both"
)


def named(words: str, names: Sequence[str]) -> list[int]:
    """The positions of the names that share the most words with the message."""
    said = set(words.split())
    scores = [sum(_is_said(part, said) for part in _parts(name)) for name in names]
    best = max(scores, default=0)
    return [position for position, score in enumerate(scores) if best and score == best]


def within(reference: str, names: Sequence[str]) -> bool:
    return any(key_of(reference) in key_of(name) for name in names)


def only_names(words: str, names: Sequence[str]) -> bool:
    """Whether the message does nothing but point at something, as "no, the lamp" does."""
    return all(word in ORDINALS or named(word, names) for word in telling(words))


def telling(words: str) -> list[str]:
    return [word for word in words.split() if word not in FILLERS.split()]


def ordinal(words: str) -> int | None:
    """The position that "the second one" picks from a list."""
    picked = telling(words)
    return ORDINALS.get(picked[0]) if len(picked) == 1 else None


def spelled_out(text: str, keys: Sequence[str]) -> list[int]:
    """The positions of the keys that the text holds, with any spacing or punctuation."""
    pieces = [key_of(piece) for piece in re.findall(r"[^\W_]+", text)]
    runs = {
        "".join(pieces[start : start + length])
        for start in range(len(pieces))
        for length in range(1, LONGEST_RUN + 1)
    }
    return [position for position, key in enumerate(keys) if len(key) >= 5 and key in runs]


def _parts(name: str) -> set[str]:
    words = plain(name).split()
    return {word for word in words if word not in UNTELLING and not re.fullmatch(r"\d|\D\D?", word)}


def _is_said(part: str, said: set[str]) -> bool:
    if part in said or f"{part}s" in said or part.removesuffix("s") in said:
        return True
    if not part.isalpha():
        return False
    if len(part) <= 5:  # Any other slip in a short word makes a different word.
        return any(word[0] == part[0] and sorted(word) == sorted(part) for word in said)
    return bool(closest(part, said)) or any(
        len(word) > 5 and part.startswith(word) for word in said
    )
