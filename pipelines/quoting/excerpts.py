"""The parts of a section that could stand alone as an answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from knowledge.markdown.blocks import Block, blocks
from knowledge.markdown.rendering import cells, plain
from knowledge.markdown.sentences import sentences
from knowledge.terms import terms, words

# In characters: what is judged as one piece, and what still reads as a short chat message.
_PARAGRAPH = 450
_MESSAGE = 750
_LABELLED = re.compile(r"\*\*[^*\n]+:\*\* ")
_STEP = re.compile(r" {0,3}(\d+)[.)]")
_WARNING = re.compile(r"[>\s*_\[!]{0,8}(?:warning|caution|important|danger)\b", re.I)
_BULLET = re.compile(r"\s*[-+*]\s+")
# It has all of the question's words, and none of the answer.
_POINTER = re.compile(r"\bFor (?:more )?(?:information|details)\b[^.\n]{0,200}\bsee [^.\n]*\.")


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
    content = [block for block in blocks(section) if words(plain(block.text))]
    is_prose = all(block.kind == "paragraph" for block in content)
    is_record = all(_LABELLED.match(block.text) for block in content[:2])
    if not content or is_record or (is_prose and len(plain(section)) <= _PARAGRAPH):
        return [_excerpt(section)]
    found: list[Excerpt] = []
    for at, block in enumerate(content):
        lead = _lead(content[at - 1], block) if at else ""
        following = content[at + 1 :]
        if block.kind == "table" and block.units:
            # A question that only names the section is not about any one row.
            if sought or not found:
                found += [_row(block.head, row, lead) for row in block.units]
            found += _overview(block, lead, sought)
        elif block.kind == "list":
            warnings = [each.text for each in content if _WARNING.match(each.text)]
            found += _of_list(block, lead, sought, warnings)
        elif block.kind != "paragraph":
            found.append(_excerpt(block.text, lead))
        elif not (block.leads_in and following and len(sentences(block.text)) == 1):
            found += _of_paragraph(block, lead, following)
    return found


def _lead(before: Block, block: Block) -> str:
    """The words that introduce a block, and often give its subject or its units."""
    if before.leads_in:
        return before.text if len(before.text) <= _PARAGRAPH else sentences(before.text)[-1]
    if before.kind == "paragraph" and block.kind == "table":
        return next((each.strip() for each in sentences(before.text) if " table " in each), "")
    return ""


def _of_list(block: Block, lead: str, sought: set[str], warnings: list[str]) -> Iterator[Excerpt]:
    if first := _STEP.match(block.text):
        # Many authors number every step 1, and leave the counting to a renderer.
        steps = enumerate(block.units, int(first[1]))
        shown = "\n".join(_STEP.sub(f"{number}.", step, count=1) for number, step in steps)
        bare = _excerpt(shown, lead)
        warned = "\n\n".join([*(each for each in warnings if each != lead), bare.shown])
        yield replace(bare, shown=warned, literal=block.text.strip())
        return
    yield from _overview(block, lead, sought)
    for item in block.units:
        alone = _excerpt(item, lead)
        if not lead:
            yield replace(alone, shown=_BULLET.sub("", item, count=1))
        else:
            # "There are two ways:" must not be followed by one.
            yield replace(alone, shown=_led(lead, block.text)) if _is_short(block.text) else alone


def _of_paragraph(block: Block, lead: str, following: list[Block]) -> Iterator[Excerpt]:
    """Runs of sentences that overlap by one, each shown with as much of its sequel as fits."""
    own = sentences(block.text)
    start = 0
    while start < len(own):
        end = start + _fitting(own[start:], _PARAGRAPH)
        shown = "".join(own[start : max(end, start + _fitting(own[start:], _MESSAGE))])
        if block.text.endswith(shown):
            shown = _with_sequel(shown, following)
        introduction = "" if start else lead
        excerpt = _excerpt("".join(own[start:end]), introduction)
        yield replace(excerpt, shown=_led(introduction, shown))
        start = end if end == len(own) else max(end - 1, start + 1)


def _with_sequel(text: str, following: list[Block]) -> str:
    sequel = following[: _fitting([text, *(each.text for each in following)], _MESSAGE) - 1]
    while sequel and sequel[-1].leads_in:
        sequel.pop()
    return "\n\n".join([text, *(each.text for each in sequel)])


def _overview(block: Block, lead: str, sought: set[str]) -> Iterator[Excerpt]:
    """A short table or list as a whole, unless the question singles out one row or item."""
    unexplained = sought - set(terms(plain(f"{lead}\n{block.head}")))
    singled_out = sum(bool(unexplained & set(terms(plain(unit)))) for unit in block.units) == 1
    if _is_short(block.text) and not singled_out:
        yield replace(_excerpt(block.text, lead), is_overview=not lead)


def _row(head: str, row: str, lead: str) -> Excerpt:
    pairs = zip(cells(head.partition("\n")[0]), cells(row), strict=False)
    fields = [(plain(name).rstrip(":"), value) for name, value in pairs if value]
    shown = "\n".join(f"- **{name}:** {value}" if name else f"- {value}" for name, value in fields)
    return replace(_excerpt(shown), shown=_led(lead, shown), literal=row.strip())


def _excerpt(text: str, lead: str = "") -> Excerpt:
    shown = _led(lead, text)
    return Excerpt(shown, text.strip(), _POINTER.sub("", plain(shown)))


def _led(lead: str, text: str) -> str:
    return f"{lead}\n\n{text}" if lead else text


def _is_short(markdown: str) -> bool:
    return len(plain(markdown)) <= _MESSAGE


def _fitting(pieces: list[str], size: int) -> int:
    """How many of the first pieces fit, and at least one."""
    for count, piece in enumerate(pieces):
        size -= len(plain(piece))
        if size < 0:
            return max(count, 1)
    return len(pieces)
