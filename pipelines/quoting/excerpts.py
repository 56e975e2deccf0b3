"""The parts of a section that could stand alone as an answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from knowledge.markdown.blocks import Block, blocks
from knowledge.markdown.rendering import cells, plain
from knowledge.markdown.sentences import sentences

_PARAGRAPH = 450
_SHORT_LIST = 900
_LABELLED = re.compile(r"\*\*[^*\n]+:\*\* ")
_STEP = re.compile(r" {0,3}(\d+)[.)]")
_BULLET = re.compile(r"\s*[-+*]\s+")


@dataclass(frozen=True)
class Excerpt:
    shown: str
    """Markdown to send."""
    literal: str
    """The part of it that stands in the section, character for character."""
    probe: str
    """The words by which it is judged."""


def excerpts(section: str) -> list[Excerpt]:
    content = [block for block in blocks(section) if plain(block.text)]
    is_prose = all(block.kind == "paragraph" for block in content)
    is_record = all(_LABELLED.match(block.text) for block in content[:2])
    if not content or is_record or (is_prose and len(plain(section)) <= _PARAGRAPH):
        return [_whole(section)]
    found: list[Excerpt] = []
    for before, block in zip([None, *content], content, strict=False):
        lead = before.text if before and before.leads_in else ""
        if block is content[-1] or not block.leads_in or len(sentences(block.text)) > 1:
            found += _of_block(block, lead)
    return found


def _of_block(block: Block, lead: str) -> Iterator[Excerpt]:
    # Only the end of a long paragraph introduces what follows it.
    lead = sentences(lead)[-1] if len(lead) > _PARAGRAPH else lead
    if block.kind == "table" and block.units:
        yield from (_row(block.head, row) for row in block.units)
        if len(plain(block.text)) <= _PARAGRAPH:
            yield _whole(block.text, lead)
    elif block.kind == "list" and (first := _STEP.match(block.text)):
        # Many authors number every step 1, and leave the counting to a renderer.
        steps = enumerate(block.units, int(first[1]))
        shown = "\n".join(_STEP.sub(f"{number}.", step, count=1) for number, step in steps)
        yield Excerpt(_led(lead, shown), block.text, plain(_led(lead, shown)))
    elif block.kind == "list":
        if len(plain(block.text)) <= _SHORT_LIST:
            yield _whole(block.text, lead)
        for item in block.units:
            shown = _led(lead, item) if lead else _BULLET.sub("", item, count=1)
            yield Excerpt(shown, item.strip(), plain(shown))
    elif block.kind == "paragraph" and len(plain(block.text)) > _PARAGRAPH:
        yield from (_whole(window) for window in _windows(block.text))
    elif not block.leads_in:
        yield _whole(block.text, lead)
    else:
        yield _whole(block.text)


def _whole(text: str, lead: str = "") -> Excerpt:
    return Excerpt(_led(lead, text), text.strip(), plain(_led(lead, text)))


def _led(lead: str, text: str) -> str:
    return f"{lead}\n\n{text}" if lead else text


def _row(head: str, row: str) -> Excerpt:
    pairs = zip(cells(head.partition("\n")[0]), cells(row), strict=False)
    fields = [(plain(name).rstrip(":"), value) for name, value in pairs if value]
    shown = "\n".join(f"- **{name}:** {value}" if name else f"- {value}" for name, value in fields)
    return Excerpt(shown, row.strip(), plain(shown))


def _windows(paragraph: str) -> Iterator[str]:
    """Runs of sentences that overlap by one, so that a fact keeps its neighbour."""
    found = sentences(paragraph)
    start = 0
    while start < len(found):
        end = start + 1
        while end < len(found) and len(plain("".join(found[start : end + 1]))) <= _PARAGRAPH:
            end += 1
        yield "".join(found[start:end]).strip()
        start = end if end == len(found) else max(end - 1, start + 1)
