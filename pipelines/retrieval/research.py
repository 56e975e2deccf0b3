from dataclasses import dataclass

from pipelines.curated.matcher import CuratedMatcher
from pipelines.privacy import Redactor
from pipelines.retrieval.findings import Findings, Search
from pipelines.retrieval.grader import Grader
from pipelines.retrieval.reranker import Reranker
from pipelines.retrieval.retriever import Retriever
from pipelines.turn import Turn


@dataclass(frozen=True)
class Research:
    """The steps of a search that need no language model, for use outside the main pipeline."""

    retriever: Retriever
    reranker: Reranker
    grader: Grader
    curated: CuratedMatcher
    redactor: Redactor

    def find(self, turn: Turn, query: str) -> Findings:
        findings = self.retriever.run(Search(turn, query, standalone=True))["findings"]
        for step in (self.reranker, self.grader, self.curated, self.redactor):
            findings = step.run(findings)["findings"]
        return findings
