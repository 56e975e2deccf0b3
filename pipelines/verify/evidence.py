from dataclasses import dataclass
from functools import cached_property
from typing import Self

from knowledge.markdown.blocks import blocks
from knowledge.markdown.rendering import plain, readable
from knowledge.markdown.sentences import sentences
from knowledge.search import Passage
from knowledge.terms import terms
from pipelines.verify.facts import known_facts


@dataclass(frozen=True)
class Line:
    """A sentence, row or item of the evidence, as it literally stands there."""

    literal: str
    terms: frozenset[str]


@dataclass(frozen=True)
class Evidence:
    """A section or a tool's result, as a model is shown it."""

    text: str
    heading: str = ""
    passage: Passage | None = None
    """None for a tool's result, which supports a sentence but is no source to list."""

    @classmethod
    def of(cls, passage: Passage) -> Self:
        return cls(readable(passage.text, passage.url), passage.heading, passage)

    @cached_property
    def facts(self) -> set[str]:
        return known_facts(f"{self.heading}\n{self.text}")

    @cached_property
    def terms(self) -> set[str]:
        return set(terms(f"{self.heading}\n{plain(self.text)}"))

    @cached_property
    def lines(self) -> list[Line]:
        literals: list[str] = []
        for block in blocks(self.passage.text if self.passage else self.text):
            if block.kind in ("table", "code"):
                literals += block.units or [block.text]
            else:
                literals += [s for unit in block.units or [block.text] for s in sentences(unit)]
        return [Line(each.strip(), frozenset(terms(plain(each)))) for each in literals]

    def closest_line(self, wanted: set[str]) -> str:
        best = max(
            self.lines, key=lambda line: (len(line.terms & wanted), -len(line.terms)), default=None
        )
        return best.literal if best else self.text
