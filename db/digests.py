from sqlalchemy import select
from sqlalchemy.orm import Session

from db.outbox import Outgoing


def was_queued(session: Session, key: str) -> bool:
    """The outbox keeps a key long after its message is sent, so it is the record of digests."""
    return session.scalar(select(Outgoing.id).where(Outgoing.key == key)) is not None
