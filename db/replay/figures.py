"""The counts and lists on the Replay pages. Both come from one selection, so they always agree."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, case, func, select, true
from sqlalchemy.orm import Session

from db.replay.questions import DECLINED, DraftState, ReplayedChannel, ReplayedQuestion

_QUESTION = ReplayedQuestion
# A replay that was killed has not grouped its last questions, so each is a topic of its own.
_TOPIC = func.coalesce(_QUESTION.topic, _QUESTION.id)
SELECTIONS: dict[str, ColumnElement[bool]] = {
    "all": true(),
    "answered": _QUESTION.outcome == "answered",
    "confident": (_QUESTION.outcome == "answered") & _QUESTION.confident,
    "clarified": _QUESTION.outcome == "clarified",
    "declined": _QUESTION.outcome == DECLINED,
    "drafts": _QUESTION.draft_state == DraftState.WAITING,
}


@dataclass(frozen=True)
class DeclinedTopic:
    """Declined questions that mean the same."""

    id: int
    people: int
    count: int
    drafts: int
    approved: int
    questions: list[str]


def channels(session: Session) -> list[ReplayedChannel]:
    latest_first = ReplayedChannel.replayed_at.desc()
    return list(session.scalars(select(ReplayedChannel).order_by(latest_first)))


def counts(session: Session, channel_id: int, topic: int = 0) -> dict[str, int]:
    """How many questions each selection has."""
    columns = [_count_of(chosen) for chosen in SELECTIONS.values()]
    row = session.execute(select(*columns).where(_within(channel_id, topic))).one()
    return dict(zip(SELECTIONS, row, strict=True))


def questions(
    session: Session, channel_id: int, selection: str, rows: slice, topic: int = 0
) -> list[ReplayedQuestion]:
    """Newest first. Drafts on one topic come together, since one of them is usually enough."""
    query = select(_QUESTION).where(_within(channel_id, topic), SELECTIONS[selection])
    if selection == "drafts":
        query = query.order_by(_TOPIC)
    query = query.order_by(_QUESTION.asked_at.desc(), _QUESTION.id)
    return list(session.scalars(query.slice(rows.start, rows.stop)))


def declined_topics(session: Session, channel_id: int, rows: slice) -> list[DeclinedTopic]:
    """By how many people asked. Those that have an approved answer come last."""
    people, asked = func.count(_QUESTION.asker_id.distinct()), func.count()
    approved = _count_of(_QUESTION.draft_state == DraftState.APPROVED)
    ranked = (
        select(_TOPIC, people, asked, _count_of(SELECTIONS["drafts"]), approved)
        .where(_QUESTION.channel_id == channel_id, SELECTIONS["declined"])
        .group_by(_TOPIC)
        .order_by(approved > 0, people.desc(), asked.desc(), _TOPIC)
    )
    return [
        DeclinedTopic(*row, questions=_wordings(session, channel_id, row[0]))
        for row in session.execute(ranked.slice(rows.start, rows.stop)).all()
    ]


def count_declined_topics(session: Session, channel_id: int) -> int:
    query = select(func.count(_TOPIC.distinct())).where(SELECTIONS["declined"])
    return session.execute(query.where(_within(channel_id, 0))).scalar_one()


def _wordings(session: Session, channel_id: int, topic: int) -> list[str]:
    """The commonest first, and then the shortest, which makes the best title."""
    text = _QUESTION.question
    query = select(text).where(_within(channel_id, topic)).group_by(text)
    return list(session.scalars(query.order_by(func.count().desc(), func.length(text), text)))


def _within(channel_id: int, topic: int) -> ColumnElement[bool]:
    here = _QUESTION.channel_id == channel_id
    return here & SELECTIONS["declined"] & (topic == _TOPIC) if topic else here


def _count_of(chosen: ColumnElement[bool]) -> ColumnElement[int]:
    return func.count(case((chosen, 1)))
