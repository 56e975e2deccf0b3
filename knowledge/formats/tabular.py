"""A header and numbered rows out of a CSV, TSV or XLSX file, as people really save them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from knowledge.formats.delimited import numbered_rows
from knowledge.formats.parsed import UnreadableError, reading
from knowledge.formats.text import decode, one_line

MAX_CELLS = 10_000_000
HEADER_SEARCH_ROWS = 30


@dataclass(frozen=True)
class Row:
    number: int
    """The line that the row starts on, or its row number in a workbook."""
    cells: tuple[str, ...]
    """One for each column of the header, trimmed."""


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    """A column that holds values under no name has an empty one."""
    rows: tuple[Row, ...]
    sheet: str = ""
    notes: tuple[str, ...] = ()
    """The titles and remarks above the header, one for each row."""


def read_tables(path: str, content: bytes) -> list[Table]:
    """The file's table, or one for each visible sheet that is not empty."""
    with reading():
        if path.lower().endswith(".xlsx"):
            from knowledge.formats.workbook import visible_sheets

            tables = [_table(rows, sheet) for sheet, rows in visible_sheets(content)]
        else:
            tables = [_table(numbered_rows(decode(content)))]
    return [table for table in tables if table]


def _table(numbered: Iterable[tuple[int, list[str]]], sheet: str = "") -> Table | None:
    rows = _filled_rows(numbered)
    if not rows:
        return None
    start = _header_position(rows[:HEADER_SEARCH_ROWS])
    columns = sorted({i for row in rows[start:] for i, cell in enumerate(row.cells) if cell})
    _check_size(len(columns) * len(rows))
    header, *body = (
        Row(row.number, tuple(row.cells[i] if i < len(row.cells) else "" for i in columns))
        for row in rows[start:]
    )
    return Table(
        header=tuple(map(one_line, header.cells)),
        # Joined exports and printed reports repeat their header.
        rows=tuple(row for row in body if row.cells != header.cells),
        sheet=sheet,
        notes=tuple(" ".join(filter(None, row.cells)) for row in rows[:start]),
    )


def _filled_rows(numbered: Iterable[tuple[int, list[str]]]) -> list[Row]:
    rows = []
    size = 0
    for number, cells in numbered:
        size += len(cells) or 1
        _check_size(size)
        trimmed = tuple(cell.strip() for cell in cells)
        # A row of nothing but marks is a rule, a code fence or a line of currency signs.
        if any(character.isalnum() for cell in trimmed for character in cell):
            rows.append(Row(number, trimmed))
    return rows


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise UnreadableError(f"A table has more than {MAX_CELLS:,} cells. Split it.")


def _header_position(rows: list[Row]) -> int:
    """Passes over titles and remarks, which fill fewer cells than the table below them."""
    widths = [sum(map(bool, row.cells)) for row in rows]
    counts = Counter(width for width in widths if width > 1)
    usual = max(counts, key=lambda width: (counts[width], width), default=1)
    for position, (row, below) in enumerate(pairwise(rows)):
        width = widths[position]
        first = next(filter(None, row.cells))
        is_label = width == 2 and first.endswith(":") and not row.cells[1].endswith(":")
        stands_apart = below.number > row.number + 1 and width < usual
        if not (is_label or stands_apart or first.startswith("# ") or 2 * width <= usual):
            return position
    return len(rows) - 1
