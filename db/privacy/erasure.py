"""Deletes personal data: everything about one person, or everything past retention."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, Text, cast, delete, func, or_, select, update
from sqlalchemy.orm import Mapped, Session

from db.accounts import LinkCode, LinkedAccount
from db.analytics.topics import TopicQuestion, drop_empty_topics
from db.channels import forget_staff_names
from db.conversations import Conduct, Dialogue, Exchange
from db.curated import DASHBOARD, DOCUMENT, FOLDER, REPLAY, CuratedAnswer, all_answers
from db.dashboard.logins import Login
from db.delivery.inbox import InboxEvent
from db.delivery.outbox import OutboxMessage, cancel_unsent_digests
from db.delivery.posts import PrivatePost
from db.delivery.presence import Thread
from db.engine.base import Base, now
from db.feedback import Vote
from db.limits import OFFERED, Admission, Notice
from db.privacy import erasure_guard
from db.records import Customer, Order, Product
from db.replay import questions as replayed
from db.replay.questions import DraftState, ReplayedAuthor, ReplayedQuestion
from db.tickets import STAFF, Ticket, TicketEntry

ChatPlatforms = Mapping[str, Callable[[str], str]]
"""By platform name, the function that normalizes a typed id. Only on these platforms does an id
identify one person: an API caller's id may stand for many."""

FORMER_STAFF = "Support"
REMOVED_REPLY = "(An answer from staff that has since been removed.)"


@dataclass(frozen=True)
class PersonIdentity:
    """All the user ids and email addresses of one person."""

    ids: frozenset[str]
    emails: frozenset[str]


def identify(session: Session, user: str, platforms: ChatPlatforms) -> PersonIdentity:
    """Every id and address that is known to be the same person's as this one."""
    user = user.strip()
    spellings = {user, *(spell(user) for spell in platforms.values())}
    ids, emails = (set(), {user.lower()}) if "@" in user else (spellings, set())
    tables = (LinkedAccount, Exchange, Ticket, ReplayedAuthor)
    for table in tables:
        query = select(table.email).where(table.platform.in_(list(platforms)), table.user.in_(ids))
        emails.update(filter(None, session.scalars(query.distinct())))
    for table in tables:
        owners = select(table.user).where(table.platform.in_(list(platforms)))
        ids.update(session.scalars(owners.where(table.email.in_(emails)).distinct()))
    # In the terminal a customer's address is their id.
    return PersonIdentity(frozenset((ids | emails) - {""}), frozenset(emails))


@dataclass(frozen=True)
class PersonSummary:
    """Enough to tell that it is the right person. It does not reveal what is confidential."""

    names: list[str]
    exchanges: int
    tickets: int
    records: int


def summary(session: Session, who: PersonIdentity) -> PersonSummary:
    def count(table: type[Base], *where: ColumnElement[bool]) -> int:
        return session.execute(select(func.count()).select_from(table).where(*where)).scalar_one()

    exchanges = _exchanges_of(who), Exchange.confidential_topic.is_(None)
    # In Try it, the name is that of the member of staff who asked as this customer.
    names = select(Exchange.user_name).where(*exchanges, Exchange.counted).distinct()
    return PersonSummary(
        sorted(filter(None, session.scalars(names))),
        count(Exchange, *exchanges),
        count(Ticket, _tickets_of(who), ~Ticket.confidential),
        sum(count(kind, kind.email.in_(who.emails)) for kind in (Customer, Product, Order)),
    )


def forget(session: Session, user: str, platforms: ChatPlatforms) -> dict[str, int]:
    """Deletes everything about a person. Returns the counts, under names for the operator."""
    who = identify(session, user, platforms)
    ids, emails = who.ids, who.emails
    exchanges, tickets = _exchanges_of(who), _tickets_of(who)
    _cancel_notices(session, exchanges, tickets)
    _clear_related_queries(session, exchanges)
    _unassign(session, ids)
    forget_staff_names(session, ids)
    session.execute(update(Thread).where(Thread.partner.in_(ids)).values(partner=None))
    for table in (Conduct, Dialogue, PrivatePost):
        _delete(session, table, table.user.in_(ids))
    for each in ids:
        _delete(session, Admission, _contains_id(Admission.user, each))
        _delete(session, Notice, _contains_id(Notice.name, each) | _contains_id(Notice.key, each))
    _delete(session, Login, Login.account.in_(ids))
    _delete(session, LinkCode, LinkCode.email.in_(emails))
    counts = {
        "curated answers": _erase_curated(session, ids, exchanges, tickets),
        "votes": _delete(session, Vote, Vote.user.in_(ids)),
        "exchanges": _delete(session, Exchange, exchanges),
        "tickets": _delete(session, Ticket, tickets),
        "messages on others' tickets": _delete(
            session, TicketEntry, TicketEntry.author_id.in_(ids)
        ),
        "replayed questions": _delete(
            session, ReplayedQuestion, ReplayedQuestion.asker_id.in_(ids)
        ),
        "answers to replayed questions": _erase_replayed_answers(session, ids),
        "chat events": _erase_events(session, ids),
        "account links": _delete(session, LinkedAccount, LinkedAccount.user.in_(ids)),
        "business records": sum(
            _delete(session, kind, kind.email.in_(emails)) for kind in (Customer, Product, Order)
        ),
    }
    _clear_removed_answers(session)
    drop_empty_topics(session)
    cancel_unsent_digests(session)
    erasure_guard.record(session, ids | emails)
    return counts


def expire_exchanges(session: Session, before: datetime, limit: int) -> int:
    old = select(Exchange.id).where(Exchange.created_at < before).limit(limit)
    return _delete(session, Exchange, Exchange.id.in_(old))


def expire_the_rest(session: Session, before: datetime) -> None:
    """Deletes old resolved tickets and replays, and the state of conversations that are gone."""
    replayed.expire(session, before)
    _delete(session, Ticket, Ticket.resolved_at < before)
    _delete(session, Conduct, Conduct.last_insult_at < before)
    _delete(session, Dialogue, Dialogue.updated_at < before)
    _delete(session, PrivatePost, PrivatePost.created_at < before)
    exchanges = select(Exchange.id).where(Exchange.conversation == Thread.conversation)
    _delete(session, Thread, ~exchanges.exists())
    offered = select(Exchange.id).where(Exchange.key == func.substr(Notice.name, len(OFFERED) + 1))
    _delete(session, Notice, Notice.name.startswith(OFFERED) & ~offered.exists())
    drop_empty_topics(session)


def _exchanges_of(who: PersonIdentity) -> ColumnElement[bool]:
    return Exchange.user.in_(who.ids) | Exchange.email.in_(who.emails)


def _tickets_of(who: PersonIdentity) -> ColumnElement[bool]:
    return Ticket.user.in_(who.ids) | Ticket.email.in_(who.emails)


def _delete(session: Session, table: type[Base], where: ColumnElement[bool]) -> int:
    session.flush()
    return session.connection().execute(delete(table).where(where)).rowcount


def _contains_id(key: Mapped[str], user: str) -> ColumnElement[bool]:
    """Whether the id is among the parts of a key such as rate:slack:U123."""
    return key.concat(":").contains(f":{user}:", autoescape=True)


def _cancel_notices(
    session: Session, exchanges: ColumnElement[bool], tickets: ColumnElement[bool]
) -> None:
    """Cancels unsent outbox messages about these rows, which still contain their text."""
    exchange_ids = set(session.scalars(select(Exchange.id).where(exchanges)))
    ticket_ids = {ticket.id for ticket in session.scalars(select(Ticket).where(tickets))}
    for message in session.scalars(
        select(OutboxMessage).where(OutboxMessage.done_at.is_(None))
    ).all():
        about_ticket = message.lane.rpartition(":")[2] in ticket_ids
        if about_ticket or message.payload.get("exchange_id") in exchange_ids:
            OutboxMessage.finish(session, message.id, error="erased")


def _clear_related_queries(session: Session, exchanges: ColumnElement[bool]) -> None:
    """Resets the search queries in their conversations, which may reuse this person's words."""
    conversations = select(Exchange.conversation).where(exchanges).correlate(None)
    for each in session.scalars(select(Exchange).where(Exchange.conversation.in_(conversations))):
        each.trace = each.trace | {"queries": [each.question]}


def _unassign(session: Session, ids: frozenset[str]) -> None:
    names = select(TicketEntry.author).where(
        TicketEntry.author_id.in_(ids), TicketEntry.role == STAFF
    )
    session.execute(update(Ticket).where(Ticket.assignee.in_(names)).values(assignee=FORMER_STAFF))


def _erase_curated(
    session: Session,
    ids: frozenset[str],
    exchanges: ColumnElement[bool],
    tickets: ColumnElement[bool],
) -> int:
    """Deletes answers that they wrote or asked for, or whose question only they asked."""
    answer = CuratedAnswer
    theirs = select(Exchange.question).where(exchanges)
    others = select(Exchange.question).where(exchanges.is_not(True))
    copied = (
        (answer.origin == DASHBOARD) & answer.question.in_(theirs) & answer.question.not_in(others)
    )
    reported = answer.question.in_(select(Ticket.problem).where(tickets))
    count = _delete(
        session, answer, answer.author_id.in_(ids) | answer.asker_id.in_(ids) | copied | reported
    )
    for each in session.scalars(select(answer).where(answer.message_id != "")):
        each.approvers = sorted(set(each.approvers) - ids)
    for each in session.scalars(select(answer).where(answer.origin == REPLAY)).all():
        if ids.intersection(each.contributor_ids):
            session.delete(each)
            count += 1
    return count


def _erase_replayed_answers(session: Session, ids: frozenset[str]) -> int:
    """Clears the answers and drafts that they had a part in. The next replay restores the rest."""
    theirs = ReplayedQuestion.authors.any(ReplayedAuthor.user.in_(ids))
    questions = session.scalars(select(ReplayedQuestion).where(theirs)).all()
    for each in questions:
        each.answer, each.answered_by, each.stamp = "", None, ""
        each.authors = [author for author in each.authors if author.user == each.asker_id]
        if each.draft_state != DraftState.DISCARDED:
            each.close_draft(None)
    return len(questions)


def _clear_removed_answers(session: Session) -> None:
    """Blanks the replies to others that repeat a removed curated answer.

    Nothing records whose a removed answer was, so this covers all removed ones.
    """
    existing = {each.document for each in all_answers(session)}

    def is_gone(document: str | None) -> bool:
        return document not in existing and bool(DOCUMENT.fullmatch(document or ""))

    def blanked(found: list[dict[str, Any]], **blanks: str | None) -> list[dict[str, Any]]:
        return [each | blanks if is_gone(each["document"]) else each for each in found]

    def blank_reply(row: Exchange | ReplayedQuestion) -> None:
        if any(is_gone(source["document"]) for source in row.sources + row.related):
            row.reply = REMOVED_REPLY
        row.sources = blanked(row.sources, section="", quote="", url=None)
        row.related = blanked(row.related, section="", quote="", url=None)

    mentions = _mention_curated(Exchange.sources, Exchange.related, Exchange.retrieved)
    for each in session.scalars(select(Exchange).where(mentions)).all():
        blank_reply(each)
        each.trace = each.trace | {"sections": blanked(each.trace.get("sections", []), section="")}
    mentions = _mention_curated(ReplayedQuestion.sources, ReplayedQuestion.related)
    for question in session.scalars(select(ReplayedQuestion).where(mentions)).all():
        blank_reply(question)
        if question.reply == REMOVED_REPLY:
            question.stamp = ""
    for asked in session.scalars(
        select(TopicQuestion).where(TopicQuestion.nearest.startswith(FOLDER))
    ).all():
        if is_gone(asked.nearest):
            asked.nearest_section = None


def _mention_curated(*columns: Mapped[Any]) -> ColumnElement[bool]:
    return or_(*(cast(each, Text).contains(FOLDER) for each in columns))


def _erase_events(session: Session, ids: frozenset[str]) -> int:
    """Erases their inbox events. A message keeps its key, so a redelivery is not answered."""
    theirs = select(InboxEvent).where(InboxEvent.payload["author", "id"].as_string().in_(ids))
    events = session.scalars(theirs).all()
    blank: dict[str, Any] = {"author": {"id": ""}, "text": "", "attachments": []}
    for event in events:
        if event.payload["kind"] == "message":
            event.payload = event.payload | blank
        else:
            _blank_event(event)
    snapshots = select(InboxEvent).where(InboxEvent.payload["kind"].as_string() == "tally")
    for snapshot in session.scalars(snapshots).all():
        if any(user in ids for user, _ in snapshot.payload["reactions"]):
            _blank_event(snapshot)
    return len(events)


def _blank_event(event: InboxEvent) -> None:
    """Blanks an event. Deleting it could let a worker finish a new event that reuses its id."""
    event.key = event.lane = event.channel = uuid4().hex
    event.payload, event.done_at = {}, now()
