import re

MINE = r"(?:my|our)"
GAP = r"(?: \w+){0,3}?"
LONG_GAP = r"(?: \w+){0,8}?"


def any_of(*patterns: str) -> re.Pattern[str]:
    """Matches any of them as whole words."""
    return re.compile("|".join(rf"\b(?:{pattern})\b" for pattern in patterns))


OPENING = re.compile(
    r"^(?:(?:hi|hello|hey|there|yo|ok|okay|so|well|um|and|also|but|then|now|just|please|kindly|"
    r"sorry|actually|thanks|thank you|ugh|yes|bot|quick question|"
    # In "no need for a ticket" the word carries the meaning.
    r"no(?! (?:need|more|luck|change|joy|tickets?|support|humans?|person|agent|staff|one)\b))\b ?)*"
)
QUESTION = any_of(
    r"^(?:how|what|why|when|where|which|who|is|are|does|do|did|can|could|should|will|would)"
)
IDLE_QUESTION = any_of(
    r"^\w+(?: \w+){0,2}$|^what (?:do|should|can) (?:i|we|you) do|^what are my options|going on",
    r"^(?:can|could|will|would) (?:you|someone|anyone)(?: please)? (?:help|check|look|tell me$)",
)
HOW_TO = any_of(
    r"how (?:do|can|could|should|would|does|might) (?:i|we|you|one|a|an|the|my|users?|someone)",
    r"how to|(?:way|steps|instructions|procedure|process|guide) (?:to|for|of)",
    r"where (?:do|can|should|would) (?:i|we)|is it possible|what (?:do|should|can) (?:i|we) do",
    r"what (?:does|do)(?: \w+){1,8} mean",
)
SUPPOSING = any_of(
    r"^if(?! possible)|what if|in case|what happens|suppose|in general|usually|typically|normally",
)
CORRECTION = any_of(r"sorry|oops|typo|actually|meant?|wrong|correct\w*|mistake|mistyped|instead")
ASKS_ABOUT_REFERENCE = any_of(r"^xref|(?:is|for|on|of|about|my|meant|has|check|track|and|no) xref")
REFERS_BACK = any_of(r"it|that|this|still|again|tried|same|else|too|either|not (?:help|work)\w*")
