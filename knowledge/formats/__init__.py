"""Turns files into Markdown, whatever their format."""

from dataclasses import replace
from importlib import import_module
from pathlib import PurePosixPath
from typing import cast

from knowledge.formats.parsed import ParsedDocument, Part, Reader, UnreadableError, reading
from knowledge.formats.text import one_line, tidy

# Modules by name, so that a format's libraries are loaded only when it is met.
READERS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".mdx": "markdown",
    ".txt": "plain",
    ".jsonl": "jsonlines",
    ".ndjson": "jsonlines",
    ".csv": "rows",
    ".tsv": "rows",
    ".xlsx": "rows",
    ".html": "html",
    ".htm": "html",
    ".docx": "docx",
    ".pptx": "pptx",
    ".pdf": "pdf",
    ".rst": "rst",
    ".adoc": "asciidoc",
    ".asciidoc": "asciidoc",
    ".ipynb": "notebook",
    ".json": "openapi",
    ".yaml": "openapi",
    ".yml": "openapi",
    **dict.fromkeys((".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"), "picture"),
}
# Documents that an operator would miss, unlike the code that lies among them.
SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".pages", ".rtf"), "DOCX"),
    **dict.fromkeys((".numbers", ".ods", ".xls", ".xlsm"), "XLSX"),
    **dict.fromkeys((".odp", ".ppt"), "PPTX"),
    ".epub": "PDF",
}


def is_supported(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in READERS


def parse(path: str, content: bytes, reader: Reader | None = None) -> list[ParsedDocument]:
    """The documents in the file at `path` within its source. Raises only UnreadableError."""
    reader = reader or _reader(path)
    with reading():
        return [_tidied(document) for document in reader(path, content)]


def _reader(path: str) -> Reader:
    if not is_supported(path):
        raise UnreadableError(f"Its format is not supported. Save it as {', '.join(READERS)}.")
    module = import_module(f"{__name__}.{READERS[PurePosixPath(path).suffix.lower()]}")
    return cast(Reader, module.read)


def _tidied(document: ParsedDocument) -> ParsedDocument:
    parts = (
        Part(tidy(part.markdown), one_line(part.heading or "") or None, part.anchor)
        for part in document.parts
    )
    return replace(
        document,
        title=one_line(document.title),
        parts=tuple(part for part in parts if part.markdown.strip()),
    )
