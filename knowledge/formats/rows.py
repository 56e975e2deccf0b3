"""CSV, TSV and XLSX as documents: each row is a part that repeats the column names."""

import re
from collections.abc import Iterator

from knowledge.formats.blocks import labelled
from knowledge.formats.parsed import ParsedDocument, Part
from knowledge.formats.tabular import Table, read_tables
from knowledge.formats.text import as_prose, one_line, title_from_path

# Most telling first.
HEADING_COLUMNS = ("question", "q", "title", "subject", "problem", "symptom", "topic", "name")
MAX_HEADING_CHARACTERS = 200
SHORTENED_CHARACTERS = 80
# A few short rows above the header are a title and an export stamp; anything more is content.
MAX_TITLE_ROWS = 5
MIN_NOTE_WORDS = 12
WORD = re.compile(r"[^\W\d_]{2}")


def read(path: str, content: bytes) -> list[ParsedDocument]:
    tables = read_tables(path, content)
    parts = tuple(
        Part(markdown, " > ".join(filter(None, (table.sheet if len(tables) > 1 else "", heading))))
        for table in tables
        for heading, markdown in _entries(table)
    )
    return [ParsedDocument(path, parts, title_from_path(path))]


def _entries(table: Table) -> Iterator[tuple[str, str]]:
    header, rows = table.header, [row.cells for row in table.rows]
    if _lacks_header(table):
        header, rows = ("",) * len(header), [header, *rows]
    notes = table.notes if rows else (*table.notes, " ".join(header))
    if len(notes) <= MAX_TITLE_ROWS:
        notes = tuple(note for note in notes if len(note.split()) >= MIN_NOTE_WORDS)
    if notes:
        yield "", "\n\n".join(_paragraph("", note) for note in notes)
    columns = _heading_columns(header)
    for cells in rows:
        named = zip(header, cells, strict=True)
        markdown = "\n\n".join(_paragraph(name, cell) for name, cell in named if cell)
        yield _heading(cells, columns), markdown


def _lacks_header(table: Table) -> bool:
    """Whether the first row is just one more question and its answer."""
    questions = sum(row.cells[0].endswith("?") for row in table.rows)
    return table.header[0].endswith("?") and 2 * questions >= len(table.rows)


def _heading_columns(header: tuple[str, ...]) -> list[int]:
    last_words = [re.split(r"[\W_]+", name.lower().strip(":?*. "))[-1] for name in header]
    return [
        column
        for wanted in HEADING_COLUMNS
        for column, word in enumerate(last_words)
        if word in (wanted, f"{wanted}s")
    ]


def _heading(cells: tuple[str, ...], columns: list[int]) -> str:
    if named := next((cells[column] for column in columns if cells[column]), ""):
        return _shortened(named, MAX_HEADING_CHARACTERS)
    first_text = next(filter(WORD.search, cells), "") or next(filter(None, cells))
    return _shortened(first_text, SHORTENED_CHARACTERS)


def _shortened(text: str, limit: int) -> str:
    text = one_line(text)
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + "…"


def _paragraph(name: str, cell: str) -> str:
    value = "\n".join(filter(None, map(str.strip, cell.splitlines())))
    return as_prose(labelled(name, value))
