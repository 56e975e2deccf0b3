"""Text helpers that every format shares."""

import re
import unicodedata
from pathlib import PurePosixPath

from knowledge.formats.parsed import UnreadableError

BINARY_PROBE_CHARACTERS = 8000
UNSTORABLE = re.compile("[\0\ufeff\ud800-\udfff]")
NOTION_ID = re.compile(r"[ _-][0-9a-f]{32}(?:_all)?$")
# The quote and list marks that a line starts with, where a heading, a fence, a heading's
# underline or an HTML block follows them.
BLOCK_OPENER = re.compile(
    r"^(?:[ \t>]|[-+*][ \t]+(?=\S)|\d{1,9}[.)][ \t])*+"
    r"(?=#{1,6}(?:[ \t]|$)|```|~~~|(?:=++|-++)[ \t]*$|<[!?]|<(?i:pre|script|style|textarea))",
    re.MULTILINE,
)


def decode(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UnreadableError(
            f"It is binary or not UTF-8 (line {line}). Save it as UTF-8 text."
        ) from error
    refuse_binary(text)
    return tidy(text)


def refuse_binary(text: str) -> None:
    if "\0" in text[:BINARY_PROBE_CHARACTERS].rstrip("\0"):
        raise UnreadableError("It is binary or not UTF-8. Save it as UTF-8 text.")


def tidy(text: str) -> str:
    """LF line ends, composed accents, and nothing that a database refuses to store."""
    text = UNSTORABLE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    return " ".join(tidy(text).split())


def as_prose(text: str) -> str:
    """Escapes whatever Markdown would take for a heading, or for a block that swallows the rest."""
    return BLOCK_OPENER.sub(r"\g<0>\\", text)


def without_export_id(title: str) -> str:
    return NOTION_ID.sub("", title)


def title_from_path(path: str) -> str:
    return without_export_id(PurePosixPath(path).stem).replace("_", " ")
