"""Keeps the answers that staff write, mark for reuse on a ticket, or approve from a replay."""

from collections.abc import Collection, Iterable, Mapping
from textwrap import shorten

from sqlalchemy import select
from sqlalchemy.orm import Session

from db.common.errors import ConflictError, FootnoteError
from db.common.text import storable
from db.curated import DASHBOARD, REPLAY, TICKET, CuratedAnswer, all_answers, answers_saying
from db.engine.database import Database
from db.replay.questions import DraftState, ReplayedChannel, ReplayedQuestion
from db.tickets import RESOLVED, Ticket, TicketEntry
from db.visibility import Visibility
from knowledge.access import PUBLIC, audience_name
from knowledge.ids import digest
from knowledge.markdown.blocks import blocks
from knowledge.markdown.escaping import literal

LONGEST_QUESTION = 2000
LONGEST_ANSWER = 8000
UNNAMED_AUTHOR = "Support"
_LARGEST_ID = 2**31 - 1


class CuratedAnswerStore:
    """Writes, edits, publishes and removes curated answers. Every process sees a change at once."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def write(
        self,
        question: str,
        answer: str,
        author: str,
        *,
        audience: str | None = None,
        link: str | None = None,
        author_id: str = "",
        asker_id: str = "",
        origin_audiences: Collection[str] | None = None,
    ) -> CuratedAnswer:
        """Stores an answer, once. Without an audience, it is not used until it is published."""
        written = CuratedAnswer(
            question=_checked("question", question, LONGEST_QUESTION),
            answer=_checked("answer", answer, LONGEST_ANSWER),
            author=" ".join(author.split()) or UNNAMED_AUTHOR,
            link=link,
            origin=DASHBOARD,
            audiences=[audience_name(audience)] if audience else None,
            published=bool(audience),
            author_id=author_id,
            asker_id=asker_id,
            origin_audiences=None if origin_audiences is None else sorted(origin_audiences),
        )
        with self._database.write() as session:
            for same in answers_saying(session, written.question, written.answer):
                is_their_draft = same.is_waiting and (same.origin, same.author_id) == (
                    DASHBOARD,
                    author_id,
                )
                if is_their_draft or (audience and same.audiences == written.audiences):
                    same.audiences, same.published = written.audiences, written.published
                    return same
            session.add(written)
        return written

    def answers(self, reader: Visibility | None = None) -> list[CuratedAnswer]:
        """Newest first."""
        with self._database.read() as session:
            return [each for each in all_answers(session) if not reader or each.is_visible(reader)]

    def linked_to(self, path: str, reader: Visibility) -> list[CuratedAnswer]:
        """Those that came from this page of the dashboard."""
        return [each for each in self.answers(reader) if (each.link or "").endswith(path)]

    def get(self, answer_id: int) -> CuratedAnswer:
        with self._database.read() as session:
            return _existing(session, answer_id)

    def edit(
        self,
        answer_id: int,
        question: str,
        answer: str,
        *,
        audience: str | None = None,
        seen: str | None = None,
    ) -> CuratedAnswer:
        """Publishes it too, given an audience. `seen` is the version that the editor began from."""
        question = _checked("question", question, LONGEST_QUESTION)
        answer = _checked("answer", answer, LONGEST_ANSWER)
        with self._database.write() as session:
            edited = _existing(session, answer_id)
            audiences = edited.audiences if audience is None else [audience_name(audience)]
            if (question, answer, audiences) != (edited.question, edited.answer, edited.audiences):
                _check_unchanged(edited, seen)
            if question != edited.question:
                edited.question, edited.embedder = question, ""
            edited.answer, edited.audiences = answer, audiences
            edited.published |= audience is not None
            return edited

    def publish(self, answer_id: int, audience: str = PUBLIC) -> CuratedAnswer:
        """From now on it is used wherever a document of this audience would be."""
        with self._database.write() as session:
            published = _existing(session, answer_id)
            published.audiences, published.published = [audience_name(audience)], True
            return published

    def remove(self, answer_id: int, *, seen: str | None = None) -> None:
        with self._database.write() as session:
            _check_unchanged(removed := _existing(session, answer_id), seen)
            session.delete(removed)

    def export(self, audiences: frozenset[str] | None = None) -> str:
        """As Markdown. With audiences, only those that a place which has them may use."""
        usable = [
            each
            for each in self.answers(Visibility(audiences))
            if audiences is None or not each.is_waiting
        ]
        return as_markdown(usable)


class DraftReview:
    """Edits, approves and discards a replayed channel's drafts. It ignores ones already decided."""

    def __init__(self, database: Database, channel: ReplayedChannel) -> None:
        self._database = database
        self._channel = channel

    def edit(
        self,
        texts: Mapping[int, tuple[str, str]],
        seen: Mapping[int, str] | None = None,
        deciding: Collection[int] = (),
    ) -> None:
        """Saves each draft's question and answer. They are checked only on approval.

        `seen` has the versions that the editor began from. A draft that somebody else has changed
        since is left alone, and nothing is saved if this editor changed it too or is deciding it.
        """
        with self._database.write() as session:
            for draft in self._waiting(session, texts):
                typed = draft_version(*texts[draft.id])
                stored = draft_version(draft.draft_question, draft.draft_answer)
                began = (seen or {}).get(draft.id, stored)
                if typed != stored and began == stored:
                    draft.draft_question, draft.draft_answer = map(_tidied, texts[draft.id])
                    draft.reviewed = True
                elif typed != stored and (typed != began or draft.id in deciding):
                    raise ConflictError(
                        "A draft was changed while you had it open, so nothing was done. "
                        "Compare it with your text, and try again to go ahead."
                    )

    def approve(self, ids: Collection[int], audience: str | None = None) -> None:
        """Approves all or none. Without an audience, they stay among the channel's readers."""
        audiences = [audience_name(audience)] if audience else self._channel.draft_audiences
        if not audiences:
            raise FootnoteError("The channel is private. Choose who may read its answers.")
        with self._database.write() as session:
            for draft in self._waiting(session, ids):
                session.add(self._answer_of(draft, audiences, published=bool(audience)))
                draft.close_draft(DraftState.APPROVED)

    def discard(self, ids: Collection[int]) -> None:
        with self._database.write() as session:
            for draft in self._waiting(session, ids):
                draft.close_draft(DraftState.DISCARDED)

    def _waiting(self, session: Session, ids: Collection[int]) -> list[ReplayedQuestion]:
        query = select(ReplayedQuestion).where(ReplayedQuestion.id.in_(list(ids)))
        query = query.filter_by(channel_id=self._channel.id, draft_state=DraftState.WAITING)
        # Of two answers to one question the later is used, and that should be the newer one.
        return list(session.scalars(query.order_by(ReplayedQuestion.asked_at)))

    def _answer_of(
        self, draft: ReplayedQuestion, audiences: list[str], *, published: bool
    ) -> CuratedAnswer:
        which = f"of the draft for “{shorten(draft.question, 60, placeholder='…')}”"
        return CuratedAnswer(
            question=_checked(f"question {which}", draft.draft_question, LONGEST_QUESTION),
            answer=_checked(f"answer {which}", draft.draft_answer, LONGEST_ANSWER),
            author=UNNAMED_AUTHOR,
            link=draft.link,
            origin=REPLAY,
            audiences=audiences,
            published=published,
            channel=self._channel.channel,
            thread=draft.message_id,
            asker_id=draft.asker_id,
            contributor_ids=sorted(author.user for author in draft.authors),
        )


def draft_version(question: str, answer: str) -> str:
    return digest(_tidied(question), _tidied(answer))


def as_markdown(newest_first: list[CuratedAnswer]) -> str:
    return "\n\n".join(["# Answers from staff", *map(_section, reversed(newest_first))]) + "\n"


def reach_of(answer: CuratedAnswer) -> str:
    """The answer's audiences as a label, or "waiting" if it has none yet."""
    return " + ".join(answer.audiences or ["waiting"])


def keep_ticket_replies(
    session: Session, ticket: Ticket, entries: Iterable[TicketEntry], link: str
) -> None:
    """Keeps a resolved ticket's replies that are marked for reuse. They wait for an audience."""
    session.add_all(
        CuratedAnswer(
            question=ticket.problem,
            answer=entry.text.strip(),
            author=entry.author,
            link=link,
            origin=TICKET,
            author_id=entry.author_id,
            asker_id=ticket.user,
            origin_audiences=ticket.audiences,
            origin_queue=ticket.queue,
        )
        for entry in entries
        if entry.reuse and ticket.status == RESOLVED
    )


def _section(answer: CuratedAnswer) -> str:
    credit = f"{literal(answer.author)}, {answer.created_at:%Y-%m-%d}"
    credit = f"[{credit}](<{answer.link}>)" if answer.link else credit
    heading = literal(" ".join(answer.question.split()))
    # A code block left open would swallow every answer after it.
    open_fence = blocks(f"{answer.answer}\n\nnext")[-1].tail
    body = f"{answer.answer}\n{open_fence}".rstrip()
    return f"## {heading}\n\n{body}\n\n*{credit}. Audience: {reach_of(answer)}.*"


def _existing(session: Session, answer_id: int) -> CuratedAnswer:
    if 0 < answer_id <= _LARGEST_ID and (answer := session.get(CuratedAnswer, answer_id)):
        return answer
    raise FootnoteError(f"There is no curated answer {answer_id}. It may have been withdrawn.")


def _check_unchanged(answer: CuratedAnswer, seen: str | None) -> None:
    if seen is not None and seen != answer.version:
        raise ConflictError(
            f"Answer {answer.id} was changed while you had it open, so nothing was done. "
            "Compare it with your text, and try again to go ahead."
        )


def _tidied(text: str) -> str:
    # Browsers send a form's line ends as CRLF.
    return storable(text).replace("\r\n", "\n").strip()


def _checked(name: str, text: str, longest: int) -> str:
    if not (text := _tidied(text)):
        raise FootnoteError(f"The {name} is empty. Write one.")
    if len(text) > longest:
        raise FootnoteError(f"The {name} is too long. Keep it to {longest:,} characters.")
    return text
