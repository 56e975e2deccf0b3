"""Markdown, whose body passes through as written so that quotes from it stay literal."""

import re
import tomllib
from contextlib import suppress

from frontmatter.default_handlers import YAMLHandler

from knowledge.formats.parsed import ParsedDocument, Part
from knowledge.formats.text import decode, without_export_id

FRONT_MATTER = re.compile(
    r"\s*+(?P<mark>---|\+\+\+)[ \t]*\n(?P<fields>(?:.*\n)*?)(?:(?P=mark)|\.\.\.)[ \t]*(?:\n+|\Z)"
)
# A page may also open with a horizontal rule, which prose follows rather than a field.
FIRST_FIELD = re.compile(r"""(?:[ \t]*(?:#.*)?\n)*+(?:[ \t]*["']?[\w.$-]+["']?[ \t]*[:=]|\[|\Z)""")
TITLE_FIELD = re.compile(
    r"""^["']?title["']?[ \t]*[:=](.*(?:\n[ \t]+.*)*)""", re.MULTILINE | re.IGNORECASE
)
MAX_TITLE_CHARACTERS = 500


def read(path: str, content: bytes) -> list[ParsedDocument]:
    title, body = split_front_matter(decode(content))
    return [ParsedDocument(path, (Part(body),), title)]


def split_front_matter(text: str) -> tuple[str, str]:
    """The title that the front matter gives, if any, and the text after it."""
    block = FRONT_MATTER.match(text)
    if not block or not FIRST_FIELD.match(block["fields"]):
        return "", text
    return without_export_id(_title(block["fields"], block["mark"])), text[block.end() :]


def _title(fields: str, mark: str) -> str:
    # Only this field is parsed: the others may hold template tags, or slips that cost us nothing.
    field = TITLE_FIELD.search(fields)
    if not field:
        return ""
    written = field[1].strip()[:MAX_TITLE_CHARACTERS]
    with suppress(Exception):
        if mark == "+++":
            value = tomllib.loads(f"title = {written}")["title"]
        else:
            value = YAMLHandler().load(f"title: {written}")["title"]
        if value is None or isinstance(value, str):
            return value or ""
    return written
