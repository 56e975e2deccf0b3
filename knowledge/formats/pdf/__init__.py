"""PDF files, one part a page so that a citation can name and open it."""

import re
from contextlib import closing
from io import BytesIO

import pdfplumber
from more_itertools import consecutive_groups
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.utils.exceptions import PdfminerException

from knowledge.formats.parsed import ParsedDocument, Part, UnreadableError
from knowledge.formats.pdf.layout import Grid, Line, page_items
from knowledge.formats.pdf.margins import without_running_lines
from knowledge.formats.pdf.writer import PageWriter
from knowledge.formats.text import title_from_path

MAX_PAGES = 3000
# Less of a page than this is a logo on one that is blank.
MIN_SCAN_SHARE = 0.1
# What pdfminer writes for a glyph whose font does not say which character it is.
UNKNOWN_GLYPH = re.compile(r"\(cid:\d+\)")


def read(path: str, content: bytes) -> list[ParsedDocument]:
    pages, pictured = _pages(content)
    text = "".join(item.text for page in pages for item in page)
    if 2 * len(UNKNOWN_GLYPH.sub("", text)) < len(text):
        raise UnreadableError("Its fonts hide which letters they draw. Run OCR on it first.")
    pages = without_running_lines(pages)
    if not any(pages):
        raise UnreadableError("It has no text, so it is probably scanned. Run OCR on it first.")
    writer = PageWriter(pages)
    parts = tuple(
        Part(UNKNOWN_GLYPH.sub("\ufffd", writer.write(page)), f"Page {number}", f"page={number}")
        for number, page in enumerate(pages, start=1)
    )
    # The title in a PDF's properties is too often "Untitled" or the name of a template.
    opening = re.search(r"^# (.+)", parts[0].markdown, re.MULTILINE)
    title = opening[1] if opening else title_from_path(path)
    scanned = [number for number in pictured if not pages[number - 1]]
    return [ParsedDocument(path, parts, title, omission=_omission(scanned))]


def _omission(scanned: list[int]) -> str | None:
    if not scanned:
        return None
    runs = (list(run) for run in consecutive_groups(scanned))
    named = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    which = f"Pages {named} hold" if scanned[1:] else f"Page {named} holds"
    return f"{which} only pictures, as a scan does. The rest is read. Run OCR on the file."


def _pages(content: bytes) -> tuple[list[list[Line | Grid]], list[int]]:
    """What stands on each page, and the numbers of those that a picture largely covers."""
    try:
        pdf = pdfplumber.open(BytesIO(content))
    except PdfminerException as error:
        if isinstance(error.args[0], PDFEncryptionError):
            raise UnreadableError("It is encrypted. Save a copy without a password.") from error
        raise
    with pdf:
        if len(pdf.pages) > MAX_PAGES:
            raise UnreadableError(f"It has more than {MAX_PAGES:,} pages. Split it.")
        pages, pictured = [], []
        for page in pdf.pages:
            # Closing a page frees the characters that pdfplumber has cached for it.
            with closing(page):
                pages.append(page_items(page))
                covered = sum(image["width"] * image["height"] for image in page.images)
                if covered > MIN_SCAN_SHARE * page.width * page.height:
                    pictured.append(page.page_number)
        return pages, pictured
