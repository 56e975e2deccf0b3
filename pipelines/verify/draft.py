"""A model's draft as statements, each with the sources that it cites."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from knowledge.markdown.sentences import sentences

_CODE_BLOCK = re.compile(r"(^[ \t]*```.*?(?:^[ \t]*```|\Z))", re.M | re.S)
# Inline code matches first, so that nothing inside it is taken for a citation. Nor is the text of
# a link, nor items[1] in mid-sentence.
_CITATION = re.compile(
    r"""
    (?P<code>`[^`\n]*`)
    | (?: \ ?(?<![^\s.,;:!?)\]*"”`。]) | (?=(?:\[[\d,\ –-]{1,20}\]){1,9}(?:[.,;:。]|\s*$)) )
      \[(?:[Ss]ources?\ )?(?P<numbers>\d{1,3}(?:\ ?[,–-]\ ?\d{1,3}){0,9})\](?!\()
    """,
    re.VERBOSE,
)
_INDEXED = re.compile(r"(?<![\w`.])[\w.]+\[\d{1,3}\](?![^`\n]{0,80}`)")
# A longer heading has room for a claim.
_SHORT_HEADING = re.compile(r"#+(?: \S+){1,2}\s*")
_TABLE_RULE = re.compile(r"\|?[ :|]*-[ :|-]*")
_QUOTE = re.compile(r" ?<q>(.*?)(?:</q>|\Z)", re.S)
# A quote may hold full stops, so it sits out the splitting as a citation with a high number.
_FIRST_QUOTE = 900
_MARKER = re.compile(r"\s*(?:(?:[-+*•>]|#{1,6}|\d{1,2}[.)])\s+)*")


@dataclass(frozen=True)
class Statement:
    text: str
    lead: str = ""
    """The white space and list marker before it."""
    cited: tuple[int, ...] = ()
    quotes: tuple[str, ...] = ()
    is_code: bool = False
    is_label: bool = False
    """A heading or a table's header, which names things and asserts nothing."""

    @property
    def is_part_of_a_whole(self) -> bool:
        """A step, item, row or command: what stands around it may mislead without it."""
        return self.is_code or self.text.startswith("|") or bool(re.search(r"[-+*•\d]", self.lead))

    @property
    def step(self) -> int | None:
        return int(number[0]) if (number := re.search(r"\d+", self.lead)) else None


def statements(draft: str, sources: str = "") -> list[Statement]:
    quotes: list[str] = []

    def set_aside(quote: re.Match[str]) -> str:
        quotes.append(quote[1].strip(' "“”'))
        return f" [{_FIRST_QUOTE + len(quotes) - 1}]"

    found: list[Statement] = []
    gap = ""
    for at, piece in enumerate(_CODE_BLOCK.split(_QUOTE.sub(set_aside, draft))):
        if at % 2:
            found.append(Statement(piece, gap, is_code=True))
            gap = ""
            continue
        # An expression that the sources hold, such as items[1], is code wherever it stands.
        prose = _INDEXED.sub(lambda each: f"`{each[0]}`" if each[0] in sources else each[0], piece)
        for line, below in pairwise([*prose.splitlines(keepends=True), ""]):
            is_label = bool(_SHORT_HEADING.fullmatch(line)) or bool(
                "|" in below and _TABLE_RULE.fullmatch(below.strip())
            )
            for sentence in [line] if line.startswith("|") else sentences(line):
                marker = start[0] if (start := _MARKER.match(sentence)) else ""
                text = sentence[len(marker) :].rstrip()
                found.append(replace(_statement(text, gap + marker, quotes), is_label=is_label))
                gap = sentence[len(marker) + len(text) :] if text else gap + marker
    return list(_numbered_in_order(statement for statement in found if statement.text))


def without_citations(text: str) -> str:
    """Text whose own reference marks, such as [3], cannot be taken for Footnote's."""
    pieces = _CODE_BLOCK.split(text)
    pieces[::2] = [_CITATION.sub(lambda found: found["code"] or "", each) for each in pieces[::2]]
    return "".join(pieces)


def _numbered_in_order(found: Iterable[Statement]) -> Iterator[Statement]:
    """A step's number is checked against no source, so it may do no more than count."""
    highest = 0
    for statement in found:
        if step := statement.step:
            number = min(step, highest + 1)
            highest = max(highest, number)
            yield replace(statement, lead=re.sub(r"\d+", str(number), statement.lead))
        else:
            yield statement


def _statement(sentence: str, lead: str, quotes: list[str]) -> Statement:
    numbers = [
        number
        for citation in _CITATION.finditer(sentence)
        for number in _expanded(citation["numbers"] or "")
    ]
    return Statement(
        text=without_citations(sentence).strip(),
        lead=lead,
        cited=tuple(dict.fromkeys(number for number in numbers if number < _FIRST_QUOTE)),
        quotes=tuple(quote for at, quote in enumerate(quotes, _FIRST_QUOTE) if at in numbers),
    )


def _expanded(numbers: str) -> Iterator[int]:
    for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", numbers):
        yield from range(int(first), int(last or first) + 1)
