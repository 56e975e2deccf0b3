"""JSON Lines: one document a line, with `id`, `text`, and optionally `title` and `url`."""

import json

from knowledge.formats.parsed import ParsedDocument, Part, UnreadableError
from knowledge.formats.text import decode, one_line

SHAPE = 'Write one {"id": …, "title": …, "text": …} object a line.'


def read(path: str, content: bytes) -> list[ParsedDocument]:
    documents = []
    line_by_id: dict[str, int] = {}
    # Not splitlines(), which also cuts at the U+2028 that JSON allows inside a string.
    for number, line in enumerate(decode(content).split("\n"), start=1):
        if not line.strip():
            continue
        document = _document(_record(line, number), number)
        first = line_by_id.setdefault(document.name, number)
        if first != number:
            raise UnreadableError(
                f"Lines {first} and {number} have the same id, {document.name[:80]!r}. "
                "Give each record its own."
            )
        documents.append(document)
    return documents


def _record(line: str, number: int) -> dict[str, object]:
    try:
        # Numbers stay as they are written, since an id is a name.
        record = json.loads(line.strip(), parse_int=str, parse_float=str, strict=False)
    except json.JSONDecodeError as error:
        raise UnreadableError(
            f"Line {number} is not valid JSON (column {error.colno}). {SHAPE}"
        ) from error
    except RecursionError as error:
        raise UnreadableError(f"The nesting in line {number} is too deep. {SHAPE}") from error
    if not isinstance(record, dict):
        raise UnreadableError(f"Line {number} is not a JSON object. {SHAPE}")
    return {key.strip().lower(): value for key, value in record.items()}


def _document(record: dict[str, object], number: int) -> ParsedDocument:
    def field(key: str) -> str:
        value = record.get(key)
        if value is not None and not isinstance(value, str):
            raise UnreadableError(f'The "{key}" in line {number} is not text. {SHAPE}')
        return value or ""

    name, url = one_line(field("id")), one_line(field("url"))
    if not name or "text" not in record:
        raise UnreadableError(f'Line {number} has no "{"text" if name else "id"}". {SHAPE}')
    is_link = url.lower().startswith(("http://", "https://"))
    return ParsedDocument(name, (Part(field("text")),), field("title"), url if is_link else None)
