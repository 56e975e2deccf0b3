"""The rows of a CSV or TSV file, whichever separator it uses."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice

from knowledge.formats.parsed import UnreadableError

SEPARATORS = ",;\t|"
# For a table of one column, whose commas are only commas.
NO_SEPARATOR = "\x1f"
DECLARATION = re.compile(r'"?sep=([^\n"])"?[,;\t| ]*\n', re.IGNORECASE)
SAMPLE_ROWS = 100


def numbered_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the line that it starts on."""
    if declared := DECLARATION.match(text):
        return _split("\n" + text[declared.end() :], declared[1])
    fits = {separator: _fit(text, separator) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return _split(text, best if any(fits[best]) else NO_SEPARATOR)


def _fit(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows this separator cuts to one same width, and that width."""
    widths: Counter[int] = Counter()
    with suppress(UnreadableError):
        rows = (cells for _, cells in _split(text, separator) if any(cells))
        for cells in islice(rows, SAMPLE_ROWS):
            widths[len(cells)] += 1
    uncut = widths.pop(1, 0)
    if not widths or uncut > 2 * widths.total() + 2:
        return 0, 0
    return max((count, width) for width, count in widths.items())


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:
                _check_quotes(lines[line - 1 : reader.line_num], separator)
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise UnreadableError(
                f"A cell in line {line} runs past {csv.field_size_limit():,} characters. "
                "Close its quotation marks, or shorten it."
            ) from error
        raise UnreadableError(
            f"The quotation marks in line {line} do not pair up. Put the whole cell in "
            "quotation marks, and double those inside it."
        ) from error


def _check_quotes(lines: list[str], separator: str) -> None:
    """A stray quotation mark is harmless within one line, but across lines it swallows rows."""
    unpadded = (re.sub(r'" +', '"', line) for line in lines)
    next(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True))
