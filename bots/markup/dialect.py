import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

# Breaks up a sequence that a platform would act on, and leaves it looking the same.
INVISIBLE = "\u200b"


@dataclass(frozen=True)
class Dialect:
    """How one platform spells things."""

    limit: int
    """The most characters in one message."""
    marks: Mapping[str, str]
    """What goes around `strong`, `em` and `s` text."""
    bullet: str
    small: str
    """What begins a line of small print."""
    names_languages: bool
    escape: Callable[[str], str]
    escape_code: Callable[[str], str]
    link: Callable[[str, str | None], str]
    """From an address, and an escaped label if it has one."""
    unbreakable: re.Pattern[str]
    """Links and escapes, which a cut must not fall inside."""


def defuse_broadcasts(text: str) -> str:
    return re.sub(r"@(?=(?:here|channel|everyone)\b(?!\.\w))", f"@{INVISIBLE}", text)


def defuse_fences(text: str) -> str:
    return re.sub(r"(?<=`)(?=``)|(?<=``)(?=`)", INVISIBLE, text)
