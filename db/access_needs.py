"""What a reader needs in order to see an exchange in the dashboard.

Many exchanges need the same, so each holds only the key of a set of needs. A query then checks the
few sets, and finds their exchanges in an index.
"""

import json
from collections.abc import Collection, Mapping
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, insert, select
from sqlalchemy.orm import Mapped, mapped_column

from db.engine.base import Base

AUDIENCES, SOURCES, CURATED_ANSWERS, TICKETS = "audiences", "sources", "curated_answers", "tickets"
_EVERY_AUDIENCE = "*"


class AccessNeed(Base):
    """One audience of an exchange's place, or one source, answer or ticket behind its reply."""

    __tablename__ = "access_needs"

    key: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)


def store_needs(
    connection: Connection, audiences: Collection[str] | None, provenance: Mapping[str, Any]
) -> str:
    """Returns the key of their set. Writers take turns, so no other adds the same set meanwhile."""
    needs = [(AUDIENCES, each) for each in ([_EVERY_AUDIENCE] if audiences is None else audiences)]
    for kind in (SOURCES, CURATED_ANSWERS, TICKETS):
        needs += [(kind, str(each)) for each in provenance.get(kind, ())]
    needs = sorted(set(needs))
    key = sha256(json.dumps(needs).encode()).hexdigest()[:16]
    if needs and not connection.scalar(select(AccessNeed.key).filter_by(key=key).limit(1)):
        rows = [{"key": key, "kind": kind, "name": name} for kind, name in needs]
        connection.execute(insert(AccessNeed), rows)
    return key
