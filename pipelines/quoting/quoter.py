import math
from collections import Counter
from dataclasses import dataclass

from knowledge.markdown.rendering import readable
from knowledge.search import Passage
from knowledge.terms import terms
from pipelines.messages import Citation
from pipelines.quoting.excerpts import Excerpt, excerpts
from pipelines.retrieval.crowd import Crowd
from pipelines.retrieval.findings import Findings
from pipelines.retrieval.scorers import Scorer
from pipelines.retrieval.symptoms import is_remedy_for
from pipelines.verify.draft import without_citations

_SECTIONS = 4
_READ = 10
_PROBE_LENGTH = 600
# In logits: the worth of a section's standing, and of holding the question's rarer words.
_STANDING_WEIGHT = 5
_OVERLAP_WEIGHT = 2
# The scorer reads a follow-up without the conversation, so the search has more say.
_FOLLOW_UP_WEIGHT = 10
_OVERVIEW_PENALTY = 1.5
_REMEDY_BONUS = 7


@dataclass(frozen=True)
class _Candidate:
    passage: Passage
    excerpt: Excerpt
    prior: float


@dataclass(frozen=True)
class Quote:
    passage: Passage
    text: str
    """Markdown to send."""
    literal: str

    @property
    def cited(self) -> str:
        ends_in_block = self.text.endswith(("```", "~~~", "|"))
        return f"{self.text}\n\n[1]" if ends_in_block else f"{self.text} [1]"

    @property
    def citation(self) -> Citation:
        return Citation(self.passage.document, self.passage.heading, self.passage.url, self.literal)


class Quoter:
    def __init__(self, scorer: Scorer, crowd: Crowd) -> None:
        self._scorer = scorer
        self._crowd = crowd

    def quote(self, findings: Findings) -> Quote:
        best = self._best(findings)
        text = without_citations(readable(best.excerpt.shown, best.passage.url))
        return Quote(best.passage, text, best.excerpt.literal)

    def _best(self, findings: Findings) -> _Candidate:
        query, first = findings.search.text, findings.passages[0]
        if first.whole:
            return _Candidate(first, Excerpt(first.text, first.text, first.text), 0)
        candidates = sorted(_candidates(findings), key=lambda each: -each.prior)
        probes = [
            f"{each.passage.heading}\n{each.excerpt.probe[:_PROBE_LENGTH]}" for each in candidates
        ]
        with self._crowd.share_of(_READ) as count:
            scored = zip(candidates, self._scorer.score(query, probes[:count]), strict=False)
        return max(scored, key=lambda pair: pair[0].prior + pair[1])[0]


def _candidates(findings: Findings) -> list[_Candidate]:
    asked = set(terms(findings.search.text))
    found = [
        (passage, excerpt, asked & set(terms(f"{passage.heading} {excerpt.probe}")))
        for passage in findings.passages[:_SECTIONS]
        for excerpt in excerpts(passage.text, asked - set(terms(passage.heading)))
    ]
    # A word that every excerpt has, such as the product's name, tells them apart least.
    frequency = Counter(term for _, _, shared in found for term in shared)
    rarity = {term: math.log(1 + len(found) / count) for term, count in frequency.items()}
    total = sum(rarity.values()) or 1
    standing_weight = _FOLLOW_UP_WEIGHT if findings.search.in_context else _STANDING_WEIGHT

    def prior(passage: Passage, excerpt: Excerpt, shared: set[str]) -> float:
        is_remedy = is_remedy_for(findings.search.text, f"{passage.heading}\n{excerpt.probe}")
        return (
            standing_weight * passage.score
            + _OVERLAP_WEIGHT * sum(rarity[term] for term in shared) / total
            + _REMEDY_BONUS * is_remedy
            - _OVERVIEW_PENALTY * excerpt.is_overview
        )

    return [_Candidate(each[0], each[1], prior(*each)) for each in found]
