"""The Conversations page, the trace of one exchange, and their exports."""

from urllib.parse import urlencode

from db.analytics import gaps, selection
from db.analytics.figures import votes_on
from db.analytics.selection import RATINGS, SHARES, ExchangeSelection
from db.analytics.topics import TopicQuestion, exchanges_by_id
from db.common.errors import FootnoteError
from db.feedback import verdicts_on
from footnote.evaluation.feedback import feedback_as_labels
from footnote.web.auth.members import Role
from footnote.web.context import PageContext
from footnote.web.explanation import explanation
from footnote.web.export import CSV, exchanges_csv
from footnote.web.pages.common import filtered_page, visible_exchange
from footnote.web.routes import ID, Change, Download, Routes, TemplatePage, form, page

_NEIGHBOURS = 10
_VERDICTS = {"right": True, "wrong": False, "none": None}


def conversation_list(context: PageContext) -> TemplatePage:
    context.app.analytics.catch_up()
    filters, chosen = context.filters, _selection(context)
    with context.app.database.read() as session:
        ids = selection.listed_ids(session, filters, chosen, context.rows)
        found = exchanges_by_id(session, ids)
        values = {
            "exchanges": [found[each] for each in ids if each in found],
            "total": selection.count_listed(session, filters, chosen),
            "votes": votes_on(session, ids),
            "verdicts": verdicts_on(session, ids),
        }
    return filtered_page(context, "conversations", chosen=chosen, **values)


def exchange(context: PageContext) -> TemplatePage:
    context.app.analytics.catch_up()
    found = visible_exchange(context, int(context.parts["id"]))
    with context.app.database.read() as session:
        conversation = selection.surrounding(session, found, _NEIGHBOURS, context.member.sees)
        ids = [each.id for each in conversation]
        votes, verdicts = votes_on(session, ids), verdicts_on(session, ids)
        asked = session.get(TopicQuestion, found.id) if gaps.is_missed(session, found.id) else None
    return TemplatePage(
        "exchange",
        exchange=found,
        conversation=conversation,
        votes=votes,
        verdicts=verdicts,
        gap_id=asked and asked.topic_id,
        why=explanation(found),
    )


def mark(context: PageContext) -> Change:
    found, verdict = visible_exchange(context, int(context.parts["id"])), context.field("verdict")
    if verdict not in _VERDICTS:
        raise FootnoteError("Mark the reply right or wrong.")
    context.app.analytics.mark(found, _VERDICTS[verdict])
    back = context.link(f"/exchanges/{found.id}")
    if verdict == "none":
        return Change(f"Removed the mark from exchange {found.id}", back)
    what = f"Marked exchange {found.id} {verdict}"
    label = "It is private, so it is no eval label" if found.private else "It is now an eval label"
    gap = " Its question is a gap." if verdict == "wrong" else ""
    return Change(what, back, f"{what}. {label}.{gap}")


def export(context: PageContext) -> Download:
    app = context.app
    zone = app.settings.analytics.timezone
    pieces = exchanges_csv(app.database, context.filters, _selection(context), zone)
    return Download("conversations.csv", CSV, pieces, _described(context, "conversations"))


def rated(context: PageContext) -> Download:
    lines = feedback_as_labels(context.app.database, context.filters, _selection(context))
    content = iter(["".join(f"{line}\n" for line in lines).encode()])
    return Download("rated.jsonl", "application/x-ndjson", content, _described(context, "labels"))


def _selection(context: PageContext) -> ExchangeSelection:
    return ExchangeSelection(
        outcome=context.query.get("outcome", ""),
        rating=context.choice("vote", RATINGS),
        share=context.choice("share", SHARES),
        topic=context.number("topic"),
        gap=context.choice("gap", ("open", "closed")),
        document=context.query.get("document", ""),
        source=context.query.get("source", ""),
    )


def _described(context: PageContext, name: str) -> str:
    """For the audit log, which must not name an asker, since erasure does not reach it."""
    shown = ("platform", "channel", "outcome", "vote", "share", "topic")
    query = {"period": context.period} | {each: context.query.get(each, "")[:40] for each in shown}
    query["user"] = "one" if context.query.get("user") else ""
    return f"{name} ({urlencode({name: value for name, value in query.items() if value})})"


ROUTES: Routes = [
    page("/conversations", conversation_list, title="Conversations"),
    page("/conversations.csv", export),
    page("/rated.jsonl", rated),
    page(f"/exchanges/{ID}", exchange),
    form(f"/exchanges/{ID}/mark", mark, Role.AGENT, page=exchange),
]
