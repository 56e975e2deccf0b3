from tests.fakes.models import Say
from tests.pipelines.asking import ask, stored

VAGUE = "Can I send it back if I don't like it?"
REWRITE = {
    "question": "Can I return a product for a refund?",
    "phrasings": ["return policy", "return within days of delivery", "full refund"],
}
ANSWER = "You can return any product within 30 days of delivery [1]."


def test_a_weak_search_is_rewritten_by_the_fast_model_and_answered_by_the_strong(model, demo):
    model.will(REWRITE, ANSWER)
    reply = ask(demo, VAGUE)
    assert (reply.text, reply.model_calls) == (ANSWER, 2)
    assert [each.model for each in model.requests] == ["gemini-3.5-flash-lite", "gemini-3.8-flash"]
    assert stored(demo, reply).trace["queries"] == [
        VAGUE,
        REWRITE["question"],
        *REWRITE["phrasings"],
    ]


def test_there_is_no_third_attempt(model, demo):
    model.will({"question": "Do you sell garden hoses?", "phrasings": ["hose", "sprinkler"]})
    reply = ask(demo, VAGUE)
    assert (reply.outcome, reply.model_calls, reply.offers_person) == ("declined", 1, True)


def test_a_clearly_off_topic_question_costs_no_call(model, demo):
    assert ask(demo, "How do I bake sourdough bread?").outcome == "declined"
    assert model.requests == []


def test_a_malformed_rewrite_is_a_fault_of_the_model(model, demo):
    model.will("not json", {"wrong": "shape"})
    reply = ask(demo, VAGUE)
    assert (reply.outcome, stored(demo, reply).model_fault) == ("declined", "malformed output")


def test_rewriting_can_be_unconditional(model, demo_home, make_app):
    model.will(REWRITE, ANSWER)
    reply = ask(make_app(answers={"always_rewrite": True}), "What is the return policy?")
    assert (reply.text, reply.model_calls) == (ANSWER, 2)


def test_a_failed_unconditional_rewrite_still_quotes(model, demo_home, make_app):
    model.otherwise = Say(status=503)
    reply = ask(make_app(answers={"always_rewrite": True}), "Do you ship to Canada?")
    assert (reply.outcome, reply.model_calls) == ("answered", 2)


def test_a_model_grader_can_overrule_the_local_one(model, demo_home, make_app):
    model.will({"answerable": False}, REWRITE, {"answerable": False})
    reply = ask(make_app(answers={"model_grader": True}), "What is the return policy?")
    assert (reply.outcome, reply.model_calls) == ("declined", 3)


def test_a_question_in_another_language_is_answered_in_it(model, demo):
    model.will(
        {"question": "What is the lifespan of the Glow lamp?", "phrasings": ["lamp lifespan"]},
        "Die Lampe hat eine Lebensdauer von 50.000 Stunden [1]. <q>Lifespan: 50,000 hours</q>",
    )
    reply = ask(demo, "Wie viele Stunden hält die Schreibtischleuchte?")
    assert reply.text == "Die Lampe hat eine Lebensdauer von 50.000 Stunden [1]."
    assert reply.sources[0].quote == "- Lifespan: 50,000 hours"
