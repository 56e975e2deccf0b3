import re


def storable(text: str) -> str:
    """PostgreSQL stores no NUL, and UTF-8 has no half of a surrogate pair."""
    return re.sub("[\0\ud800-\udfff]", "", text)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
