"""The hard facts of a text, in one spelling each: what must never be made up."""

import html
import re
import unicodedata

from knowledge.contacts import EMAIL, LINK

_DOMAIN = re.compile(
    r"(?<![\w.-])(?:\w[\w-]*\.)+(?:[a-z]{2,}|[A-Z]{2,})\b(?:/[^\s<>\"`|\])]*[\w/])?"
)
_LINK_TARGET = re.compile(r"\]\(\s*<?(?:mailto:|tel:)?([^\s()<>]+)")
_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
_TOKEN = re.compile(r"[^\W_]+(?:(?:[-_]|(?<=\d)[.,:/](?=\d))[^\W_]+)*", re.ASCII)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+")
_SPACED_GROUP = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3})+(?!\d)")
# A measure such as 18W, 2.8-inch, 5th or 10-20; anything else with a digit is an identifier.
_MEASURE = re.compile(r"[\d.,]+(?:-(?:[\d.,]+|to-[\d.,]+))?(?:[a-z]{0,4}|(?:-[a-z]+)+)", re.I)
_PRICE = re.compile(r"([$€£¥]) ?(\d[\d.,]*\d|\d)|(?<![\d.,])(\d[\d.,]*) ?([$€£¥%])")
_PHONE_NUMBER = re.compile(r"\+\d(?:[ ()-]{0,2}\d){7,14}")

_SMALL = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TEENS = "sixteen seventeen eighteen nineteen twenty"
_TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
_NUMBER_WORDS = {
    **{word: str(value) for value, word in enumerate(f"{_SMALL} {_TEENS}".split(), 2)},
    **{word: str(value * 10) for value, word in enumerate(_TENS.split(), 3)},
    **{word: word for word in ("thousand", "million", "billion", "dozen")},
}
_CALENDAR = re.compile(
    r"\b(Jan|Feb|Mar|Apr|May(?= \d)|(?<=\d )May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?\b"
    r"|\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:|s|nes|rs|ur)days?\b"
)


def facts(text: str, *, in_words: bool = True) -> set[str]:
    """Links, addresses, identifiers, prices and numbers; `in_words` adds English ones and dates."""
    text = _normalised(text)
    found = {_address(target) for target in _LINK_TARGET.findall(text)}
    for pattern in (LINK, EMAIL, _DOMAIN):
        found.update(map(_address, pattern.findall(text)))
        text = pattern.sub(" ", text)
    found.update(re.sub(r"[ ()-]", "", number) for number in _PHONE_NUMBER.findall(text))
    for sign, amount, amount_first, sign_last in _PRICE.findall(text):
        found.add(f"{sign or sign_last}{_number(amount or amount_first)}")
    for token in _TOKEN.findall(_SPACED_GROUP.sub(lambda group: group[0].replace(" ", ""), text)):
        found.update(_token_facts(token, in_words))
    if in_words:
        found.update(month or day for month, day in _CALENDAR.findall(text))
    return found


def known_facts(text: str) -> set[str]:
    """The facts of a source, and the parts of them that a reply may give on their own."""
    text = _normalised(text).replace(" percent", "%")
    found = facts(text) | set(map(_address, _DOMAIN.findall(text)))
    found |= {fact.partition("/")[0] for fact in found if _DOMAIN.match(fact)}
    prose = LINK.sub(" ", text)
    found.update(map(_number, _NUMBER.findall(prose)))
    found.update(re.findall(r"[a-z]+\d\w*", prose.lower()))
    return found | ({"1"} if re.search(r"\bone\b", prose, re.I) else set())


def _normalised(text: str) -> str:
    text = unicodedata.normalize("NFKC", html.unescape(_ESCAPE.sub("", text)))
    return re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)


def _token_facts(token: str, in_words: bool) -> list[str]:
    if _MEASURE.fullmatch(token):
        return [_number(number) for number in _NUMBER.findall(token)]
    if token.endswith(":00") and token[:-3].isdigit():
        return [_number(token[:-3])]
    if "_" in token or any(map(str.isdigit, token)):
        return [token.lower()]
    spelled = token.lower().split("-") if in_words else []
    return [_NUMBER_WORDS[word] for word in spelled if word in _NUMBER_WORDS]


def _number(digits: str) -> str:
    """50,000 and 50.000 are one number, as are 1.50 and 1,5."""
    digits = digits.rstrip(".,")
    if _GROUPED.fullmatch(digits):
        return re.sub(r"[.,]", "", digits)
    if decimal := re.fullmatch(r"([\d.,]+)[.,](\d+)", digits):
        whole = _number(decimal[1]) if _GROUPED.fullmatch(decimal[1]) else decimal[1]
        return f"{whole}.{decimal[2]}".rstrip("0").rstrip(".")
    return digits.lstrip("0") or "0"


def _address(address: str) -> str:
    bare = re.sub(r"^(?:https?://)?(?:www\.)?", "", address, flags=re.I).rstrip("/")
    host, slash, path = bare.partition("/")
    return host.lower() + slash + path
