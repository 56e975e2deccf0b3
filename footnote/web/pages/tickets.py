"""The Tickets pages, where staff claim, reply to and resolve tickets."""

from aiohttp import web

from bots.platforms import PLATFORM_NAMES
from db.analytics.ticket_lists import count_queued_tickets, queued_tickets
from db.curated import CuratedAnswer
from db.dashboard.audit import AuditKind
from db.tickets import Ticket, files_of
from footnote.web.auth.members import Role
from footnote.web.context import PageContext
from footnote.web.pages.common import filtered_page
from footnote.web.routes import Change, Download, Routes, TemplatePage, form, page
from pipelines.messages import Asker
from pipelines.tickets.conflicts import Seen


def ticket_list(context: PageContext) -> TemplatePage:
    waiting = context.query.get("state") == "waiting"
    with context.app.database.read() as session:
        tickets = queued_tickets(session, context.filters, context.rows, waiting=waiting)
        total = count_queued_tickets(session, context.filters, waiting=waiting)
    return filtered_page(context, "tickets", tickets=tickets, total=total, waiting=waiting)


def ticket(context: PageContext) -> TemplatePage:
    found = _ticket(context)
    if found.confidential:
        context.audit(AuditKind.CONFIDENTIAL, f"Opened {found.id}")
    with context.app.database.read() as session:
        copies = {each.link: each for each in files_of(session, found)}
    return TemplatePage(
        "ticket",
        ticket=found,
        copies=copies,
        kept=_kept_answers(context, found),
        reachable=found.platform in PLATFORM_NAMES,
    )


def file(context: PageContext) -> Download:
    found = _ticket(context)
    with context.app.database.read() as session:
        for each in files_of(session, found):
            if str(each.id) == context.parts["file"]:
                # Never shown in the page: anybody in a chat can upload HTML.
                content, what = iter([each.content]), f"file {each.id} of {found.id}"
                return Download(each.name, "application/octet-stream", content, what)
    raise web.HTTPNotFound


def claim(context: PageContext) -> Change:
    seen = Seen(context.field("assignee") or None, None)
    claimed = context.app.desk.claim(_ticket(context).id, _staff(context), seen)
    return _change(context, "Claimed", claimed)


def reply(context: PageContext) -> Change:
    return _change(context, "Replied to", _send_reply(context, _ticket(context)))


def resolve(context: PageContext) -> Change:
    found = _ticket(context)
    if replied := bool(context.field("text").strip()):
        _send_reply(context, found)
    resolved = context.app.desk.resolve(
        found.id,
        _staff(context),
        keep_last_reply=bool(context.field("reuse")) and not replied,
        seen=None if replied else _seen(context, found),
    )
    return _change(context, "Replied to and resolved" if replied else "Resolved", resolved)


def _send_reply(context: PageContext, found: Ticket) -> Ticket:
    return context.app.desk.reply(
        found.id,
        _staff(context),
        context.field("text").replace("\r\n", "\n").strip(),
        key=f"dashboard:{context.field('key')}" if context.field("key") else None,
        reuse=bool(context.field("reuse")),
        seen=_seen(context, found),
    )


def _ticket(context: PageContext) -> Ticket:
    found = context.app.desk.find(context.parts["id"])
    if found is None or not found.is_visible(context.member.sees):
        raise web.HTTPNotFound
    return found


def _seen(context: PageContext, current: Ticket) -> Seen:
    """The ticket as the form's page showed it. A form that does not say is taken to be fresh."""
    if "assignee" not in context.form:
        return Seen(current.assignee, None)
    last = context.field("last_entry")
    return Seen(context.field("assignee") or None, int(last[:18]) if last.isdecimal() else None)


def _staff(context: PageContext) -> Asker:
    return Asker(context.member.account, context.member.name, is_staff=True)


def _kept_answers(context: PageContext, source: Ticket) -> list[CuratedAnswer]:
    return context.app.curated_answers.linked_to(f"/tickets/{source.id}", context.member.sees)


def _change(context: PageContext, done: str, changed: Ticket) -> Change:
    what, back = f"{done} {changed.id}", context.link(f"/tickets/{changed.id}")
    if context.field("reuse") and changed.resolved_at and (kept := _kept_answers(context, changed)):
        link = context.link(f"/answers/{kept[0].id}")
        return Change(what, back, f"{what}, and kept the reply.", link, "Choose who may read it")
    return Change(what, back)


ROUTES: Routes = [
    page("/tickets", ticket_list, title="Tickets"),
    page("/tickets/{id}", ticket),
    page("/tickets/{id}/files/{file}", file),
    form("/tickets/{id}/claim", claim, Role.AGENT, page=ticket),
    form("/tickets/{id}/reply", reply, Role.AGENT, page=ticket),
    form("/tickets/{id}/resolve", resolve, Role.AGENT, page=ticket),
]
