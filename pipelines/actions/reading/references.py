"""Serials and order ids in a message. Each company has its own format, so none is assumed."""

import re
from dataclasses import dataclass
from typing import Literal

from db.records import key_of
from pipelines.actions.reading.words import plain

TOKEN = re.compile(
    r"""
    (?<![\w@./$€£-])
    (?: (?: (?!(?i:is|was|no|num|id|sn|s|my|the|for|of|it|try|not|and|or)\b) [A-Za-z]{1,3}\  )?
        \d{3,6} (?:\ \d{3,6}){1,3} (?![\w-])      # GL 1042 7781
      | \#? [^\W_]++ (?:[-_/.][^\W_]++)*+ (?!@)   # GL-1042-7781, #1001, C02XK1ZJ
    )
    """,
    re.VERBOSE,
)
FILLER = r"(?: (?:number|num|no|nr|id|code|ref|reference|is|was|it|actually|should|be|really))*"
SERIAL_LABEL = re.compile(rf"\b(?:serials?|s n|sn|imei){FILLER}$")
ORDER_LABEL = re.compile(rf"\b(?:orders?|package|parcel|shipment){FILLER}$")
TICKET_LABEL = re.compile(rf"\b(?:tickets?|case){FILLER}$")
DISOWNED = re.compile(r"\b(?:not|instead of|rather than|i said|i typed|i wrote)$")
QUANTITY = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}|v?\d+(\.\d+)+|(19|20)\d\d"
    r"|\d+-?(st|nd|rd|th|[kmgt]b|[kmg]?hz|mah|[kmc]?m|k?g|k?w|[vpkx]|days?|weeks?|months?|years?)",
    re.IGNORECASE,
)

Label = Literal["serial", "order", "ticket"]


@dataclass(frozen=True)
class Reference:
    text: str
    label: Label | None
    """What the message calls it."""

    @property
    def is_faint(self) -> bool:
        """As short as an error code, a model number or a price."""
        return self.label is None and len(key_of(self.text)) < 7


def find_references(text: str) -> tuple[list[Reference], str]:
    """The references, and the text with the word `xref` in place of each."""
    references = []

    def take(token: re.Match[str]) -> str:
        if not re.search(r"\d", token[0]) or len(token[0]) > 64:
            return token[0]
        before = plain(text[max(token.start() - 40, 0) : token.start()])
        label = _label(token[0], before)
        if not (label or _looks_like_one(token[0])):
            return token[0]
        if not DISOWNED.search(before):
            references.append(Reference(token[0].removeprefix("#"), label))
        return "xref"

    masked = TOKEN.sub(take, text)
    return references, masked


def _label(token: str, before: str) -> Label | None:
    if re.fullmatch(r"[tT]-\d+", token) and not SERIAL_LABEL.search(before):
        return "order" if ORDER_LABEL.search(before) else "ticket"
    if TICKET_LABEL.search(before) and re.fullmatch(r"[#tT]?\d+", token):
        return "ticket"
    # "Can I order 200 lamps" has the verb.
    if re.search(r"\b(?:i|we|to|you|in) order$", before) or len(token) < 2:
        return None
    if SERIAL_LABEL.search(before):
        return "serial"
    # "My order was 14 days ago" has a quantity.
    if len(token) < 4 and before.endswith((" is", " was")):
        return None
    return "order" if ORDER_LABEL.search(before) else None


def _looks_like_one(token: str) -> bool:
    digits = sum(map(str.isdigit, token))
    if QUANTITY.fullmatch(token) or "." in token:
        return False
    return digits >= (4 if token.isdigit() else 2)
