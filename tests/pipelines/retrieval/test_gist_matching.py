import pytest

from pipelines.messages import Outcome
from pipelines.retrieval.gist_matching import GistMatcher
from tests.footnote.traffic import ask

COTTAGE = (
    "Hi all! We bought an old stone cottage in Wales last autumn and have been doing it up room "
    "by room. The builders left on Friday, and my partner is delighted. {} Thanks a lot, Gwen"
)
BRIEF = (
    "My torch lay at the bottom of a pond for a week, and now the case is swollen and rather warm "
    "to the touch. I need the thing for a camping trip at the weekend. {}"
)
CARDS, CHARGE = "Do you sell gift cards?", "Can I just charge it up?"
HOW_LONG, SHOWER = "How long does the job usually take?", "Can it be fitted in a shower room?"
ERROR = "ERROR bridge handshake rejected: certificate has expired"
REFUSED = "Error: connect ECONNREFUSED {}"
ANSWER = "Here is what to do."


@pytest.fixture
def app(make_app):
    """With no documents, a curated answer needs its lowest score."""
    return make_app()


def pasted(line):
    return COTTAGE.format(f"\n```\n{line}\n```\n")


def reply_to(app, message, question):
    app.curated_answers.write(question, ANSWER, "Sam", audience="public")
    return ask(app, message)


@pytest.mark.parametrize(
    ("message", "question"),
    [
        (COTTAGE.format(CARDS), CARDS),
        (COTTAGE.format("Can I buy a gift card?"), CARDS),
        (pasted(ERROR) + " What should I do?", ERROR),
        (pasted(REFUSED.format("10.0.0.7:5432")), REFUSED.format("172.18.0.3:5432")),
    ],
)
def test_a_long_post_gets_the_answer_under_its_question(app, message, question):
    reply = reply_to(app, message, question)
    assert reply.outcome is Outcome.ANSWERED
    assert reply.text.startswith("**") and ANSWER in reply.text


@pytest.mark.parametrize(
    ("message", "question"),
    [
        (COTTAGE.format("Do you sell spare bulbs?"), CARDS),
        (COTTAGE.format(CHARGE), CHARGE),
        (BRIEF.format(CHARGE), CHARGE),
        (COTTAGE.format(HOW_LONG), HOW_LONG),
        (COTTAGE.format(f'The hub once said "{ERROR}". Do you sell spare bulbs?'), ERROR),
        (pasted(REFUSED.format("10.0.0.7:1883")), REFUSED.format("10.0.0.7:5432")),
        (COTTAGE.format("How do I install firmware 2.4.1?"), "How do I install firmware 3.0.7?"),
        (
            COTTAGE.format("We have a Hearth in the hall. How do I change the wifi network?"),
            "How do I change the wifi network on the Glow?",
        ),
    ],
)
def test_a_post_that_may_ask_something_else_is_declined(app, message, question):
    assert reply_to(app, message, question).outcome is Outcome.DECLINED


def test_a_model_is_offered_the_answer_to_the_gist(model, app):
    model.will("NO_ANSWER")
    reply_to(app, COTTAGE.format(CARDS), CARDS)
    assert f"[1] {CARDS} > Answered by Sam" in model.requests[0].text


@pytest.mark.parametrize(
    "message", [f"We moved house. {CARDS}", COTTAGE.format(SHOWER), COTTAGE.format(HOW_LONG)]
)
def test_a_short_or_vague_message_has_no_gist_to_compare(app, message):
    assert GistMatcher(app.knowledge.local_embedder).gist(message) is None


def test_a_short_message_still_gets_the_answer_to_a_vague_question(app):
    assert reply_to(app, CHARGE, CHARGE).text == f"{ANSWER} [1]"


def test_no_gist_is_read_until_there_is_an_answer_to_use(app, monkeypatch):
    read = []
    monkeypatch.setattr(GistMatcher, "gist", lambda _, message: read.append(message))
    app.curated_answers.write(CARDS, "Staff get them free.", "Sam", audience="internal")
    ask(app, COTTAGE.format(CARDS))
    assert not read
    reply_to(app, COTTAGE.format(CARDS), CARDS)
    assert read
