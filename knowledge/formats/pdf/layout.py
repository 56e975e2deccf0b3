"""What stands on a PDF page: lines of text and ruled tables, in reading order."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode
from typing import Any

from pdfplumber.page import Page
from pdfplumber.table import Table

Word = dict[str, Any]

BOLD = re.compile("bold|black|heavy|demi|medi|cmbx", re.IGNORECASE)
MONOSPACED = re.compile("mono(?!type)|courier|consol|menlo|cmtt|monl", re.IGNORECASE)
# Symbol fonts put their bullets in the private use area, or map them to no character at all.
BULLET = re.compile(r"(?:[•◦▪■●○‣·–*\x7f\uf000-\uf0ff-]|\(cid:\d+\))(?= |$)")
# Distances are in multiples of the font size.
WORD_GAP = 0.15
COLUMN_GAP = 1.5
MARGIN_SHARE = 0.1


@dataclass(frozen=True)
class Line:
    cells: tuple[str, ...]
    """Its text, cut wherever a gap is wide enough to part two columns."""
    left: float
    right: float
    top: float
    size: float
    is_bold: bool
    is_code: bool
    in_margin: bool

    @property
    def text(self) -> str:
        return " ".join(self.cells)


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]
    size: float
    opens_in_bold: bool

    @property
    def text(self) -> str:
        return " ".join(cell for row in self.rows for cell in row)


def page_items(page: Page) -> list[Line | Grid]:
    # The order in which words were drawn follows columns; their positions alone do not.
    words = page.extract_words(use_text_flow=True, x_tolerance_ratio=WORD_GAP, return_chars=True)
    tables = [
        table for table in page.find_tables() if min(map(len, (table.rows, table.columns))) > 1
    ]
    groups: list[tuple[Table | None, list[Word]]] = []
    in_tables: dict[Table, list[Word]] = {}
    for word in _once_each([word for word in words if word["upright"]] or words):
        if table := next((table for table in tables if _holds(table.bbox, word)), None):
            if table not in in_tables:
                groups.append((table, in_tables.setdefault(table, [])))
            in_tables[table].append(word)
        elif groups and not groups[-1][0] and _continues(groups[-1][1][-1], word):
            groups[-1][1].append(word)
        else:
            groups.append((None, [word]))
    return [_grid(table, held) if table else _line(held, page) for table, held in groups]


def _once_each(words: list[Word]) -> list[Word]:
    """Some programs make text bold by printing it twice."""
    return list({(w["text"], round(w["x0"]), round(w["top"])): w for w in words}.values())


def _holds(box: tuple[float, float, float, float], word: Word) -> bool:
    left, top, right, bottom = box
    x, y = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
    return bool(left <= x < right and top <= y < bottom)


def _continues(last: Word, word: Word) -> bool:
    overlap = min(last["bottom"], word["bottom"]) - max(last["top"], word["top"])
    return bool(overlap > min(last["height"], word["height"]) / 3 and word["x0"] >= last["x0"])


def _all_in(font: re.Pattern[str], words: list[Word]) -> bool:
    names = {char["fontname"] for word in words for char in word["chars"]}
    return bool(names) and all(font.search(str(name)) for name in names)


def _size(words: list[Word]) -> float:
    """The commonest font size, to the nearest half point."""
    return max(mode(round(char["size"] * 2) for word in words for char in word["chars"]), 1) / 2


def _line(words: list[Word], page: Page) -> Line:
    size = _size(words)
    cells = [words[0]["text"]]
    for last, word in pairwise(words):
        is_marker = last is words[0] and BULLET.fullmatch(last["text"])
        if word["x0"] - last["x1"] > COLUMN_GAP * size and not is_marker:
            cells.append(word["text"])
        else:
            cells[-1] += f" {word['text']}"
    top, bottom = words[-1]["top"], words[-1]["bottom"]
    margin = page.height * MARGIN_SHARE
    return Line(
        cells=tuple(cells),
        left=words[0]["x0"],
        right=words[-1]["x1"],
        top=top,
        size=size,
        is_bold=_all_in(BOLD, words),
        is_code=_all_in(MONOSPACED, words),
        in_margin=bottom < page.bbox[1] + margin or top > page.bbox[3] - margin,
    )


def _grid(table: Table, words: list[Word]) -> Grid:
    """A cell that spans several rows is repeated in each, so that a row can be read alone."""
    lefts, tops = (sorted({cell[side] for cell in table.cells}) for side in (0, 1))
    boxes = {
        (row, column): cell
        for cell in table.cells
        for row in range(bisect_left(tops, cell[1]), bisect_left(tops, cell[3]))
        for column in range(bisect_left(lefts, cell[0]), bisect_left(lefts, cell[2]))
    }
    held: defaultdict[object, list[Word]] = defaultdict(list)
    for word in words:
        x, y = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
        place = bisect_right(tops, y) - 1, bisect_right(lefts, x) - 1
        held[boxes.get(place, place)].append(word)
    places = [[(row, column) for column in range(len(lefts))] for row in range(len(tops))]
    cells = [[held[boxes.get(place, place)] for place in row] for row in places]
    cells = [row for row in cells if any(row)]
    rows = [[" ".join(word["text"] for word in cell) for cell in row] for row in cells]
    return Grid(rows, _size(words), _all_in(BOLD, [word for cell in cells[0] for word in cell]))
