"""Writes the Markdown blocks that HTML, DOCX and PDF have in common."""

import re
from collections.abc import Sequence

from knowledge.formats.text import one_line

MAX_COLUMN_NAME_CHARACTERS = 40


def pipe_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Markdown needs a header row, so a table without one gets an empty one."""
    width = max(map(len, [header, *rows]))

    def line(cells: Sequence[str]) -> str:
        padded = [*cells, *[""] * (width - len(cells))]
        return "| " + " | ".join(one_line(cell).replace("|", r"\|") for cell in padded) + " |"

    return "\n".join(map(line, [header, ["---"] * width, *rows]))


def reads_as_header(cells: Sequence[str]) -> bool:
    """Judges a first row that nothing marks. Two columns are as often names and their values."""
    return len(cells) > 2 and all(
        0 < len(cell) <= MAX_COLUMN_NAME_CHARACTERS and not re.search(r"\d", cell)
        for cell in cells[1:]
    )


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def labelled(name: str, value: str, separator: str = " ") -> str:
    label = name.rstrip(": ").replace("*", r"\*")
    return f"**{label}:**{separator}{value}" if label else value
