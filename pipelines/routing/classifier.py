"""The one model that says what kind of message this is."""

from dataclasses import replace
from time import perf_counter

import numpy as np
from haystack import component

from knowledge.encoders import Embedder, Vectors
from knowledge.terms import words
from pipelines.routing.clauses import clauses, own_words, without_subject
from pipelines.routing.features import features
from pipelines.routing.kinds import FOR_A_PERSON, Kind, family_of
from pipelines.routing.meaning import LIKELY, Guess, Meaning
from pipelines.routing.regression import softmax
from pipelines.routing.spelling import Speller
from pipelines.routing.training import examples, trained_weights
from pipelines.turn import Turn, ms_since

# More than this is a story or a log: a question, and not worth the time to read.
_LONGEST_READ = 160


class Classifier:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        taught = examples()
        self._weights = trained_weights(taught, embedder)
        self._speller = Speller(text for _, text in taught)

    def classify(self, text: str) -> Meaning:
        """Reads the message whole and clause by clause, in one pass of the embedder."""
        if not words(text):
            return Meaning(Guess(text, Kind.ACKNOWLEDGEMENT))
        spoken = own_words(text)
        # What comes with a log or a quotation is a question, unless a clause says otherwise.
        whole = [text] if spoken == text else []
        parts = clauses(spoken)
        if whole and len(parts) == 1:
            parts = []
        # People say what they want before their story or after it.
        guesses = self._guesses([*whole, *parts[:2], *parts[-2:]])
        overall, *others = (guesses.get(each) or Guess(each) for each in (text, *parts))
        return Meaning(overall, tuple(others))

    def _guesses(self, texts: list[str]) -> dict[str, Guess]:
        openings = {text: without_subject(text) for text in texts if len(text) <= _LONGEST_READ}
        if not (distinct := list(dict.fromkeys([*openings, *openings.values()]))):
            return {}
        rows = features(list(map(self._speller.mended, distinct)), self._embedder)
        # A BLAS product would leave its threads spinning beside the encoders.
        chances = softmax(np.einsum("ij,jk->ik", rows, self._weights))
        found = dict(zip(distinct, map(_guess, distinct, chances), strict=True))
        return {text: _settled(found[text], found[opening]) for text, opening in openings.items()}


def _settled(guess: Guess, opening: Guess) -> Guess:
    """A person can be wanted about anything, and an unusual subject drowns out the request."""
    if not guess.is_sure and opening.is_sure and opening.kind in FOR_A_PERSON:
        return Guess(guess.text, Kind.PERSON_ABOUT, opening.confidence)
    return guess


def _guess(text: str, row: Vectors) -> Guess:
    own = dict(zip(Kind, row.tolist(), strict=True))
    pooled = {kind: sum(own[each] for each in family_of(kind)) for kind in Kind}
    best = max(Kind, key=lambda kind: (pooled[kind], own[kind]))
    kind = best if pooled[best] >= LIKELY else Kind.QUESTION
    if kind is Kind.SYMPTOM:  # Only the search treats it unlike other questions.
        return Guess(text, Kind.QUESTION, pooled[kind], is_symptom=True)
    return Guess(text, kind, pooled[kind])


@component
class Classification:
    """The first step. No other asks the classifier: they read its result on the turn."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier

    @component.output_types(turn=Turn)
    def run(self, turn: Turn) -> dict[str, Turn]:
        start = perf_counter()
        meaning = self._classifier.classify(turn.question.text)
        turn = turn.timed(classify=ms_since(start))
        turn = turn.noting(route_confidence=round(meaning.gist.confidence, 2))
        return {"turn": replace(turn, meaning=meaning)}
