"""A symptom is rarely told in a manual's words, while the controls that it mentions are."""

import re

_SYMPTOM = re.compile(
    r"""\b(?:
        (?:wo|does|is|are|did)n[’']?t | (?:will|does|is)\ not | not\ \w+ing | keeps\ \w+ing
        | stopped | stuck | broken | (?:is|went|goes|stays)\ (?:black|blank|dark|dead|frozen)
    )\b""",
    re.I | re.X,
)
_REMEDY = re.compile(r"troubleshoot|^\W*(?:problem|symptom|issue|fault)s?(?::| \|)", re.I | re.M)


def is_remedy_for(query: str, text: str) -> bool:
    """Whether the query tells of a fault, and the text is of the kind that mends one."""
    return bool(_SYMPTOM.search(query)) and is_remedy(text)


def is_remedy(text: str) -> bool:
    return bool(_REMEDY.search(text))
