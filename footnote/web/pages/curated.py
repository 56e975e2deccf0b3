"""The Answers pages, where staff write, edit, publish and remove curated answers."""

from collections.abc import Sequence

from aiohttp import web

from db.conversations import Exchange
from db.curated import CuratedAnswer
from db.feedback import verdicts_on
from footnote.analytics.grouping import title_of
from footnote.web.auth.members import Role
from footnote.web.context import PageContext
from footnote.web.pages.common import known_audiences, visible_exchange
from footnote.web.routes import ID, Change, Download, Routes, TemplatePage, form, page
from knowledge.curated import as_markdown, reach_of
from pipelines.messages import Outcome
from pipelines.verify.draft import without_citations


def answer_list(context: PageContext) -> TemplatePage:
    answers = sorted(_visible(context), key=lambda each: not each.is_waiting)
    if waiting := context.query.get("state") == "waiting":
        answers = [each for each in answers if each.is_waiting]
    return TemplatePage(
        "answers", answers=answers[context.rows], total=len(answers), waiting=waiting
    )


def answer(context: PageContext) -> TemplatePage:
    return TemplatePage("answer", answer=_answer(context), audiences=known_audiences(context))


def new_answer(context: PageContext) -> TemplatePage:
    """An empty form, or one that starts from the exchange that the address names."""
    question = reply = ""
    if exchange_id := context.number("exchange"):
        exchange = visible_exchange(context, exchange_id)
        question = title_of(exchange)
        with context.app.database.read() as session:
            is_wrong = verdicts_on(session, [exchange.id]).get(exchange.id) is False
        if exchange.outcome == Outcome.ANSWERED and not is_wrong:
            reply = without_citations(exchange.reply)
    audiences = known_audiences(context)
    return TemplatePage("new_answer", question=question, reply=reply, audiences=audiences)


def export(context: PageContext) -> Download:
    content = iter([as_markdown(_visible(context)).encode()])
    return Download("answers.md", "text/markdown; charset=utf-8", content, "the curated answers")


def write(context: PageContext) -> Change:
    exchange_id = context.number("exchange")
    if exchange_id:
        exchange = visible_exchange(context, exchange_id)
        written = write_from_form(context, f"/exchanges/{exchange.id}", [exchange])
        context.app.analytics.recheck_exchange(exchange.id)
    else:
        written = write_from_form(context)
    return written_change(context, written, f"/answers/{written.id}")


def write_from_form(
    context: PageContext, origin: str | None = None, asked: Sequence[Exchange] = ()
) -> CuratedAnswer:
    """Stores a form's question, answer and audience. `origin` is the page that showed `asked`."""
    member, audience = context.member, context.field("audience") or None
    if audience:
        member.require_audiences(audience)
    return context.app.curated_answers.write(
        context.field("question"),
        context.field("answer"),
        member.name,
        audience=audience,
        link=origin and f"{context.app.settings.web.public_url}{origin}",
        author_id=member.account,
        asker_id=_quoted_asker(context.field("question"), asked),
        origin_audiences=member.sees.audiences,
    )


def _quoted_asker(question: str, asked: Sequence[Exchange]) -> str:
    """Whose gist the question still is. Erasure finds by itself one that is their whole message."""
    question = question.strip()
    quoted = (each for each in asked if question != each.question and question == title_of(each))
    return next((each.user for each in quoted), "")


def written_change(context: PageContext, written: CuratedAnswer, then: str) -> Change:
    what = f"Wrote answer {written.id} ({reach_of(written)})"
    use = "It waits for an audience." if written.is_waiting else "The bot now uses it."
    return Change(what, context.link(then), f"Saved answer {written.id}. {use}")


def edit(context: PageContext) -> Change:
    return _save(context, None)


def publish(context: PageContext) -> Change:
    """Saves the form's text too, so staff publish what they were looking at."""
    context.member.require_audiences(audience := context.field("audience"))
    return _save(context, audience)


def remove(context: PageContext) -> Change:
    removed = _answer(context)
    context.app.curated_answers.remove(removed.id, seen=context.form.get("version"))
    context.app.analytics.recheck_closed_by(removed.document)
    return Change(f"Removed answer {removed.id}", context.link("/answers"))


def _save(context: PageContext, audience: str | None) -> Change:
    saved = context.app.curated_answers.edit(
        _answer(context).id,
        context.field("question"),
        context.field("answer"),
        audience=audience,
        seen=context.form.get("version"),
    )
    context.app.analytics.recheck_closed_by(saved.document)
    what = f"Saved answer {saved.id}"
    if audience is not None:
        what = f"Published answer {saved.id} as {reach_of(saved)}"
    return Change(what, context.link("/answers"))


def _visible(context: PageContext) -> list[CuratedAnswer]:
    return context.app.curated_answers.answers(context.member.sees)


def _answer(context: PageContext) -> CuratedAnswer:
    with context.app.database.read() as session:
        found = session.get(CuratedAnswer, int(context.parts["id"]))
    if found is None or not found.is_visible(context.member.sees):
        raise web.HTTPNotFound
    return found


ROUTES: Routes = [
    page("/answers", answer_list, title="Answers"),
    page("/answers.md", export),
    page("/answers/new", new_answer, Role.AGENT),
    form("/answers/new", write, Role.AGENT, page=new_answer),
    page(f"/answers/{ID}", answer),
    form(f"/answers/{ID}/edit", edit, Role.AGENT, page=answer),
    form(f"/answers/{ID}/publish", publish, Role.AGENT, page=answer),
    form(f"/answers/{ID}/remove", remove, Role.AGENT, page=answer),
]
