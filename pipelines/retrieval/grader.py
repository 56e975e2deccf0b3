import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

from haystack import component

from knowledge.corpus import Corpus
from knowledge.search import Passage
from knowledge.sections import title_of
from knowledge.terms import content_words, stem, terms
from pipelines.retrieval.findings import Findings, Search
from pipelines.retrieval.scorers import LOWEST_LOGIT
from pipelines.settings import AnswerSettings

_WEIGHED = 6
_FAINT_HOPE = 0.05
_READ_FOR_TERMS = 3
# With so few, one synonym decides the grade, and is worth the time to look for.
_FEW_TERMS = 3
# In a conversation much of a message is talk, so its terms say nothing either way.
_NEUTRAL_COVERAGE = 0.6


@dataclass(frozen=True)
class Signals:
    relevance: float
    """The reranker's best logit."""
    nearness: float
    """The best cosine of the message and the last exchange: is the talk on the subject at all?"""
    coverage: float
    """The share of the question's terms that the best chunks hold, their title aside."""
    corpus_size: float
    """In powers of ten. The more chunks there are, the better the best one looks by chance."""


# A logistic regression; docs/measurements.md says what it was fitted to.
_WEIGHTS = Signals(relevance=0.27, nearness=3.8, coverage=4.2, corpus_size=-0.9)
_BIAS = -1.44


@component
class Grader:
    """Judges, with no model call, whether the sections can answer."""

    def __init__(self, corpus: Corpus, settings: AnswerSettings) -> None:
        self._corpus = corpus
        self._settings = settings

    @component.output_types(findings=Findings)
    def run(self, findings: Findings) -> dict[str, Findings]:
        read = tuple(passage for passage in findings.passages if passage.relevance is not None)
        signals = self.signals(findings.search, read) if read else None
        grade = _grade(signals) if signals else 0.0
        sufficient = bool(read) and grade >= self._settings.decline_below
        on_topic = signals is not None and (grade >= _FAINT_HOPE or _is_near(signals))
        return {
            "findings": replace(findings, grade=grade, sufficient=sufficient, on_topic=on_topic)
        }

    def signals(self, search: Search, passages: Sequence[Passage]) -> Signals:
        best = passages[:_WEIGHED]
        chunks = [passage.chunk for passage in best]
        return Signals(
            relevance=max(
                LOWEST_LOGIT if each.relevance is None else each.relevance for each in best
            ),
            nearness=self._corpus.nearness(search.in_context or search.text, chunks),
            coverage=self._coverage(search, passages[:_READ_FOR_TERMS]),
            corpus_size=math.log10(self._corpus.size(search.place.scope) + 1),
        )

    def _coverage(self, search: Search, passages: Sequence[Passage]) -> float:
        # Naming the product finds its manual, whether or not that has what is asked for.
        title = terms(title_of(passages[0].heading))
        sought = {stem(word): word for word in content_words(search.text)}
        sought = {term: word for term, word in sought.items() if term not in title}
        held = {term for passage in passages for term in terms(passage.chunk)}
        missing = {word for term, word in sought.items() if term not in held}
        if len(sought) <= _FEW_TERMS:
            vocabulary = sorted({word for each in passages for word in content_words(each.chunk)})
            missing -= self._corpus.synonyms(sorted(missing), vocabulary)
        if not sought or (search.in_context and len(missing) < len(sought)):
            return _NEUTRAL_COVERAGE
        return 1 - len(missing) / len(sought)


def _is_near(signals: Signals) -> bool:
    """Nearer than the best of so many chunks would be by chance."""
    return signals.nearness >= 0.16 + 0.08 * signals.corpus_size


def _grade(signals: Signals) -> float:
    weighted = zip(astuple(_WEIGHTS), astuple(signals), strict=True)
    return 1 / (1 + math.exp(-_BIAS - sum(weight * signal for weight, signal in weighted)))
