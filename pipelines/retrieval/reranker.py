from dataclasses import replace
from time import perf_counter

from haystack import component

from pipelines.retrieval.crowd import Crowd
from pipelines.retrieval.findings import Findings
from pipelines.retrieval.scorers import NO_RERANKER, Scorer
from pipelines.settings import SearchSettings

# What a logit adds to the hybrid score. Obeyed alone, the reranker ranks worse, and most of all
# on a follow-up, which it reads without the conversation.
_BLEND = 0.07
_FOLLOW_UP_BLEND = 0.015
_GRADED_WITHOUT_RERANKER = 3


@component
class Reranker:
    """Reads the best chunks beside the question."""

    def __init__(self, scorer: Scorer, crowd: Crowd, settings: SearchSettings) -> None:
        self._scorer = scorer
        self._crowd = crowd
        self._reorders = settings.reranker != NO_RERANKER
        self._depth = settings.rerank_depth if self._reorders else _GRADED_WITHOUT_RERANKER

    @component.output_types(findings=Findings)
    def run(self, findings: Findings) -> dict[str, Findings]:
        start, search = perf_counter(), findings.search
        if not search.graded:
            return {"findings": findings}
        with self._crowd.share_of(self._depth) as depth:
            best, rest = findings.passages[:depth], findings.passages[depth:]
            logits = self._scorer.score(search.text, [each.chunk for each in best])
        blend = self._reorders * (_FOLLOW_UP_BLEND if search.history else _BLEND)
        read = [
            replace(passage, relevance=logit, score=passage.score + blend * logit)
            for passage, logit in zip(best, logits, strict=True)
        ]
        read.sort(key=lambda passage: -passage.score)
        return {"findings": replace(findings, passages=(*read, *rest)).timed("rerank", start)}
