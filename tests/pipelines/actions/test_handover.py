"""The answering model hands a message that the classifier took for a question to a tool."""

import pytest

from pipelines.graph import Graph
from pipelines.messages import Asker
from tests.fakes.models import Say

VAGUE = "The postman walked past my door again, and I do want that desk lamp"


@pytest.fixture
def offered(monkeypatch):
    """The tools that were on offer at the end of each message's way."""
    seen, run = [], Graph.run

    def spy(graph, turn):
        finished = run(graph, turn)
        seen.append(set(finished.turn.tools))
        return finished

    monkeypatch.setattr(Graph, "run", spy)
    return seen


@pytest.mark.parametrize(
    ("tool", "shown"),
    [
        ("order_status", "Order LD-10482"),
        ("warranty_status", "under warranty until 2028-09-02"),
        ("list_products", "Hearth thermostat"),
        ("ticket_status", "You have no tickets"),
    ],
)
def test_a_plain_lookup_needs_no_second_call(model, talk_to, tool, shown):
    model.will(f"USE_TOOL: {tool}")
    reply = talk_to()(VAGUE)
    assert shown in reply.text
    assert (reply.tools, reply.private, reply.model_calls) == ((tool,), True, 1)


def test_it_offers_a_ticket_and_never_opens_one(model, talk_to):
    model.will("USE_TOOL: create_ticket")
    say = talk_to()
    assert say(VAGUE).offers_person
    assert say.tickets == []
    say("yes")
    assert [ticket.problem for ticket in say.tickets] == [VAGUE]


def test_the_agent_fills_in_a_sum(model, talk_to):
    model.will(
        "USE_TOOL: calculator", Say(calls=[("calculator", {"expression": "3 * 11"})]), "DONE"
    )
    assert "= 33" in talk_to()("How much power do three Glow lamps draw together?").text


def test_with_nothing_to_say_the_model_is_asked_again_with_no_tools(model, talk_to, offered):
    model.otherwise = "USE_TOOL: list_products"
    reply = talk_to()(VAGUE, asker=Asker("stranger"))
    assert (reply.outcome, reply.tools, reply.model_calls) == ("declined", (), 2)
    assert offered == [set()]


def test_only_what_can_be_served_is_on_offer(model, talk_to, offered):
    model.otherwise = "NO_ANSWER"
    say = talk_to(tools={"calculator": False})
    say(VAGUE)
    say(VAGUE, may_act=False)
    say("please get me a real person")
    say(VAGUE)
    lookups = {"order_status", "warranty_status", "list_products", "ticket_status"}
    assert offered == [{*lookups, "create_ticket"}, set(), set(), lookups]
