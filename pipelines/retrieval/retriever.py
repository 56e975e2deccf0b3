from collections import Counter
from time import perf_counter

from haystack import component

from knowledge.search import Searcher
from pipelines.retrieval.findings import Findings, Search
from pipelines.settings import SearchSettings

_DEPTH = 100
_KEPT = 40


@component
class Retriever:
    """Hybrid search for the query, its phrasings and the conversation, fused into one list."""

    def __init__(self, searcher: Searcher, settings: SearchSettings) -> None:
        self._searcher = searcher
        self._settings = settings

    @component.output_types(findings=Findings)
    def run(self, search: Search) -> dict[str, Findings]:
        start, scope = perf_counter(), search.place.scope
        texts = dict.fromkeys(filter(None, (search.text, *search.phrasings, search.in_context)))
        fused: Counter[str] = Counter()
        for text in texts:
            scores = self._searcher.scores(text, scope, self._settings.vector_weight, _DEPTH)
            fused.update({chunk_id: score / len(texts) for chunk_id, score in scores.items()})
        kept = max(_KEPT, self._settings.rerank_depth)
        passages = self._searcher.passages(dict(fused.most_common(kept)), scope)
        return {"findings": Findings(search, tuple(passages)).timed("retrieve", start)}
