from dataclasses import dataclass

from db.errors import FootnoteError


class UnreadableError(FootnoteError):
    """One file cannot be read. The message gives the cause and leaves out the file's name."""


@dataclass(frozen=True)
class Part:
    """Markdown that shares no section with its neighbours: a file, a page or a table row."""

    markdown: str
    heading: str | None = None
    """Joins the heading path of its sections, such as a row's question or "Page 3"."""
    anchor: str | None = None
    """The URL fragment for its sections, such as "page=3", in place of their headings' own."""


@dataclass(frozen=True)
class ParsedDocument:
    name: str
    """The path within the source, or a JSON Lines record's id."""
    parts: tuple[Part, ...]
    title: str = ""
    """Left empty, the document's first heading serves."""
    url: str | None = None
