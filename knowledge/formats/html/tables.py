"""HTML tables, which can hold much that a pipe table cannot."""

from collections.abc import Callable
from dataclasses import dataclass

from bs4 import Tag

from knowledge.formats.blocks import labelled, pipe_table, reads_as_header
from knowledge.formats.parsed import UnreadableError
from knowledge.formats.text import one_line

MAX_COLUMNS = 200
# Spans repeat their text, so a small table could otherwise unfold to any size.
MAX_REPEATED_CHARACTERS = 1_000_000


@dataclass(frozen=True, eq=False)
class Cell:
    markdown: str = ""
    name: str = ""
    """Its bare text, for when it turns out to name a column."""
    is_heading: bool = False


def table_markdown(table: Tag, convert: Callable[[Tag], str]) -> str:
    has_blocks = table.find(["table", "pre"]) is not None
    has_headings = table.find(["h1", "h2", "h3"]) is not None
    caption = table.find("caption", recursive=False)
    header, rows = _split_header(_grid(table, convert))
    if not header and (has_blocks or has_headings or all(len(row) == 1 for row in rows)):
        # The table only arranges things on the page.
        blocks = [cell.markdown for cell in dict.fromkeys(cell for row in rows for cell in row)]
    elif has_blocks:
        blocks = [
            labelled(name, cell.markdown, "\n\n" if "\n" in cell.markdown else " ")
            for row in rows
            for name, cell in zip(header, row, strict=True)
            if cell.markdown
        ]
    else:
        blocks = [pipe_table(header, [_once_each(row) for row in rows])]
    return "\n\n".join(filter(None, [convert(caption) if caption else "", *blocks]))


def _grid(table: Tag, convert: Callable[[Tag], str]) -> list[list[Cell]]:
    """Rows of equal length, in which a spanning cell stands at each place that it covers."""
    groups = [table, *table.find_all(["thead", "tbody", "tfoot", "form"], recursive=False)]
    rows = [row for group in groups for row in group.find_all("tr", recursive=False)]
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    repeated = 0
    for top, row in enumerate(rows):
        left = 0
        for tag in row.find_all(["td", "th"], recursive=False):
            while left in grid[top]:
                left += 1
            cell = _cell(tag, convert)
            covered, width = grid[top : top + _span(tag, "rowspan")], _span(tag, "colspan")
            repeated += (len(covered) * width - 1) * (len(cell.markdown) + 1)
            if left >= MAX_COLUMNS or repeated > MAX_REPEATED_CHARACTERS:
                raise UnreadableError(
                    f"A table has over {MAX_COLUMNS} columns, or its merged cells repeat over "
                    f"{MAX_REPEATED_CHARACTERS:,} characters. Split the table."
                )
            for places in covered:
                places.update(dict.fromkeys(range(left, left + width), cell))
    # A column in which no cell's text starts is a spacer, or the overhang of a wide span.
    columns = sorted(
        {
            column
            for places in grid
            for column, cell in places.items()
            if cell.markdown and places.get(column - 1) is not cell
        }
    )
    filled = ([places.get(column) or Cell() for column in columns] for places in grid)
    return [row for row in filled if any(cell.markdown for cell in row)]


def _cell(tag: Tag, convert: Callable[[Tag], str]) -> Cell:
    name = one_line(tag.get_text(" "))
    markdown = convert(tag)
    is_bold = markdown.startswith("**") and markdown.endswith("**")
    in_head = tag.parent is not None and tag.parent.parent and tag.parent.parent.name == "thead"
    return Cell(markdown, name, bool(tag.name == "th" or is_bold or in_head))


def _span(tag: Tag, attribute: str) -> int:
    written = str(tag.get(attribute, "")).strip()[:4]
    span = max(int(written), 1) if written.isdecimal() else 1
    return min(span, MAX_COLUMNS) if attribute == "colspan" else span


def _split_header(rows: list[list[Cell]]) -> tuple[list[str], list[list[Cell]]]:
    depth = 0
    while depth < len(rows) - 1 and all(c.is_heading for c in rows[depth] if c.markdown):
        depth += 1
        # Only a cell that spans columns has further names below it.
        if len(set(rows[depth - 1])) == len(rows[0]):
            break
    if not depth and len(rows) > 1 and reads_as_header([cell.name for cell in rows[0]]):
        depth = 0 if rows[0][0].is_heading else 1
    names = [
        " ".join(cell.name for cell in dict.fromkeys(column) if cell.name)
        for column in zip(*rows[:depth], strict=True)
    ]
    return names, rows[depth:]


def _once_each(row: list[Cell]) -> list[str]:
    """A cell across the whole row is a caption for the rows below, not a value of each column."""
    return [row[0].markdown] if len(set(row)) == 1 else [cell.markdown for cell in row]
