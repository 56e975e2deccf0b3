"""What a reply was made from, so that access can be checked again when it is sent or recalled."""

from dataclasses import dataclass, replace
from typing import Any, Self

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from db import curated
from db.conversations import Exchange
from db.curated import CuratedAnswer
from db.library.documents import IS_SHOWN, Document, File, Source
from knowledge.access import Scope


@dataclass(frozen=True)
class Provenance:
    """The audiences, sources, documents and curated answers that a reply drew on."""

    audiences: frozenset[str] = frozenset()
    """Those that its parts had when they were read."""
    sources: frozenset[str] = frozenset()
    documents: frozenset[str] = frozenset()
    """By name, which unlike their ids outlasts an edit."""
    curated_answers: frozenset[int] = frozenset()
    tickets: frozenset[int] = frozenset()
    """Those that it repeats. Only the dashboard, whose readers have queues, checks them."""

    @classmethod
    def of(cls, exchange: Exchange) -> Self:
        ids = {kind: frozenset(found) for kind, found in exchange.provenance.items()}
        return cls(frozenset(exchange.drew_on), **ids)

    def stored_ids(self) -> dict[str, Any]:
        return {
            kind: sorted(ids) for kind, ids in vars(self).items() if ids and kind != "audiences"
        }

    def __or__(self, other: Self) -> "Provenance":
        return Provenance(
            self.audiences | other.audiences,
            self.sources | other.sources,
            self.documents | other.documents,
            self.curated_answers | other.curated_answers,
            self.tickets | other.tickets,
        )

    def inherited(self) -> "Provenance":
        """What a later turn takes over. With documents, it would grow with every turn."""
        return replace(self, documents=frozenset())


def current_audiences(session: Session, provenance: Provenance) -> frozenset[str]:
    """Those that its parts had, and those that they have now."""
    sources = select(Source.audience).where(Source.id.in_(provenance.sources))
    answers = curated.answers_by_id(session, provenance.curated_answers)
    return provenance.audiences.union(
        session.scalars(sources), *(answer.audiences or () for answer in answers)
    )


def is_readable(session: Session, provenance: Provenance, scope: Scope) -> bool:
    """Whether the scope may read every part. A missing one may have moved somewhere private."""
    sources = select(Source).where(Source.id.in_(provenance.sources))
    return (
        _still_exists(session, provenance)
        and all(map(scope.admits, current_audiences(session, provenance)))
        and (scope.sources is None or all(map(scope.covers, session.scalars(sources))))
    )


def _still_exists(session: Session, provenance: Provenance) -> bool:
    documents = select(Document.name).join(File).where(File.source_id.in_(provenance.sources))
    answers = select(CuratedAnswer.id).where(CuratedAnswer.audiences.is_not(None))
    parts: list[tuple[frozenset[Any], Select[Any]]] = [
        (provenance.sources, select(Source.id)),
        (provenance.documents, documents.where(IS_SHOWN)),
        (provenance.curated_answers, answers),
    ]
    return all(
        wanted == set(session.scalars(query.where(query.selected_columns[0].in_(wanted))))
        for wanted, query in parts
        if wanted
    )
