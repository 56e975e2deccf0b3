"""The parts of a section that could stand alone as an answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from knowledge.markdown.blocks import Block, blocks
from knowledge.markdown.rendering import cells, plain
from knowledge.markdown.sentences import sentences
from knowledge.terms import terms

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
    is_overview: bool = False
    """Many rows or items with nothing to introduce them, which match a question too easily."""


def excerpts(section: str, sought: set[str]) -> list[Excerpt]:
    """`sought` holds the question's terms that the section's heading does not account for."""
    content = [block for block in blocks(section) if plain(block.text)]
    is_prose = all(block.kind == "paragraph" for block in content)
    is_record = all(_LABELLED.match(block.text) for block in content[:2])
    if not content or is_record or (is_prose and len(plain(section)) <= _PARAGRAPH):
        return [_whole(section)]
    found: list[Excerpt] = []
    for before, block in zip([None, *content], content, strict=False):
        lead = before.text if before and before.leads_in else ""
        if block is content[-1] or not block.leads_in or len(sentences(block.text)) > 1:
            found += _of_block(block, lead, sought)
    return found


def _of_block(block: Block, lead: str, sought: set[str]) -> Iterator[Excerpt]:
    # Only the end of a long paragraph introduces what follows it.
    lead = sentences(lead)[-1] if len(lead) > _PARAGRAPH else lead
    if block.kind == "table" and block.units:
        yield from (_row(block.head, row) for row in block.units)
        yield from _overview(block, lead, sought, _PARAGRAPH)
    elif block.kind == "list" and (first := _STEP.match(block.text)):
        # Many authors number every step 1, and leave the counting to a renderer.
        steps = enumerate(block.units, int(first[1]))
        shown = "\n".join(_STEP.sub(f"{number}.", step, count=1) for number, step in steps)
        yield Excerpt(_led(lead, shown), block.text, plain(_led(lead, shown)))
    elif block.kind == "list":
        yield from _overview(block, lead, sought, _SHORT_LIST)
        for item in block.units:
            shown = _led(lead, item) if lead else _BULLET.sub("", item, count=1)
            yield Excerpt(shown, item.strip(), plain(shown))
    elif block.kind == "paragraph" and len(plain(block.text)) > _PARAGRAPH:
        yield from (_whole(window) for window in _windows(block.text))
    else:
        yield _whole(block.text, lead)


def _overview(block: Block, lead: str, sought: set[str], longest: int) -> Iterator[Excerpt]:
    """A short table or list as a whole, unless the question singles out one row or item."""
    unexplained = sought - set(terms(plain(f"{lead}\n{block.head}")))
    singled_out = sum(bool(unexplained & set(terms(plain(unit)))) for unit in block.units) == 1
    if len(plain(block.text)) <= longest and not singled_out:
        yield replace(_whole(block.text, lead), is_overview=not lead)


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
