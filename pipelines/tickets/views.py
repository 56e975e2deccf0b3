"""Formats a ticket for staff channels, help desks and scripts."""

from dataclasses import dataclass
from textwrap import shorten
from typing import Any, Literal

from db.tickets import ASKER, RESOLVED, Ticket, TicketEntry
from knowledge.access import Scope
from knowledge.markdown.escaping import literal

Event = Literal["opened", "message", "claimed", "replied", "resolved", "overdue"]
CARD_ENTRIES = 6
_NOT_PRIVATE = (
    "It is confidential, and this channel is not private or is shared with other staff. Give the "
    "queue a private channel of its own, or read the ticket with `footnote tickets show {id}`."
)


@dataclass(frozen=True)
class StaffPost:
    """What to put in the staff channel for one event. The texts are Markdown."""

    ticket_id: str
    card: str
    """The ticket as it stands: its first post, which carries the buttons."""
    update: str | None
    """What to post under the card. None when the ticket has just been opened."""
    ping: bool
    """Whether to mention the staff group."""
    resolved: bool


def fits(ticket: Ticket, scope: Scope) -> bool:
    """Whether readers with this scope could read everything at the ticket's origin."""
    if ticket.audiences is None:
        return scope.audiences is None
    return all(scope.admits(audience) for audience in ticket.audiences)


def as_json(ticket: Ticket) -> dict[str, Any]:
    return {
        "id": ticket.id,
        "status": ticket.status,
        "queue": ticket.queue,
        "summary": ticket.summary,
        "product": ticket.product,
        "serial": ticket.serial,
        "order_id": ticket.order_id,
        "assignee": ticket.assignee,
        "platform": ticket.platform,
        "user": ticket.user,
        "name": ticket.user_name,
        "email": ticket.email,
        "link": ticket.link,
        "created_at": ticket.created_at.isoformat(),
        "resolved_at": ticket.resolved_at.isoformat() if ticket.resolved_at else None,
        "transcript": [
            {
                "role": entry.role,
                "author": entry.author,
                "text": entry.text,
                "attachments": entry.attachments,
                "at": entry.created_at.isoformat(),
            }
            for entry in ticket.entries
        ],
    }


def staff_post(
    ticket: Ticket,
    event: Event,
    entry_id: int | None,
    scope: Scope,
    url: str,
    *,
    is_private: bool = False,
) -> StaffPost:
    """`scope` and `is_private` describe the channel."""
    if ticket.confidential:
        # The dashboard does not have it, so the queue's channel must show all the asker's words.
        shown, otherwise = is_private, _NOT_PRIVATE.format(id=ticket.id)
    else:
        shown, otherwise = fits(ticket, scope), f"[Open it]({url})"
    entry = next((entry for entry in ticket.entries if entry.id == entry_id), None)
    return StaffPost(
        ticket_id=ticket.id,
        card=_card(ticket, url) if shown else f"**Ticket {ticket.id}** · {otherwise}",
        update=_quoted(entry) if entry and shown else _event_text(ticket, event),
        ping=event in ("opened", "overdue"),
        resolved=ticket.status == RESOLVED,
    )


def _card(ticket: Ticket, url: str) -> str:
    status = f"{ticket.status} by {literal(ticket.assignee)}" if ticket.assignee else ticket.status
    asker = literal(ticket.user_name or ticket.email or ticket.user or "somebody")
    links = [f"[Thread]({ticket.link})"] if ticket.link else []
    said = [entry for entry in ticket.entries if entry.role == ASKER]
    width = None
    if not ticket.confidential:
        said, width = said[-CARD_ENTRIES:], 160
        links.append(f"[Transcript]({url})")
    title = "Confidential ticket" if ticket.confidential else "Ticket"
    return "\n\n".join(
        [
            f"**{title} {ticket.id}** · {status} · from {asker} on {ticket.platform.title()}",
            literal(ticket.summary),
            *(_quoted(entry, width) for entry in said if entry.text not in ticket.problem),
            " · ".join(links),
        ]
    ).rstrip()


def _event_text(ticket: Ticket, event: Event) -> str | None:
    return {
        "message": f"The asker added to {ticket.id}.",
        "claimed": f"{literal(ticket.assignee or '')} claimed {ticket.id}.",
        "replied": f"A reply was sent on {ticket.id}.",
        "resolved": f"{ticket.id} is resolved.",
        "overdue": f"{ticket.id} is overdue: the asker is still waiting for a reply.",
    }.get(event)


def _quoted(entry: TicketEntry, width: int | None = None) -> str:
    text = shorten(entry.text, width, placeholder="…") if width else entry.text
    lines = f"**{literal(entry.author or entry.role.title())}:** {literal(text)}".splitlines()
    return "\n".join(f"> {line}" for line in [*lines, *(f"<{url}>" for url in entry.attachments)])
