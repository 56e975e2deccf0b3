from dataclasses import replace

from haystack import component
from more_itertools import unique_everseen

from pipelines.retrieval.findings import Findings
from pipelines.retrieval.scorers import NO_RERANKER, Scorer
from pipelines.settings import SearchSettings

# What a logit adds to the hybrid score. Obeyed alone, the reranker ranks worse, and most of all
# on a follow-up, which it reads without the conversation.
_BLEND = 0.1
_FOLLOW_UP_BLEND = 0.015
_GRADED_WITHOUT_RERANKER = 3


@component
class Reranker:
    """Reads the best chunks beside the question, and keeps each section's best."""

    def __init__(self, scorer: Scorer, settings: SearchSettings) -> None:
        self._scorer = scorer
        off = settings.reranker == NO_RERANKER
        self._depth = _GRADED_WITHOUT_RERANKER if off else settings.rerank_depth
        self._reorders = not off

    @component.output_types(findings=Findings)
    def run(self, findings: Findings) -> dict[str, Findings]:
        best, rest = findings.passages[: self._depth], findings.passages[self._depth :]
        with findings.turn.timed("rerank"):
            logits = self._scorer.score(findings.search.query, [each.chunk for each in best])
        blend = self._reorders * (_FOLLOW_UP_BLEND if findings.search.in_context else _BLEND)
        read = [
            replace(passage, relevance=logit, score=passage.score + blend * logit)
            for passage, logit in zip(best, logits, strict=True)
        ]
        read.sort(key=lambda passage: -passage.score)
        sections = unique_everseen([*read, *rest], key=lambda passage: passage.section_id)
        return {"findings": replace(findings, passages=tuple(sections))}
