from dataclasses import replace
from time import perf_counter

from haystack import component
from more_itertools import unique_everseen

from knowledge.sections import title_of
from knowledge.terms import terms, words
from pipelines.retrieval.crowd import Crowd
from pipelines.retrieval.findings import Findings, Search
from pipelines.retrieval.scorers import NO_RERANKER, Scorer
from pipelines.retrieval.symptoms import is_remedy_for
from pipelines.settings import SearchSettings

# What a logit adds to the hybrid score. Obeyed alone, the reranker ranks worse, and most of all
# on a follow-up, which it reads without the conversation.
_BLEND = 0.1
_FOLLOW_UP_BLEND = 0.015
_REMEDY_LOGITS = 5
_REFERENT_BONUS = 0.25
_PRONOUNS = frozenset({"it", "its", "them", "they", "this"})
_GRADED_WITHOUT_RERANKER = 3
# Prose that merely names the product scores a little lower.
_CONVINCING = 4


@component
class Reranker:
    """Reads the best chunks beside the question, and keeps each section's best."""

    def __init__(
        self, scorer: Scorer, crowd: Crowd, settings: SearchSettings, sections: int
    ) -> None:
        self._scorer = scorer
        self._crowd = crowd
        off = settings.reranker == NO_RERANKER
        self._depth = _GRADED_WITHOUT_RERANKER if off else settings.rerank_depth
        self._first_look = sections + 1
        self._reorders = not off

    @component.output_types(findings=Findings)
    def run(self, findings: Findings) -> dict[str, Findings]:
        start, query = perf_counter(), findings.search.text
        with self._crowd.share_of(self._depth) as depth:
            logits = self._logits(query, [each.chunk for each in findings.passages[:depth]])
        best, rest = findings.passages[: len(logits)], findings.passages[len(logits) :]
        blend = self._reorders * (_FOLLOW_UP_BLEND if findings.search.in_context else _BLEND)
        referents = _referents(findings.search)
        read = []
        for passage, logit in zip(best, logits, strict=True):
            merit = logit + _REMEDY_LOGITS * is_remedy_for(query, passage.chunk)
            is_referred_to = referents.intersection(terms(title_of(passage.heading)))
            score = passage.score + blend * merit + _REFERENT_BONUS * bool(is_referred_to)
            read.append(replace(passage, relevance=logit, score=score))
        read.sort(key=lambda passage: -passage.score)
        sections = unique_everseen([*read, *rest], key=lambda passage: passage.section_id)
        return {"findings": replace(findings, passages=tuple(sections)).timed("rerank", start)}

    def _logits(self, query: str, chunks: list[str]) -> list[float]:
        """Reading is most of a question's time, so it stops early if the best chunk convinces."""
        first, others = chunks[: self._first_look], chunks[self._first_look :]
        logits = self._scorer.score(query, first)
        stands_out = bool(logits) and logits[0] >= _CONVINCING
        if stands_out and not any(is_remedy_for(query, chunk) for chunk in others):
            return logits
        return logits + self._scorer.score(query, others)


def _referents(search: Search) -> set[str]:
    """The terms that an "it" in the query could stand for."""
    points_back = search.in_context and _PRONOUNS.intersection(words(search.text))
    return set(terms(search.in_context or "")) if points_back else set()
