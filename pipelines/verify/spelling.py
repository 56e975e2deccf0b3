"""One spelling for each number, time and date, so that a true fact is known in any of them."""

import html
import re
import unicodedata

_MONTHS = "January February March April May June July August September October November December"
MONTH = "|".join(name[:3] for name in _MONTHS.split())

_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
_DASH = re.compile("[\u2010-\u2013\u2212]")
_CLOCK = re.compile(r"(?<![\d:.])(\d\d?)(?::(\d\d))?(?: ?([ap])\.?m\b|(?<=:\d\d)(?![\d:]))", re.I)
_ISO_DATE = re.compile(r"(?<![\w/.-])(\d{4})-(0[1-9]|1[0-2])-(\d\d)(?![\w/-])")
_MONTH_FIRST = re.compile(rf"\b((?:{MONTH})[a-z]{{0,6}})\.? (\d\d?)(?:st|nd|rd|th)?\b(?![,.]\d)")
TIME = re.compile(r"\b\d\d?h\d\d")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+")


def respelled(text: str) -> str:
    text = unicodedata.normalize("NFKC", html.unescape(_ESCAPE.sub("", text)))
    text = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), _DASH.sub("-", text))
    text = _ISO_DATE.sub(_day_first, text)
    text = _MONTH_FIRST.sub(r"\2 \1", text)
    return _CLOCK.sub(_on_the_24_hour_clock, text).replace(" percent", "%")


def number(digits: str) -> str:
    """50,000 and 50.000 are one number, as are 1.50 and 1,5."""
    digits = digits.rstrip(".,")
    if _GROUPED.fullmatch(digits):
        return re.sub(r"[.,]", "", digits)
    if decimal := re.fullmatch(r"([\d.,]+)[.,](\d+)", digits):
        whole = number(decimal[1]) if _GROUPED.fullmatch(decimal[1]) else decimal[1]
        return f"{whole}.{decimal[2]}".rstrip("0").rstrip(".")
    return digits.lstrip("0") or "0"


def _day_first(date: re.Match[str]) -> str:
    return f"{date[3]} {_MONTHS.split()[int(date[2]) - 1]} {date[1]}"


def _on_the_24_hour_clock(time: re.Match[str]) -> str:
    hour, minutes, half = int(time[1]), time[2], (time[3] or "").lower()
    if half and hour <= 12:
        hour, half = hour % 12 + 12 * (half == "p"), ""
    # As one word, so that 5 p.m. vouches for 17:00 but not for the number 17.
    return f"{hour}h{minutes or '00'}{half} "
