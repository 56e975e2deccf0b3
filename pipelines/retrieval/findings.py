"""The search pipeline's input and output."""

from dataclasses import dataclass, field, replace
from typing import Self

from knowledge.search import Passage
from pipelines.messages import Place, Utterance
from pipelines.turn import Turn, ms_since

_DOCUMENTS_REPORTED = 10
_SECTIONS_TRACED = 12


@dataclass(frozen=True)
class Search:
    """What to search for, for which place, and after which conversation."""

    text: str
    place: Place
    history: tuple[Utterance, ...] = ()
    phrasings: tuple[str, ...] = ()
    is_symptom: bool = False
    graded: bool = True
    """Whether to rerank and grade. That is most of the time, and a model needs neither."""


@dataclass(frozen=True)
class Findings:
    """The passages that a search found, and how well they answer."""

    search: Search
    passages: tuple[Passage, ...]
    """Best first. Past the reranker, there is one for each section."""
    on_topic: bool = True
    """False where the question is so far from the documents as to be worth no model call."""
    grade: float | None = None
    """From 0 to 1: how likely a quote is to answer. None unless the search was graded."""
    sufficient: bool = False
    """The grade is high enough to send a quote as the answer."""
    timings: dict[str, int] = field(default_factory=dict)

    def timed(self, step: str, start: float) -> Self:
        return replace(self, timings=self.timings | {step: ms_since(start)})

    def noted_on(self, turn: Turn) -> Turn:
        documents = tuple(dict.fromkeys(passage.document for passage in self.passages))
        queries = (*turn.trace.queries, self.search.text, *self.search.phrasings)
        noted = replace(turn, retrieved=documents[:_DOCUMENTS_REPORTED]).timed(**self.timings)
        return noted.noting(
            queries=tuple(dict.fromkeys(queries)),
            sections=tuple(map(_traced, self.passages[:_SECTIONS_TRACED])),
            grade=None if self.grade is None else round(self.grade, 3),
        )


def _traced(passage: Passage) -> dict[str, object]:
    return {
        "document": passage.document,
        "section": passage.heading,
        "score": round(passage.score, 3),
        "digest": passage.content_hash,
        "source": min(passage.provenance.sources, default=""),
    }
