"""The one rule for which exchanges a reader of the dashboard may see."""

from typing import Any

from sqlalchemy import ColumnElement, Select, Text, and_, cast, or_, select, true
from sqlalchemy.orm import Mapped

from db.access_needs import AUDIENCES, CURATED_ANSWERS, SOURCES, TICKETS, AccessNeed
from db.conversations import Exchange
from db.curated import CuratedAnswer
from db.library.documents import Source
from db.tickets import Ticket
from db.visibility import Visibility


def readable(reader: Visibility) -> ColumnElement[bool]:
    """They have the audiences of its place, and may now read all that its reply drew on.

    What has been removed counts as unreadable, since it may have been narrowed first.
    """
    if reader.is_unlimited:
        return true()
    unmet = [_beyond(TICKETS, _ids(Ticket.number, Ticket.visible(reader)))]
    if reader.audiences is not None:
        answers = _ids(CuratedAnswer.id, reader.admits_clause(CuratedAnswer.audiences))
        unmet += [
            _beyond(AUDIENCES, reader.audiences),
            _beyond(SOURCES, _ids(Source.id, Source.audience.in_(reader.audiences))),
            _beyond(CURATED_ANSWERS, answers),
        ]
    closed = select(AccessNeed.key).where(or_(*unmet))
    return and_(Exchange.access_key.is_not(None), Exchange.access_key.not_in(closed))


def _beyond(kind: str, allowed: frozenset[str] | Select[str]) -> ColumnElement[bool]:
    return and_(AccessNeed.kind == kind, AccessNeed.name.not_in(allowed))


def _ids(column: Mapped[Any], allowed: ColumnElement[bool]) -> Select[str]:
    return select(cast(column, Text)).where(allowed).correlate(None)
