"""The Questions and Gaps pages."""

from aiohttp import web

from db.analytics import gaps
from db.analytics.figures import outcomes_by_topic
from footnote.analytics.topics import QuestionGroup
from footnote.web.auth.members import Role
from footnote.web.context import PageContext
from footnote.web.pages.common import filtered_page, known_audiences
from footnote.web.pages.curated import write_from_form, written_change
from footnote.web.routes import ID, Change, Routes, TemplatePage, form, page


def questions(context: PageContext) -> TemplatePage:
    analytics = context.app.analytics
    analytics.catch_up()
    topics = analytics.topics(context.filters, context.rows)
    with context.app.database.read() as session:
        total = gaps.count_topics(session, context.filters, gaps.any_question())
        outcomes = outcomes_by_topic(session, context.filters, [each.id for each in topics])
    return filtered_page(context, "questions", topics=topics, outcomes=outcomes, total=total)


def gap_list(context: PageContext) -> TemplatePage:
    analytics, closed = context.app.analytics, context.query.get("state") == "closed"
    analytics.catch_up()
    with context.app.database.read() as session:
        total = gaps.count_topics(session, context.filters, gaps.missed(closed=closed))
    found = analytics.gaps(context.filters, context.rows, closed=closed)
    return filtered_page(context, "gaps", gaps=found, total=total, closed=closed)


def gap(context: PageContext) -> TemplatePage:
    found = _gap(context)
    written = context.app.curated_answers.linked_to(_path(found), context.member.sees)
    return TemplatePage("gap", gap=found, written=written, audiences=known_audiences(context))


def write_answer(context: PageContext) -> Change:
    found = _gap(context)
    written = write_from_form(context, _path(found), found.examples)
    context.app.analytics.recheck(found.id)
    return written_change(context, written, _path(found))


def dismiss(context: PageContext) -> Change:
    found = _gap(context)
    with context.app.database.write() as session:
        gaps.dismiss(session, found.id, context.unfiltered)
    what, link = f"Dismissed gap {found.id}", context.link(_path(found))
    return Change(what, context.link("/gaps"), link=link, link_text="Open it")


def restore(context: PageContext) -> Change:
    found = _gap(context)
    with context.app.database.write() as session:
        gaps.restore(session, found.id, context.unfiltered)
    return Change(f"Reopened gap {found.id}", context.link(_path(found)))


def _gap(context: PageContext) -> QuestionGroup:
    if found := context.app.analytics.gap(int(context.parts["id"]), context.unfiltered):
        return found
    raise web.HTTPNotFound


def _path(found: QuestionGroup) -> str:
    return f"/gaps/{found.id}"


ROUTES: Routes = [
    page("/questions", questions, title="Questions"),
    page("/gaps", gap_list, title="Gaps"),
    page(f"/gaps/{ID}", gap),
    form(f"/gaps/{ID}/answer", write_answer, Role.AGENT, page=gap),
    form(f"/gaps/{ID}/dismiss", dismiss, Role.AGENT, page=gap),
    form(f"/gaps/{ID}/restore", restore, Role.AGENT, page=gap),
]
