"""Which queue a ticket goes to, and who hears of it."""

import pytest
from sqlalchemy import select

from db import tickets
from db.analytics.filters import Filters
from db.analytics.ticket_lists import queued_tickets
from db.common.errors import FootnoteError
from db.conversations import Dialogue
from db.delivery.outbox import OutboxMessage
from footnote.settings import Settings
from knowledge.access import Scope
from pipelines.messages import Asker, Place, Question
from pipelines.tickets.desk import TicketError

HARASSED = "I'm being sexually harassed by my manager"


def queue(name, **settings):
    return {"platform": "slack", "staff_channel": f"C{name}", "staff": [f"U{name}"]} | settings


QUEUES = {
    "it": queue("IT", topics=["VPN and wifi", "password or login"], channels=["chelpdesk"]),
    "hr": queue("HR", confidential=True),
    "legal": queue("LEGAL", confidential=True, confidential_topics=["misconduct"]),
}


@pytest.fixture
def app(make_app):
    webhook = {"webhook_url": "http://127.0.0.1/unused", "webhook_secret": "s"}
    return make_app(tickets={"queues": QUEUES} | webhook)


def open_ticket(app, text, channel="CGENERAL"):
    question = Question(text, Place("slack", Scope(), channel), Asker("ann"))
    return app.desk.open(question, Dialogue()).ticket


def test_a_ticket_is_routed_by_channel_or_topic(app):
    expected = {
        ("my lamp flickers", "CGENERAL"): None,
        ("my lamp flickers", "CHELPDESK"): "it",
        ("I can't connect to the VPN", "CGENERAL"): "it",
        (HARASSED, "CHELPDESK"): "hr",
        ("my boss takes bribes from a supplier", "CGENERAL"): "legal",
    }
    assert {asked: open_ticket(app, *asked).queue for asked in expected} == expected
    with pytest.raises(TicketError):
        open_ticket(app, "I want to kill myself")


def test_a_confidential_ticket_reaches_no_webhook_list_or_curated_answer(app):
    ticket, staff = open_ticket(app, HARASSED), Asker("UHR", is_staff=True)
    app.desk.reply(ticket.id, staff, "Let us talk today.", reuse=True)
    app.desk.resolve(ticket.id, staff)
    open_ticket(app, HARASSED)

    assert app.curated_answers.answers() == []
    with app.database.read() as session:
        assert set(session.scalars(select(OutboxMessage.destination))) == {"slack"}
        assert tickets.all_tickets(session) == tickets.waiting_tickets(session) == []
        assert queued_tickets(session, Filters(), slice(0, 9)) == []
        assert len(tickets.all_tickets(session, queue="hr")) == 2


def test_other_staff_cannot_ask_the_bot_about_it(app):
    ticket, sam = open_ticket(app, HARASSED), Asker("sam", is_staff=True)
    question = Question(f"What is the status of ticket {ticket.id}?", Place("slack", Scope()), sam)
    assert app.assistant.answer(question).text == "I can't find that ticket among yours."


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"platform": "teams"}, "platform must be one of"),
        ({"confidential_topics": ["harasment"]}, "harasment is not one of the topics"),
        ({"staff_channel": "cstaff"}, "a staff_channel of its own"),
    ],
)
def test_a_mistaken_queue_is_refused(changes, cause):
    with pytest.raises(FootnoteError, match=f"tickets.queues.hr: .*{cause}"):
        Settings(
            slack={"staff_channel": "CSTAFF"}, tickets={"queues": {"hr": QUEUES["hr"] | changes}}
        )
