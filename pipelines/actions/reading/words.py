"""Bringing typed English to one spelling, so that the rules can stay simple."""

import re
from collections.abc import Iterable

KEYWORDS = (
    "warranty guarantee order package parcel delivery delivered shipment shipped shipping tracking "
    "status ticket human person someone somebody speak talk representative support escalate "
    "defective faulty broken damaged received arrived arrive stopped working expire expired "
    "covered serial product weather forecast temperature calculate please where under still"
)
# Real words that are one slip away from a keyword.
LOOKALIKES = (
    "older whether states statue stats broker humane parson persons spear speaks steak talks tall "
    "task tank were under till sill stall shopping shopped skipped slipped tacking tracing "
    "trucking warrant ordered cereal deliver receiver receive converted fault damage stepped "
    "wording expires arrives produce delivers supports peak take tail tale tack empire "
    "prison faculty starts wheel detective serbia skill silly spill spark sneak slipping skipping "
    "ticked persona packaged pleased statute"
)
BY_EAR = {
    "warranty": re.compile(r"w[aeo]r+[aeiou]?n+t[aeiy]+"),
    "guarantee": re.compile(r"g[au]+r+[aeiu]n+t[eiy]+"),
}
SHORTHAND = {
    "u": "you", "ur": "your", "r": "are", "pls": "please", "plz": "please", "thx": "thanks",
    "wanna": "want to", "gimme": "give me", "lemme": "let me", "im": "i am", "ive": "i have",
    "whats": "what is", "wheres": "where is", "hows": "how is", "whens": "when is", "wat": "what",
    "its": "it is", "thats": "that is", "cant": "can not", "cannot": "can not", "wont": "will not",
    "dont": "do not", "doesnt": "does not", "didnt": "did not", "isnt": "is not", "teh": "the",
    "hasnt": "has not", "havent": "have not", "wasnt": "was not", "arent": "are not",
    "whr": "where", "wen": "when", "wher": "where", "hw": "how", "tlk": "talk", "w": "with",
}  # fmt: skip


def plain(text: str) -> str:
    """Lower-case words between single spaces, with contractions and typos undone."""
    text = re.sub(r"\bi['’]?d(?= (?:like|love|rather|prefer|appreciate))", "i would", text.lower())
    words = re.findall(r"\w+", re.sub(r"['’]", "", text))
    return " ".join(SHORTHAND.get(word) or _mended(word) for word in words)


def _mended(word: str) -> str:
    keywords = KEYWORDS.split()
    if len(word) < 4 or word in keywords or word.removesuffix("s") in keywords:
        return word
    return word if word in LOOKALIKES.split() else closest(word, keywords) or word


def closest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that the word is, or is a likely slip for."""
    similar = [other for other in candidates if other[0] == word[0]]
    if word in similar:
        return word
    return next((other for other in similar if _is_slip(word, other)), None)


def _is_slip(typed: str, meant: str) -> bool:
    if min(len(typed), len(meant)) < 4 or abs(len(typed) - len(meant)) > 2:
        return False
    by_ear = meant in BY_EAR and BY_EAR[meant].fullmatch(typed)
    return bool(by_ear or _deletions(typed) & _deletions(meant))


def _deletions(word: str) -> set[str]:
    """Two words share one of these when a letter is added, lost, changed or moved."""
    return {word, *(word[:index] + word[index + 1 :] for index in range(len(word)))}
