"""Plain text, where only a line that is plainly a title becomes a heading."""

import re

from knowledge.formats.parsed import ParsedDocument, Part
from knowledge.formats.text import as_prose, decode, title_from_path

UNDERLINED = re.compile(r"(?P<title>\w.{0,99})\n(?P<rule>={3,}|-{3,})(?:\n|\Z)")
MARKED = re.compile(r"#{1,6} \S.*")
# Short, with a word in it, and neither a sentence nor a name with its value.
LABEL = re.compile(r"(?=.{0,57}[^\W\d_]{3})\w[^:=|\t]{1,58}[\w?)]")


def read(path: str, content: bytes) -> list[ParsedDocument]:
    text = "\n".join(line.rstrip() for line in decode(content).splitlines())
    paragraphs = re.split(r"\n{2,}", text.strip("\n"))
    markdown = "\n\n".join(map(_markdown, paragraphs))
    title = "" if markdown.startswith("# ") else title_from_path(path)
    return [ParsedDocument(path, (Part(markdown),), title)]


def _markdown(paragraph: str) -> str:
    if MARKED.fullmatch(paragraph):
        return paragraph
    if heading := UNDERLINED.match(paragraph):
        mark = "#" if "=" in heading["rule"] else "##"
        return f"{mark} {heading['title']}\n\n{as_prose(paragraph[heading.end() :])}".rstrip()
    first, _, rest = paragraph.partition("\n")
    if _is_label(first) and not rest.partition("\n")[0].isupper():
        return f"## {first}\n\n{as_prose(rest)}".rstrip()
    return as_prose(paragraph)


def _is_label(line: str) -> bool:
    # str.isupper() would take any Japanese line with "USB" in it.
    in_capitals = all(letter.isupper() for letter in line if letter.isalpha())
    return in_capitals and bool(LABEL.fullmatch(line))
