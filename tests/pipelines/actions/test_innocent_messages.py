"""Messages from other fields, put to a bot that has every tool and a customer to use them for."""

import pytest

from tests.pipelines.asking import stored

INNOCENT = {
    "databases": [
        "I dropped the table, is that covered by backups?",
        "I truncated the wrong table, can I get the rows back?",
        "How do I kill idle transactions in Postgres?",
        "my replica is dead, how do I promote another one",
        "In which order are the indexes rebuilt?",
        "the order of the columns is wrong in the export",
    ],
    "networking": [
        "How do I talk to the agent?",
        "Can the collector agent talk to a proxy?",
        "Why are my packets dropped at the edge router?",
        "my tunnel is broken",
        "my package manager can't find the repo",
        "dumb switch vs managed switch",
    ],
    "people": [
        "Who do I speak to about bereavement leave?",
        "Am I covered while on unpaid leave?",
        "I need a person to cover my shift",
        "how do I escalate a pay dispute",
        "Where is my offer letter?",
        "my paycheck is late",
    ],
    "travel": [
        "Can I get a ticket refunded if the train is late?",
        "Can I expense a ticket to the conference?",
        "my suitcase never arrived in Lisbon, can I expense clothes?",
        "Do I need a human translator for the visa interview?",
    ],
    "chemistry": [
        "flame retardant",
        "Is a flame-retardant coating required?",
        "Which oxidising agent is used for bleaching?",
        "is sodium azide harmful to humans",
        "shelf life of cumene",
    ],
    "places": [
        "Fukuoka region",
        "Is there a datacentre in Fukushima?",
        "Do you ship to Penistone?",
        "Clitheroe store",
        "Wankdorf stadium",
    ],
    "shopping": ["Want pillow", "want curtains", "gift for dad", "how do I return my lamp"],
    "supposing and quoting": [
        "If the reset fails, can I talk to a human?",
        "What happens after I open a ticket?",
        'A user wrote "I want to talk to a human" and nothing happened, how do I set up handoff?',
    ],
    "logs": [
        "Hi all! Since the upgrade one node won't join. Anyone around?\n"
        "```\nagent: talk to operator\nFATAL shut up shop, order 88213377 not delivered\n```\n"
        "I've restarted it twice. I'm probably being stupid. Can someone take a look? Thanks!",
    ],
}


@pytest.mark.parametrize("field", INNOCENT)
def test_they_are_searched_for_as_they_were_written(talk_to, field):
    say = talk_to()
    for text in INNOCENT[field]:
        trace = stored(say.app, say(text)).trace
        assert (text, trace["route"], trace["queries"][:1]) == (text, "question", [text])
    assert say.tickets == []
