"""The tools that open a ticket, offer one, and report a ticket's status."""

from dataclasses import replace

from db.tickets import CLAIMED, CREATE_TICKET, RESOLVED, STAFF, Ticket
from knowledge.markdown.escaping import literal
from knowledge.provenance import Provenance
from pipelines.actions.customer_context import CustomerContext
from pipelines.actions.intents.parser import ParsedMessage
from pipelines.actions.results import ToolResult
from pipelines.classifier.predictions import Confidentiality
from pipelines.messages import Outcome
from pipelines.tickets.desk import TicketDesk
from pipelines.tickets.subject import drop_unrelated
from pipelines.tickets.views import fits

CREATE, STATUS = CREATE_TICKET, "ticket_status"
LISTED = 3
_STATES = {CLAIMED: "ticket_is_claimed", RESOLVED: "ticket_is_resolved"}


def create_ticket(context: CustomerContext, desk: TicketDesk) -> ToolResult:
    drop_unrelated(context.dialogue)
    opened = desk.open(context.question, context.dialogue)
    context.dialogue.problem = None
    return ToolResult(desk.describe(opened), CREATE, private=opened.ticket.confidential)


def offer_ticket(context: CustomerContext, message: ParsedMessage) -> ToolResult:
    """Offers a ticket. A model may not open one, since a document could have prompted it."""
    context.catch_up()
    context.note_problem(message.text)
    context.note_records(message.text)
    return ToolResult("", outcome=Outcome.CLARIFIED, offers_ticket=True)


def ticket_status(
    context: CustomerContext, desk: TicketDesk, ticket_id: str = "", *, for_model: bool = False
) -> ToolResult:
    """Reports the asker's tickets. Another person's ticket is treated as missing."""
    question = context.question
    own = desk.owned_by(question)
    if not ticket_id:
        shown = [ticket for ticket in own if ticket.status != RESOLVED][:LISTED] or own[:1]
    else:
        found = desk.find(ticket_id)
        as_staff = found and question.asker.is_staff and not found.confidential
        readable = found and (as_staff or found.id in {each.id for each in own})
        shown = [found] if found and readable else []
    if not shown:
        text = context.phrase("ticket_not_found" if ticket_id else "no_tickets")
        return ToolResult(text, STATUS, private=True, offers_ticket=not ticket_id, found=False)
    text = "\n\n".join(_status(context, ticket, for_model) for ticket in shown)
    return ToolResult(text, STATUS, private=True)


def _keep_confidential(context: CustomerContext, ticket: Ticket) -> None:
    """The reply repeats the ticket, so its exchange must be kept from staff like the ticket."""
    confidentiality = Confidentiality(ticket.queue or "", is_follow_up=True)
    classification = replace(context.turn.classification, confidentiality=confidentiality)
    context.turn = replace(context.turn, classification=classification)


def _status(context: CustomerContext, ticket: Ticket, for_model: bool) -> str:
    phrase = context.phrase
    context.turn = context.turn.drawing_on(Provenance(tickets=frozenset({ticket.number})))
    state = _STATES.get(ticket.status, "ticket_is_waiting")
    text = phrase(state, ticket=ticket.id, assignee=literal(ticket.assignee or ""))
    if not fits(ticket, context.question.place.scope) or (ticket.confidential and for_model):
        return text
    if ticket.confidential:
        _keep_confidential(context, ticket)
    text = f"{text} {phrase('ticket_subject', summary=literal(ticket.summary))}"
    if replies := [entry for entry in ticket.entries if entry.role == STAFF]:
        last = replies[-1]
        text += f"\n\n{phrase('ticket_last_reply', author=literal(last.author), text=last.text)}"
    return text
