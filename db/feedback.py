"""Votes on answers, one for each person and exchange, and staff's verdicts."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, ForeignKey, delete, func, select, union
from sqlalchemy.orm import Mapped, Session, mapped_column

from db.conversations import Exchange
from db.engine.base import Base, now

UP = 1
DOWN = -1


class Vote(Base):
    """One person's vote on one exchange."""

    __tablename__ = "votes"

    exchange_id: Mapped[int] = mapped_column(
        ForeignKey("exchanges.id", ondelete="CASCADE"), primary_key=True
    )
    user: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)
    # Every reaction that the person has on the answer, oldest first. The newest is the vote.
    marks: Mapped[list[str]] = mapped_column(default=list)


class Verdict(Base):
    """Staff's mark on a reply. It outweighs the votes, but is not one of them."""

    __tablename__ = "verdicts"

    exchange_id: Mapped[int] = mapped_column(
        ForeignKey("exchanges.id", ondelete="CASCADE"), primary_key=True
    )
    is_right: Mapped[bool]


def voted(value: int, exchange_id: Mapped[int] = Exchange.id) -> ColumnElement[bool]:
    return exchange_id.in_(select(Vote.exchange_id).where(Vote.value == value))


def judged(exchange_id: Mapped[int] = Exchange.id, *, right: bool) -> ColumnElement[bool]:
    return exchange_id.in_(select(Verdict.exchange_id).where(Verdict.is_right == right))


def set_verdict(session: Session, exchange_id: int, is_right: bool | None) -> None:
    session.execute(delete(Verdict).filter_by(exchange_id=exchange_id))
    if is_right is not None:
        session.add(Verdict(exchange_id=exchange_id, is_right=is_right))


def verdicts_on(session: Session, ids: Collection[int]) -> dict[int, bool]:
    query = select(Verdict.exchange_id, Verdict.is_right).where(Verdict.exchange_id.in_(ids))
    return dict(session.execute(query).all())


def cast_vote(session: Session, exchange_id: int, user: str, value: int, mark: str = "") -> None:
    """Records a vote. `mark` names its reaction or button, so that each can be undone alone."""
    vote = session.get(Vote, (exchange_id, user)) or Vote(
        exchange_id=exchange_id, user=user, marks=[]
    )
    vote.marks = [*_without(vote.marks, mark), f"{value} {mark}"]
    vote.value = value
    session.add(vote)


def withdraw_vote(session: Session, exchange_id: int, user: str, mark: str = "") -> None:
    vote = session.get(Vote, (exchange_id, user))
    if vote is None:
        return
    vote.marks = _without(vote.marks, mark)
    if vote.marks:
        vote.value = int(vote.marks[-1].partition(" ")[0])
    else:
        session.delete(vote)


def marks_on(session: Session, exchange_id: int) -> set[tuple[str, str]]:
    """Every (user, mark) that is currently on an exchange."""
    votes = session.scalars(select(Vote).where(Vote.exchange_id == exchange_id))
    return {(vote.user, each.partition(" ")[2]) for vote in votes for each in vote.marks}


def rated_exchanges(
    session: Session, among: ColumnElement[bool]
) -> list[tuple[Exchange, bool | None, int]]:
    """Each with its verdict and its vote total, oldest first. Private replies are left out."""
    score = func.coalesce(func.sum(Vote.value), 0)
    has_rating = Exchange.id.in_(union(select(Vote.exchange_id), select(Verdict.exchange_id)))
    query = (
        select(Exchange, Verdict.is_right, score)
        .outerjoin_from(Exchange, Vote)
        .outerjoin_from(Exchange, Verdict)
        .where(has_rating, among, ~Exchange.private)
        .group_by(Exchange.id, Verdict.is_right)
    )
    rows = session.execute(query.order_by(Exchange.id))
    return [(each, is_right, total) for each, is_right, total in rows]


def exchanges_before(
    session: Session, exchange: Exchange, limit: int, among: ColumnElement[bool]
) -> list[Exchange]:
    """The earlier exchanges of its conversation that were not private, oldest first."""
    if exchange.conversation is None:
        return []
    query = select(Exchange).where(
        Exchange.conversation == exchange.conversation,
        Exchange.id < exchange.id,
        Exchange.outcome.in_(("answered", "declined", "clarified")),
        ~Exchange.private,
        among,
    )
    return list(session.scalars(query.order_by(Exchange.id.desc()).limit(limit)))[::-1]


def _without(marks: list[str], mark: str) -> list[str]:
    return [each for each in marks if each.partition(" ")[2] != mark]
