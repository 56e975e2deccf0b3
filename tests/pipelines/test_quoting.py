from importlib.resources import files

import pytest

from pipelines.quoting.excerpts import excerpts
from tests.pipelines.asking import ask, stored, teach


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("What is the lifespan of the Glow lamp?", "Lifespan: 50,000 hours"),
        ("How long does the Glow lamp last?", "Lifespan: 50,000 hours"),
        ("How many years will the Hearth thermostat last?", "Expected lifespan: 10 years"),
        ("How heavy is the Glow?", "Weight: 1.1 kg"),
    ],
)
def test_a_specification_comes_ahead_of_prose_that_names_the_product(demo, question, line):
    reply = ask(demo, question)
    assert (reply.outcome, reply.text, reply.model_calls) == ("answered", f"{line} [1]", 0)
    assert reply.sources[0].section.endswith("> Specifications")


@pytest.mark.parametrize(
    ("question", "problem", "solution"),
    [
        ("My lamp keeps flickering", "The lamp flickers", "wall socket"),
        ("lamp wont switch on", "The lamp does not turn on", "Push the plug"),
        ("What does error E47 mean?", "Error E47", "reseat the W wire"),
        ("my purifier makes a rattling noise", "The purifier rattles", "plastic bag"),
    ],
)
def test_a_symptom_gets_its_row_and_no_other(demo, question, problem, solution):
    first, second = ask(demo, question).text.split("\n")
    assert first == f"- **Problem:** {problem}"
    assert second.startswith("- **Solution:**") and solution in second


def test_steps_come_whole_and_the_quote_stands_in_the_file(demo):
    reply = ask(demo, "How do I install the Hearth?")
    assert all(f"\n{step}. " in reply.text for step in range(1, 6))
    manual = files("footnote.demo") / "company" / "public" / reply.sources[0].document
    assert reply.sources[0].quote in manual.read_text("utf-8")


def test_an_faq_row_gives_its_answer(demo):
    reply = ask(demo, "Do students get a discount?")
    assert "15% off" in reply.text
    assert reply.sources[0].document == "faq.csv"


@pytest.mark.parametrize(
    "question",
    [
        "What is the capital of Peru?",
        "Is the Glow waterproof?",
        "What is the lifespan of a parrot?",
    ],
)
def test_what_the_documents_lack_is_declined_without_sources(demo, question):
    reply = ask(demo, question)
    assert (reply.outcome, reply.sources, reply.offers_person) == ("declined", (), True)
    assert reply.retrieved


def test_an_internal_document_never_shapes_a_public_reply(demo):
    assert "doorbell" in ask(demo, "What is Kingfisher?", audiences={"public", "internal"}).text
    public = ask(demo, "What is Kingfisher?", audiences={"public"})
    assert public.outcome == "declined"
    assert "staff-handbook.md" not in public.retrieved


def test_the_exchange_is_stored_whole(demo):
    reply = ask(demo, "How much is express delivery?")
    exchange = stored(demo, reply)
    assert (exchange.user, exchange.platform, exchange.outcome) == ("ana", "test", "answered")
    assert (exchange.question, exchange.reply) == ("How much is express delivery?", reply.text)
    assert exchange.retrieved[0] == "policies/shipping-and-returns.md"
    assert {"retrieve", "rerank", "quote"} <= exchange.trace["timings"].keys()


def test_a_documents_own_reference_marks_are_not_taken_for_citations(make_app, tmp_path):
    app = make_app()
    teach(app, tmp_path, tea="# Tea\nGreen tea steeps for 2 minutes [7]. Read `times[1]` for more.")
    reply = ask(app, "How long does green tea steep?")
    assert reply.text == "Green tea steeps for 2 minutes. Read `times[1]` for more. [1]"


def test_steps_that_are_all_numbered_one_are_counted():
    (steps,) = excerpts("Do this:\n\n1. Open it.\n1. Fill it.\n1. Close it.", set())
    assert steps.shown == "Do this:\n\n1. Open it.\n2. Fill it.\n3. Close it."


def test_an_item_of_a_short_introduced_list_brings_the_others():
    section = "There are two ways:\n\n- By post\n- By phone"
    assert {each.shown for each in excerpts(section, {"phone"})} == {section}


def test_steps_bring_their_warning():
    found = excerpts("**Warning:** this erases everything.\n\n1. Open it.\n2. Erase it.", set())
    assert all(each.shown.startswith("**Warning:**") for each in found)


def test_a_question_that_only_names_the_section_gets_no_stray_row():
    section = (
        "Load and size both matter.\n\n****\n\n| Size | Limit |\n| - | - |\n| S | 1 |\n| L | 2 |"
    )
    shown = [each.shown for each in excerpts(section, set())]
    assert shown[0].startswith("Load and size both matter.")
    assert not any("**" in each for each in shown)
