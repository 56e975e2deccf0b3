"""The place in a question about the weather. Only the weather service knows if it is one."""

import re

from knowledge.terms import STOP_WORDS

_TIME = re.compile(
    r"[ ,]+(?:(?:for )?(?:today|tomorrow|tonight)|(?:right )?now|currently|these days|"
    r"at the moment|lately|(?:this|next) \w+|please|thanks|atm|rn)\b",
    re.IGNORECASE,
)
_PLACE = re.compile(
    r".*?\b(?:in|for|at) (?:the )?(.+)|weather (?!forecast)(\w[\w ]*)|(\w+(?: \w+)?) weather",
    re.IGNORECASE,
)
_LONGEST_NAME = 5


def place_in(text: str, *, bare: bool = False) -> str:
    """Empty if it names none. With `bare`, the text may be the name and no more."""
    said = _TIME.sub("", text).strip(" ?!.")
    found = _PLACE.fullmatch(said)
    place = "".join(found.groups("")) if found else said if bare else ""
    parts = place.lower().split()
    is_name = 0 < len(parts) <= _LONGEST_NAME and STOP_WORDS.isdisjoint((parts[0], parts[-1]))
    return place.title() if is_name and not any(map(str.isdigit, place)) else ""
