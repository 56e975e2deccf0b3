"""Plain text, where only a line that is plainly a title becomes a heading."""

import re

from knowledge.formats.parsed import ParsedDocument, Part
from knowledge.formats.text import as_prose, decode

UNDERLINED = re.compile(r"(?P<title>\w.{0,99})\n(?P<rule>={3,}|-{3,})(?:\n|\Z)")
MARKED = re.compile(r"#{1,6} \S.*")


def read(path: str, content: bytes) -> list[ParsedDocument]:
    text = "\n".join(line.rstrip() for line in decode(content).splitlines())
    paragraphs = re.split(r"\n{2,}", text.strip("\n"))
    return [ParsedDocument(path, (Part("\n\n".join(map(_markdown, paragraphs))),))]


def _markdown(paragraph: str) -> str:
    if MARKED.fullmatch(paragraph):
        return paragraph
    if heading := UNDERLINED.match(paragraph):
        mark = "#" if "=" in heading["rule"] else "##"
        return f"{mark} {heading['title']}\n\n{as_prose(paragraph[heading.end() :])}".rstrip()
    return as_prose(paragraph)
