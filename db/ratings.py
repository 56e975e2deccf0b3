"""Exchanges that people have voted on."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from db.conversations import Exchange
from db.feedback import Vote


def rated_exchanges(session: Session) -> list[tuple[Exchange, int]]:
    """Oldest first, each with the sum of its votes. Ties and private replies are left out."""
    score = func.sum(Vote.value)
    query = select(Exchange, score).join(Vote).where(~Exchange.private).group_by(Exchange.id)
    return [
        (each, total)
        for each, total in session.execute(query.having(score != 0).order_by(Exchange.id))
    ]


def exchanges_before(session: Session, exchange: Exchange, limit: int) -> list[Exchange]:
    """Those of its conversation that all its readers saw, oldest first."""
    if exchange.conversation is None:
        return []
    query = select(Exchange).where(
        Exchange.conversation == exchange.conversation,
        Exchange.id < exchange.id,
        Exchange.outcome.in_(("answered", "declined", "clarified")),
        ~Exchange.private,
    )
    return list(session.scalars(query.order_by(Exchange.id.desc()).limit(limit)))[::-1]
