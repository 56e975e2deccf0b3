from dataclasses import dataclass
from functools import cached_property
from typing import Self

from knowledge.markdown.blocks import blocks
from knowledge.markdown.rendering import cells, readable
from knowledge.markdown.sentences import sentences
from knowledge.search import Passage
from knowledge.sections import title_of
from knowledge.terms import words
from pipelines.verify.claims import Claim
from pipelines.verify.facts import known_facts, units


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
    def terms(self) -> frozenset[str]:
        return Claim.of(f"{self.heading}\n{self.text}").terms

    @cached_property
    def words(self) -> set[str]:
        return set(words(f"{self.heading}\n{self.text}"))

    @cached_property
    def units(self) -> dict[str, set[str]]:
        return units(self.text)

    @cached_property
    def rows(self) -> list[dict[str, str]]:
        """Each table row's cells, by their columns' names."""
        return [
            dict(zip(cells(table.head.partition("\n")[0]), cells(row), strict=False))
            for table in blocks(self.text)
            if table.kind == "table"
            for row in table.units
        ]

    @cached_property
    def title_terms(self) -> frozenset[str]:
        return Claim.of(title_of(self.heading)).terms

    @cached_property
    def lines(self) -> dict[str, Claim]:
        """Each sentence, row or item as it literally stands in the source, and what it claims."""
        literals: list[str] = []
        for block in blocks(self.passage.text if self.passage else self.text):
            units = block.units or (block.text,)
            is_prose = block.kind not in ("table", "code")
            literals += [each for unit in units for each in sentences(unit)] if is_prose else units
        return {literal.strip(): Claim.of(literal) for literal in literals}

    def closest_line(self, text: str) -> str:
        wanted = Claim.of(text).terms
        fit = {line: len(claim.terms & wanted) for line, claim in self.lines.items()}
        return max(fit, key=lambda line: (fit[line], -len(line)), default=self.text)
