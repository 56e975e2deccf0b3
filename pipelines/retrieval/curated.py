"""The search step that matches a question against the curated answers."""

from dataclasses import replace
from textwrap import shorten

import numpy as np
from haystack import component

from db import curated
from db.curated import THREAD, CuratedAnswer
from db.engine.database import Database
from knowledge.contacts import EMAIL, LINK
from knowledge.encoders import Embedder, Vectors
from knowledge.provenance import Provenance
from knowledge.search import Passage
from knowledge.sections import SEPARATOR
from knowledge.terms import terms
from pipelines.messages import Place
from pipelines.retrieval.findings import Findings, Search
from pipelines.retrieval.follow_ups import points_back
from pipelines.retrieval.gist import is_plain
from pipelines.retrieval.gist_matching import Gist, GistMatcher
from pipelines.retrieval.queries import in_context
from pipelines.retrieval.similarity import names_in, question_similarity

SOURCE_NAME = "curated"
"""The name for curated answers in a channel's list of sources."""

# The similarity needed if the documents have nothing, and how much more if they surely answer.
_LEAST_SIMILARITY = 0.42
_EXTRA_SIMILARITY = 0.33
# At the least similarity, an answer is as likely to fit as documents that barely pass.
_LEAST_GRADE = 0.5
_COMPARED = 3
_SHOWN_QUESTION = 200


@component
class CuratedMatcher:
    """Puts staff's answers to similar questions first, if the place may read them."""

    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        self._gists = GistMatcher(embedder)

    @component.output_types(findings=Findings)
    def run(self, findings: Findings) -> dict[str, Findings]:
        # Of two answers to one question, the newer comes first.
        ranked = sorted(self._scored(findings.search), key=lambda pair: (-pair[0], -pair[1].id))
        answers = tuple(
            _passage_of(answer, similarity) for similarity, answer in ranked[:_COMPARED]
        )
        if not answers:
            return {"findings": findings}
        if findings.grade is None:  # A model can tell for itself whether they fit.
            passages = answers + findings.passages
            return {"findings": replace(findings, passages=passages, on_topic=True)}
        best = answers[0]
        if best.score < _LEAST_SIMILARITY + _EXTRA_SIMILARITY * findings.grade**2:
            return {"findings": findings}
        grade = min(_LEAST_GRADE + best.score - _LEAST_SIMILARITY, 1)
        found = replace(findings, passages=(best, *findings.passages), on_topic=True)
        return {"findings": replace(found, grade=grade, sufficient=True)}

    def _scored(self, search: Search) -> list[tuple[float, CuratedAnswer]]:
        """The answers nearest to the message or to its gist, each with its better similarity."""
        self._embed_new_questions()
        with self._database.read() as session:
            rows = curated.vectors_in_use(session, self._embedder.name)
        vectors = {
            row.id: np.frombuffer(row.vector, np.float32)
            for row in rows
            if _may_use(search.place, row.audiences, row.channel)
        }
        if not vectors:
            return []
        gist = self._gists.gist(search.text)
        near = self._nearest(search.text, vectors)
        if gist:
            near |= self._nearest(gist.text, vectors)
        with self._database.read() as session:
            answers = curated.answers_by_id(session, list(near))
        return [(self._similarity(search, gist, each), each) for each in answers]

    def _similarity(self, search: Search, gist: Gist | None, answer: CuratedAnswer) -> float:
        if _is_about_something_else(search, answer):
            return 0
        if not is_plain(search.text) and self._gists.fits_any_story(answer.question):
            return 0
        score = question_similarity(search.text, answer.question, answer.answer, self._embedder)
        if gist:
            score = max(score, self._gists.similarity(gist, answer.question, answer.answer))
        return round(score, 2)

    def _nearest(self, query: str, vectors: dict[int, Vectors]) -> set[int]:
        cosines = np.array(list(vectors.values())) @ self._embedder.embed_queries([query])[0]
        ranked = sorted(zip(cosines.round(3), vectors, strict=True))
        # The similarity is never above the cosine.
        return {key for cosine, key in ranked[-_COMPARED:] if cosine >= _LEAST_SIMILARITY}

    def _embed_new_questions(self) -> None:
        """Done here, so that whoever adds an answer needs no model."""
        name = self._embedder.name
        with self._database.read() as session:
            questions = curated.questions_to_embed(session, name)
        if questions:
            vectors = self._embedder.embed_queries(questions)
            with self._database.write() as session:
                for question, vector in zip(questions, vectors, strict=True):
                    curated.store_vector(session, question, name, vector.tobytes())


def _may_use(place: Place, audiences: list[str], channel: str) -> bool:
    sources = place.scope.sources
    is_wanted = sources is None or SOURCE_NAME in sources or "" != channel == place.channel
    return is_wanted and all(map(place.scope.admits, audiences))


def _is_about_something_else(search: Search, answer: CuratedAnswer) -> bool:
    """After talk of the thermostat, "does it work with HomeKit?" is not about the lamp."""
    named = names_in(answer.question)
    is_follow_up = search.history and points_back(search.text)
    return bool(is_follow_up) and not named <= set(terms(in_context(search)))


def _passage_of(answer: CuratedAnswer, similarity: float) -> Passage:
    # The question shows what "yes" means. Anybody may have asked it, so its addresses are left out.
    question = EMAIL.sub("…", LINK.sub("…", answer.question))
    parts = (
        shorten(question, _SHOWN_QUESTION, placeholder="…"),
        f"Answered by {answer.author}, {answer.created_at:%Y-%m-%d}",
    )
    return Passage(
        chunk_id=answer.document,
        chunk=f"{question}\n{answer.answer}",
        section_id=answer.document,
        heading=SEPARATOR.join(part.replace(SEPARATOR, " ") for part in parts),
        text=answer.answer,
        document=answer.document,
        # Any other link leads to the dashboard, which askers cannot open.
        url=answer.link if answer.origin == THREAD else None,
        audience=min(answer.audiences or ()),
        score=similarity,
        whole=True,
        provenance=Provenance(
            frozenset(answer.audiences or ()), curated_answers=frozenset({answer.id})
        ),
    )
