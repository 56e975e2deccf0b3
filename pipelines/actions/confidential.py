"""The one action of a confidential turn: a ticket in a confidential queue, once it was offered."""

from datetime import timedelta

from db.conversations import CRISIS, Exchange
from db.engine.base import now
from db.engine.database import Database
from db.tickets import CREATE_TICKET
from pipelines.actions.intents.consent import accepts, refuses
from pipelines.actions.intents.parser import Intent, parse_message
from pipelines.classifier.predictions import Confidentiality
from pipelines.messages import Outcome, Reply
from pipelines.prompts import Prompts
from pipelines.tickets.desk import TicketDesk
from pipelines.tickets.drafting import earlier_in_confidence
from pipelines.turn import Turn


class ConfidentialAction:
    """Reads the reply to that offer. It keeps no dialogue, which an ordinary ticket could quote."""

    def __init__(self, database: Database, desk: TicketDesk, prompts: Prompts) -> None:
        self._database = database
        self._desk = desk
        self._phrase = prompts.phrase

    def serve(
        self, turn: Turn, confidentiality: Confidentiality, offer_lifetime: timedelta
    ) -> Reply | None:
        question, topic = turn.question, confidentiality.topic
        if topic == CRISIS or turn.ticket_id:
            return None
        with self._database.read() as session:
            earlier = earlier_in_confidence(session, question)
        # In a history that the caller supplies, an offer is only known as a question back.
        is_offered = _is_open_offer(earlier[-1], offer_lifetime) if earlier else turn.was_asked_back
        requests = parse_message(turn.classification).requests
        asks = any(each.intent is Intent.PERSON and each.firm for each in requests)
        team = self._desk.team_for(topic, question)
        # Nobody gets a ticket before they have been told who would read it.
        if team and is_offered and (asks or accepts(question.text)):
            ticket = self._desk.open_confidential(question, topic).ticket
            text = self._phrase("confidential_opened", ticket=ticket.id, team=team)
            return Reply(Outcome.ACTED, text, tools=(CREATE_TICKET,))
        if not confidentiality.is_follow_up:
            return None
        if asks and team:
            text = self._phrase("offer_confidential", team=team)
            return Reply(Outcome.CLARIFIED, text, offers_person=True)
        if asks:
            text = f"{self._phrase('no_confidential_queue')} {self._phrase('start_over')}"
            return Reply(Outcome.CHATTED, text)
        if is_offered and refuses(question.text):
            return Reply(Outcome.CHATTED, self._phrase("confidential_left"))
        return None


def _is_open_offer(last: Exchange, lifetime: timedelta) -> bool:
    return last.offers_person and now() - last.created_at <= lifetime
