import re
from textwrap import shorten

import numpy as np
from haystack import component

from db import curated
from db.curated import THREAD, CuratedAnswer
from db.database import Database
from knowledge.contacts import EMAIL, LINK
from knowledge.encoders import Embedder
from knowledge.search import Passage
from knowledge.sections import SEPARATOR
from knowledge.terms import terms
from pipelines.curated.likeness import likeness, names_in
from pipelines.messages import Place
from pipelines.retrieval.findings import Findings, Search

SOURCE_NAME = "curated"
"""What a channel that keeps to some sources calls these answers."""

# The likeness needed where the documents have nothing, and how much more where they are certain.
_LEAST_LIKENESS = 0.42
_DEFERENCE = 0.33
# At the least likeness, an answer is as likely to fit as documents that barely pass.
_LEAST_GRADE = 0.5
_COMPARED = 3
_SHOWN_QUESTION = 200
_REFERS_BACK = re.compile(r"\b(?:it|its|this one|that one)\b", re.I)


@component
class CuratedMatcher:
    """Puts first the answer that staff gave to the same question, if the place may have it."""

    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder

    @component.output_types(findings=Findings)
    def run(self, findings: Findings) -> dict[str, Findings]:
        alike, answer = self._most_alike(findings.search)
        if answer is None or alike < _LEAST_LIKENESS + _DEFERENCE * (findings.grade or 0) ** 2:
            return {"findings": findings}
        passages = (_passage_of(answer, alike), *findings.passages)
        grade = min(_LEAST_GRADE + alike - _LEAST_LIKENESS, 1)
        return {
            "findings": Findings(findings.search, passages, True, grade, True, findings.timings)
        }

    def _most_alike(self, search: Search) -> tuple[float, CuratedAnswer | None]:
        """Of two answers to one question, the newer."""
        scored = [
            (round(likeness(search.text, each.question, each.answer, self._embedder), 2), each)
            for each in self._nearest(search.text, search.place)
            if not _is_about_something_else(search, each)
        ]
        return max(scored, key=lambda pair: (pair[0], pair[1].id), default=(0, None))

    def _nearest(self, query: str, place: Place) -> list[CuratedAnswer]:
        self._embed_new_questions()
        with self._database.read() as session:
            rows = curated.vectors_in_use(session, self._embedder.name)
            rows = [row for row in rows if _may_use(place, row.audiences, row.channel)]
            if not rows:
                return []
            vectors = np.array([np.frombuffer(row.vector, np.float32) for row in rows])
            cosines = vectors @ self._embedder.embed_queries([query])[0]
            ranked = sorted(zip(cosines.round(3), (row.id for row in rows), strict=True))
            # Likeness is never above the cosine.
            near = [key for cosine, key in ranked[-_COMPARED:] if cosine >= _LEAST_LIKENESS]
            return curated.answers_by_id(session, near)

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
    """After talk of the thermostat, "does it work with HomeKit?" is no question about the lamp."""
    context = search.in_context
    if not (context and _REFERS_BACK.search(search.text)):
        return False
    return not names_in(answer.question) <= set(terms(context))


def _passage_of(answer: CuratedAnswer, alike: float) -> Passage:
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
        score=alike,
        whole=True,
        other_audiences=tuple(sorted(answer.audiences or ())[1:]),
    )
