"""The rows of an XLSX workbook, with each cell as text."""

import re
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, time
from decimal import Decimal

from openpyxl import load_workbook

from knowledge.formats.office import checked_archive
from knowledge.formats.text import tidy

CURRENCY = re.compile(r"[€£¥₹]|(?<!\[)\$")
# How Excel stores a control character, such as the CR of a pasted line break.
ESCAPED_CONTROL = re.compile(r"_x00[01][0-9A-F]_")


def visible_sheets(content: bytes) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    """Each sheet's name and numbered rows. Formulas give the value that was last saved."""
    with closing(load_workbook(checked_archive(content), read_only=True, data_only=True)) as book:
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                # Exporters often declare a wrong size, which would cut rows off or pad them.
                sheet.reset_dimensions()
                rows = ([_text(c.value, c.number_format or "") for c in row] for row in sheet.rows)
                yield sheet.title, enumerate(rows, start=1)


def _text(value: object, number_format: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, number_format)
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
        case datetime():
            return value.isoformat(" ", "seconds")
        case date() | time():
            return value.isoformat()
        case _:
            return tidy(ESCAPED_CONTROL.sub("", str(value)))


def _number(value: float, number_format: str) -> str:
    """Keeps the parts of a number's format that change its meaning."""
    # Excel shows 15 digits; the rest is binary noise.
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    if number_format.endswith("%"):
        return f"{number.scaleb(2):f}%"
    if currency := CURRENCY.search(number_format):
        return f"{currency[0]}{number:f}"
    if set(number_format) == {"0"}:
        return f"{number:f}".zfill(len(number_format))
    return f"{number:f}"
