from uuid import uuid4

from aiohttp import web

from db.ticket_queue import queued_tickets
from db.tickets import Ticket
from footnote.web.pages.common import filtered_page
from footnote.web.rendering import Page, redirect
from footnote.web.visit import Visit
from pipelines.messages import Asker
from pipelines.tickets.notices import REACHABLE_PLATFORMS


def ticket_list(visit: Visit) -> Page:
    with visit.app.database.read() as session:
        tickets = queued_tickets(session, visit.filters, visit.rows)
    return filtered_page(visit, "tickets", tickets=tickets)


def ticket(visit: Visit) -> Page:
    found = visit.app.desk.find(visit.parts["id"])
    if found is None:
        raise web.HTTPNotFound
    # The key makes a reply that is submitted twice arrive once.
    reachable = found.platform in REACHABLE_PLATFORMS
    return Page("ticket", ticket=found, reachable=reachable, key=uuid4().hex)


def claim(visit: Visit) -> web.Response:
    return _back_to(visit.app.desk.claim(visit.parts["id"], _staff(visit)))


def reply(visit: Visit) -> web.Response:
    return _back_to(_send_reply(visit))


def resolve(visit: Visit) -> web.Response:
    if visit.field("text").strip():
        _send_reply(visit)
    return _back_to(visit.app.desk.resolve(visit.parts["id"], _staff(visit)))


def _send_reply(visit: Visit) -> Ticket:
    return visit.app.desk.reply(
        visit.parts["id"],
        _staff(visit),
        visit.field("text").replace("\r\n", "\n").strip(),
        key=f"dashboard:{visit.field('key')}" if visit.field("key") else None,
        reuse=bool(visit.field("reuse")),
    )


def _staff(visit: Visit) -> Asker:
    return Asker(name=visit.name, is_staff=True)


def _back_to(changed: Ticket) -> web.Response:
    return redirect(f"/tickets/{changed.id}")
