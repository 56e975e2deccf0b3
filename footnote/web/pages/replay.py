"""The Replay pages: a channel's figures, its questions, and the drafts that await review."""

import re
from dataclasses import replace
from typing import Any

from aiohttp import web
from more_itertools import take, unique_everseen
from sqlalchemy.orm import Session

from db.common.errors import FootnoteError
from db.common.text import counted
from db.dashboard.audit import AuditKind
from db.replay import figures
from db.replay.questions import ReplayedChannel
from footnote.web.auth.members import Role
from footnote.web.context import PageContext
from footnote.web.pages.common import known_audiences
from footnote.web.routes import ID, Change, Routes, TemplatePage, form, page
from knowledge.curated import DraftReview, draft_version
from pipelines.retrieval.gist import gist_of

_DECISIONS = {"approve": "Approved", "discard": "Discarded"}
_WORDINGS_SHOWN = 4


def channel_list(context: PageContext) -> TemplatePage:
    with context.app.database.read() as session:
        visible = [each for each in figures.channels(session) if _may_see(context, each)]
        channels = [(each, figures.counts(session, each.id)) for each in visible]
    return TemplatePage("replays", channels=channels)


def channel(context: PageContext) -> TemplatePage:
    with context.app.database.read() as session:
        found = _channel(session, context)
        topics = figures.declined_topics(session, found.id, context.rows)
        return TemplatePage(
            "replay",
            channel=found,
            counts=figures.counts(session, found.id),
            topics=list(map(_titled, topics)),
            total=figures.count_declined_topics(session, found.id),
        )


def question_list(context: PageContext) -> TemplatePage:
    selection = context.choice("show", figures.SELECTIONS, "all")
    return _listing(context, "replay_questions", selection)


def draft_list(context: PageContext) -> TemplatePage:
    """After a refusal it keeps only the text that was edited, so the rest is up to date."""
    seen = _seen(context)
    edited = {
        each: texts
        for each, texts in _typed(context).items()
        if draft_version(*texts) != seen.get(each)
    }
    values = {"audiences": known_audiences(context), "edited": edited, "seen": seen}
    return _listing(context, "replay_drafts", "drafts", version_of=draft_version, **values)


def review(context: PageContext) -> Change:
    """Saves every edit on the page first, so that none is lost whatever follows."""
    with context.app.database.read() as session:
        found = _channel(session, context)
    drafts, action = DraftReview(context.app.database, found), context.field("action")
    chosen, saved = _ids(context, "chosen"), f"Saved the drafts of replay {found.id}"
    drafts.edit(_typed(context), _seen(context), chosen if action in _DECISIONS else ())
    try:
        if action in _DECISIONS and not chosen:
            raise FootnoteError(f"Select the drafts to {action}.")
        if action == "approve":
            if audience := context.field("audience") or None:
                context.member.require_audiences(audience)
            drafts.approve(chosen, audience)
        elif action == "discard":
            drafts.discard(chosen)
    except FootnoteError as error:
        context.audit(AuditKind.CHANGE, saved)
        raise type(error)(f"{error} Your edits are saved, and nothing else changed.") from error
    if action not in _DECISIONS:
        same_page = context.variant(page=context.query.get("page"))
        return Change(saved, same_page)
    # After a decision there are fewer pages, and this one may be gone.
    what = f"{_DECISIONS[action]} {counted(len(chosen), 'draft')} of replay {found.id}"
    return Change(what, context.variant())


def _titled(topic: figures.DeclinedTopic) -> figures.DeclinedTopic:
    """With each long post cut down to its gist, which several posts may share."""
    gists = unique_everseen(map(gist_of, topic.questions))
    return replace(topic, questions=take(_WORDINGS_SHOWN, gists))


def _listing(context: PageContext, template: str, selection: str, **values: Any) -> TemplatePage:
    topic = context.number("topic")
    with context.app.database.read() as session:
        found = _channel(session, context)
        return TemplatePage(
            template,
            channel=found,
            topic=topic,
            selection=selection,
            counts=figures.counts(session, found.id, topic),
            questions=figures.questions(session, found.id, selection, context.rows, topic),
            **values,
        )


def _channel(session: Session, context: PageContext) -> ReplayedChannel:
    found = session.get(ReplayedChannel, int(context.parts["id"]))
    if found and _may_see(context, found):
        return found
    raise web.HTTPNotFound


def _may_see(context: PageContext, replayed: ReplayedChannel) -> bool:
    """A replay holds the bot's replies, and also what people wrote among the channel's readers."""
    return all(map(context.member.sees.admits, (replayed.audiences, replayed.draft_audiences)))


def _typed(context: PageContext) -> dict[int, tuple[str, str]]:
    return {
        each: (context.field(f"question-{each}"), context.field(f"answer-{each}"))
        for each in _ids(context, "answer")
    }


def _seen(context: PageContext) -> dict[int, str]:
    """Each draft's version when the page was loaded."""
    pairs = re.findall(r"([0-9]{1,9}):(\w+)", context.field("versions"))
    return {int(each): version for each, version in pairs}


def _ids(context: PageContext, prefix: str) -> list[int]:
    """The drafts for which the form has a field such as answer-7."""
    matches = (re.fullmatch(rf"{prefix}-(\d{{1,9}})", name) for name in context.form)
    return [int(match[1]) for match in matches if match]


ROUTES: Routes = [
    page("/replay", channel_list, title="Replay"),
    page(f"/replay/{ID}", channel),
    page(f"/replay/{ID}/questions", question_list),
    page(f"/replay/{ID}/drafts", draft_list),
    form(f"/replay/{ID}/drafts", review, Role.AGENT, page=draft_list),
]
