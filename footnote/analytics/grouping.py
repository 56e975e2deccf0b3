"""Assigns each new question, once, to the topic that is nearest in meaning."""

from collections.abc import Callable, Sequence

import numpy as np
from more_itertools import chunked
from sqlalchemy.orm import Session

from db.analytics import topics
from db.analytics.topics import CitedDocument, TopicQuestion
from db.conversations import Exchange
from db.curated import DOCUMENT
from db.engine.database import Database
from db.feedback import verdicts_on
from knowledge.encoders import Embedder, Vectors, unit_length
from knowledge.ids import digest
from knowledge.spelling import one_slip_from
from knowledge.terms import words
from pipelines.classifier.kinds import Route
from pipelines.messages import Outcome
from pipelines.retrieval.follow_ups import points_back
from pipelines.retrieval.gist import FENCE, gist_of, is_plain, without_particulars
from pipelines.turn import NO_TEXT

_BATCH = 500
_LONGEST_EMBEDDED = 1000
# The whole message counts this much beside its gist, since it says what "it" is.
_CONTEXT_WEIGHT = 0.5
# Fewer words than this, said to a tool, are a step in a dialogue: "yes please", "the lamp".
_SHORTEST_REQUEST = 3


def query_of(exchange: Exchange) -> str:
    """The question as it was searched for, which spells out a follow-up where it could."""
    first, *later = exchange.trace.get("queries") or [exchange.question]
    # A rewrite is a whole question, but the answering call's own queries are only search words.
    if "rewrite" not in exchange.trace.get("timings", {}):
        return str(first)
    # A message with files is also searched for without them, before any rewrite.
    alone = exchange.question if exchange.trace.get("attached") else None
    return str(next((each for each in later if each != alone), first))


def title_of(exchange: Exchange) -> str:
    """The question or the error on one line, as the asker typed or attached it."""
    typed = "" if exchange.question == NO_TEXT else exchange.question
    if lines := "\n".join(each["key_lines"] for each in exchange.trace.get("attached", ())):
        return gist_of(f"{typed}\n{FENCE}\n{lines.replace(FENCE, '')}\n{FENCE}")
    query = query_of(exchange)
    # "And the lamp?" would tell a reader nothing.
    is_spelled_out = is_plain(typed) and points_back(typed) and not _is_respelling(query, typed)
    return gist_of(query if is_spelled_out else exchange.question)


def _is_respelling(query: str, typed: str) -> bool:
    searched, own = words(query), words(typed)
    return len(searched) == len(own) and all(
        new == old or new in one_slip_from(old) for new, old in zip(searched, own, strict=True)
    )


def question_vectors(texts: Sequence[str], embedder: Embedder) -> Vectors:
    """A long message counts mostly for its gist, and a plain one for its text."""
    vectors = embedder.embed_queries([text[:_LONGEST_EMBEDDED] for text in texts])
    if long := [at for at, text in enumerate(texts) if not is_plain(text)]:
        gists = embedder.embed_queries([without_particulars(gist_of(texts[at])) for at in long])
        vectors[long] = unit_length(gists + _CONTEXT_WEIGHT * vectors[long])
    return vectors


class TopicGrouper:
    """Assigns ungrouped exchanges to topics. Only one may run at a time on a database."""

    def __init__(self, database: Database, embedder: Embedder, same_meaning: float) -> None:
        self._database = database
        self._embedder = embedder
        self._same_meaning = same_meaning

    def group(self, pending: Callable[[Session], list[int]] = topics.ungrouped_ids) -> None:
        with self._database.read() as session:
            ids = pending(session)
        for batch in chunked(ids, _BATCH):
            self._group(batch)

    def _group(self, ids: Sequence[int]) -> None:
        with self._database.read() as session:
            exchanges = topics.exchanges_by_id(session, ids)
            verdicts = verdicts_on(session, ids)
            asked = {
                each.id: _wording(each)
                for each in exchanges.values()
                if is_question(each) or verdicts.get(each.id) is False
            }
            texts = {wording: query_of(exchanges[each]) for each, wording in asked.items()}
            known = topics.topics_by_wording(session, texts)
        # Outside the transaction, which would keep every other writer waiting.
        vectors = self._embed({key: text for key, text in texts.items() if key not in known})
        with self._database.write() as session:
            # Somebody may have been erased meanwhile, and their topic with them.
            alive = [exchanges[each] for each in sorted(topics.surviving_ids(session, exchanges))]
            topic_of = topics.topics_by_wording(session, texts)
            new = dict.fromkeys(asked[each.id] for each in alive if asked.get(each.id) in vectors)
            if new:
                matrix = np.array([vectors[wording] for wording in new])
                topic_of.update(
                    zip(new, _assign_topics(session, matrix, self._same_meaning), strict=True)
                )
            for exchange in alive:
                if exchange.id not in asked:
                    _store_question(session, exchange, None)
                elif topic_id := topic_of.get(asked[exchange.id]):
                    _store_question(session, exchange, topic_id)

    def _embed(self, texts: dict[str, str]) -> dict[str, Vectors]:
        if not texts:
            return {}
        vectors = question_vectors(list(texts.values()), self._embedder)
        return dict(zip(texts, vectors, strict=True))


def group_by_meaning(texts: Sequence[str], embedder: Embedder, same_meaning: float) -> list[int]:
    """Each text's group, by the same rule as topics and apart from the stored ones."""
    if not texts:
        return []
    vectors = question_vectors(texts, embedder)
    return _nearest_rows(vectors[:0], vectors, same_meaning)[0]


def _assign_topics(session: Session, vectors: Vectors, same_meaning: float) -> list[int]:
    """Adds each vector to the nearest topic, or to a new one, and returns the topics' ids."""
    stored = topics.topic_vectors(session)
    known = np.frombuffer(b"".join(stored.values()), np.float32).reshape(-1, vectors.shape[1])
    rows, sums = _nearest_rows(known, vectors, same_meaning)
    ids = [*stored, *(topics.add_topic(session, new.tobytes()) for new in sums[len(stored) :])]
    topics.update_topic_vectors(session, {ids[row]: sums[row].tobytes() for row in rows})
    return [ids[row] for row in rows]


def _nearest_rows(
    known: Vectors, vectors: Vectors, same_meaning: float
) -> tuple[list[int], Vectors]:
    """A topic is the sum of its vectors. Returns each vector's row, and the sums with new rows."""
    used = len(known)
    # The empty rows are room for new topics.
    sums = np.concatenate([known, np.zeros_like(vectors)])
    lengths = np.concatenate([np.linalg.norm(known, axis=1), np.ones(len(vectors))])
    rows = []
    for vector in vectors:
        cosines = sums @ vector / lengths
        row = int(cosines.argmax())
        if cosines[row] < same_meaning:
            row, used = used, used + 1
        sums[row] += vector
        lengths[row] = np.linalg.norm(sums[row])
        rows.append(row)
    return rows, sums[:used]


def is_question(exchange: Exchange) -> bool:
    if exchange.outcome in (Outcome.ACTED, Outcome.CLARIFIED):
        return len(words(exchange.question)) >= _SHORTEST_REQUEST
    return exchange.outcome in (Outcome.ANSWERED, Outcome.DECLINED) and not _is_complaint(exchange)


def _is_complaint(exchange: Exchange) -> bool:
    """Such as "that did not help", which is about the question before it."""
    return exchange.trace.get("declined_as") == "unhelpful"


def _wording(exchange: Exchange) -> str:
    return digest(*words(query_of(exchange)))


def _store_question(session: Session, exchange: Exchange, topic_id: int | None) -> None:
    # No document would have prevented a model's failure, or a refusal to write code.
    not_a_gap = exchange.model_fault or exchange.trace.get("route") == Route.OUT_OF_SCOPE
    if _is_complaint(exchange):
        topics.note_unanswered_before(session, exchange)
        not_a_gap = True
    nearest: dict[str, str] = next(iter(exchange.trace.get("sections", [])), {})
    session.add(
        TopicQuestion(
            exchange_id=exchange.id,
            topic_id=topic_id,
            wording=_wording(exchange),
            person=digest(exchange.platform, exchange.user),
            unanswered=exchange.outcome == Outcome.DECLINED and not not_a_gap,
            answered=exchange.outcome == Outcome.ANSWERED
            or bool(exchange.related and not not_a_gap),
            checked_at=exchange.created_at,
            nearest=nearest.get("document"),
            nearest_section=nearest.get("section"),
        )
    )
    session.add_all(
        CitedDocument(exchange_id=exchange.id, document=name, source_id=source_id)
        for name, source_id in _cited_documents(exchange).items()
    )


def _cited_documents(exchange: Exchange) -> dict[str, str]:
    """Each one's source id. An earlier release's trace has none, so only a sole source is known."""
    sources = exchange.provenance.get("sources", ())
    sole = sources[0] if len(sources) == 1 else ""
    traced = {
        (each["document"], each["section"]): each.get("source", sole)
        for each in reversed(exchange.trace.get("sections", []))
        if not DOCUMENT.fullmatch(each["document"])
    }
    return {
        each["document"]: traced.get((each["document"], each.get("section")), "")
        for each in exchange.sources
    }
