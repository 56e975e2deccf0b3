"""Reads structure into a PDF's lines: headings, paragraphs, lists, code and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import multimode

from knowledge.formats.blocks import fenced, pipe_table, reads_as_header
from knowledge.formats.pdf.layout import BULLET, Grid, Line
from knowledge.formats.text import as_prose

# In multiples of the font size.
HEADING_SIZE = 1.12
LINE_PITCH = 1.6
CODE_CHARACTER_WIDTH = 0.6

MAX_HEADING_CHARACTERS = 150
MIN_UNRULED_ROWS = 3
MIN_WRAPPED_CHARACTERS = 60
NUMBERED = re.compile(r"\d{1,3}[.)] ")
WORD = re.compile(r"[^\W\d_]+")


class PageWriter:
    """Writes pages in order, carrying the open headings and table over each page break."""

    def __init__(self, pages: list[list[Line | Grid]]) -> None:
        lines = [item for page in pages for item in page if isinstance(item, Line)]
        sizes: Counter[float] = Counter()
        for item in (item for page in pages for item in page):
            sizes[item.size] += len(item.text)
        # The commonest size, unless that is the small print of tables or code below real prose.
        prose = (line.size for line in lines if line.text.endswith(".") and not line.is_code)
        commonest = max(sizes, key=sizes.__getitem__, default=0)
        self.body_size = max(commonest, min(multimode(prose), default=0))
        larger = {line.size for line in lines if line.size >= self.body_size * HEADING_SIZE}
        self.heading_sizes = sorted(larger, reverse=True)
        self.vocabulary = {word.lower() for line in lines for word in WORD.findall(line.text)}
        self.open_headings: dict[int, str] = {}
        self.open_table: list[str] = []

    def write(self, page: list[Line | Grid]) -> str:
        written: list[str] = []
        for block in _blocks(page):
            level = 0 if isinstance(block, Grid) else self._heading_level(block)
            if level:
                self.open_headings = {n: h for n, h in self.open_headings.items() if n < level}
            if written:
                self.open_table = []
            else:
                written += self.open_headings.values()
            if isinstance(block, Grid):
                written.append(self._table(block))
                continue
            self.open_table = []
            if level:
                self.open_headings[level] = f"{'#' * level} {' '.join(x.text for x in block)}"
                written.append(self.open_headings[level])
            else:
                written.append(_code(block) if block[0].is_code else self._paragraph(block))
        return "\n\n".join(written)

    def _heading_level(self, block: list[Line]) -> int:
        first, text = block[0], " ".join(line.text for line in block)
        if len(text) > MAX_HEADING_CHARACTERS or not WORD.search(text) or BULLET.match(text):
            return 0
        if first.size in self.heading_sizes:
            return min(self.heading_sizes.index(first.size) + 1, 6)
        if first.is_bold and first.size >= self.body_size and not text.endswith((".", ":", "!")):
            return min(len(self.heading_sizes) + 1, 6)
        return 0

    def _table(self, grid: Grid) -> str:
        first, *rest = grid.rows
        continues = len(first) == len(self.open_table) and not grid.opens_in_bold
        if continues and first != self.open_table:
            return pipe_table(self.open_table, grid.rows)
        if rest and (grid.opens_in_bold or reads_as_header(first)):
            self.open_table = first
            return pipe_table(first, rest)
        self.open_table = []
        return pipe_table([], grid.rows)

    def _paragraph(self, lines: list[Line]) -> str:
        """Undoes the wrapping, and keeps the line breaks that were meant."""
        right = max(line.right for line in lines)
        pieces = [_with_list_mark(lines[0].text)]
        for above, line in pairwise(lines):
            is_full = len(above.text) >= MIN_WRAPPED_CHARACTERS and above.right > 0.85 * right
            if _is_item(line) or not (is_full or line.text[0].islower()):
                pieces.append(f"\n{_with_list_mark(line.text)}")
            elif above.text.endswith(("-", "\xad")) and above.text[-2:-1].isalpha():
                halves = WORD.findall(above.text)[-1:] + WORD.findall(line.text)[:1]
                if above.text.endswith("\xad") or "".join(halves).lower() in self.vocabulary:
                    pieces[-1] = pieces[-1][:-1]
                pieces.append(line.text)
            else:
                pieces.append(f" {line.text}")
        return as_prose("".join(pieces))


def _blocks(page: list[Line | Grid]) -> Iterator[list[Line] | Grid]:
    block: list[Line] = []
    for item in _with_unruled_tables(page):
        if block and (isinstance(item, Grid) or not _same_block(block, item)):
            yield block
            block = []
        if isinstance(item, Grid):
            yield item
        else:
            block.append(item)
    if block:
        yield block


def _same_block(block: list[Line], line: Line) -> bool:
    above = block[-1]
    if (above.size, above.is_code) != (line.size, line.is_code):
        return False
    if above.is_bold != line.is_bold and not line.text[0].islower():
        return False
    if _is_item(line) and _is_item(block[0]):
        return not line.is_bold
    return line.is_code or 0 <= line.top - above.top <= LINE_PITCH * line.size


def _with_unruled_tables(page: list[Line | Grid]) -> Iterator[Line | Grid]:
    """Takes a run of lines that wide gaps cut into the same number of cells for a table."""

    def columns(item: Line | Grid) -> int:
        return len(item.cells) if isinstance(item, Line) and not item.is_code else 0

    for count, group in groupby(page, columns):
        items = list(group)
        lines = [item for item in items if isinstance(item, Line)]
        if count > 1 and len(lines) >= MIN_UNRULED_ROWS and not _is_item(lines[0]):
            yield Grid([list(line.cells) for line in lines], lines[0].size, lines[0].is_bold)
        else:
            yield from items


def _is_item(line: Line) -> bool:
    return bool(BULLET.match(line.text) or NUMBERED.match(line.text))


def _with_list_mark(text: str) -> str:
    return BULLET.sub("-", text, count=1) if BULLET.match(text) else text


def _code(lines: list[Line]) -> str:
    left = min(line.left for line in lines)
    indents = (round((line.left - left) / (CODE_CHARACTER_WIDTH * line.size)) for line in lines)
    return fenced(
        "\n".join(" " * min(n, 80) + line.text for n, line in zip(indents, lines, strict=True))
    )
