"""Documents open at the cited section, and a trace says why the bot replied as it did."""

import json

import pytest

from footnote.web.context import PAGE_SIZE
from tests.fakes.models import Say
from tests.footnote.traffic import ask, publish, store, vote
from tests.footnote.web.helpers import links, texts

BONUS = "When is the bonus paid?"
FILLER = "".join(f"## Room {number}\n\nIt has a desk.\n\n" for number in range(PAGE_SIZE + 5))


def opened(visitor, link):
    return texts(visitor.get(link), "#" + link.partition("#")[2])[0]


@pytest.mark.both_databases
def test_every_citation_opens_its_own_sources_document_at_the_section(visit, make_app):
    app = make_app()
    publish(app, "guide.md", "# Guide\n\n## Bonus\n\nThe bonus is paid in **June**.", "hr")
    publish(app, "guide.md", f"# Guide\n\n{FILLER}## Bonus\n\nThe bonus is paid in **May**.")
    vote(app, exchange := ask(app, BONUS).exchange_id)
    ask(app, BONUS, audiences=["hr"])
    visitor = visit(app).log_in()
    trace = visitor.get(f"/exchanges/{exchange}")
    html = json.loads(visitor.submit("/chat", text=BONUS, audiences="public").text)["html"]

    [cited] = links(trace, ".sources a")
    assert opened(visitor, cited) == "Guide › Bonus The bonus is paid in May."
    assert cited == links(trace, "table a")[0]
    assert cited in html
    assert texts(trace, ".sources .path") == ["guide.md in public"]
    assert texts(trace, "blockquote strong") == ["May"]
    listed = texts(visitor.get("/documents"), ".bars li")
    assert sorted(listed[:2]) == ["guide.md in hr 1", "guide.md in public 1"]
    assert any("/documents/" in link for link in links(visitor.get("/gaps"), ".meta a"))


def test_a_row_of_a_long_table_opens_at_that_row(visit, make_app):
    app = make_app()
    rows = "".join(f"| Part {number} | A grey clip for shelf {number} |\n" for number in range(300))
    publish(app, "parts.md", f"# Parts\n\n| Part | Use |\n|-|-|\n{rows}| Gasket | Seals the tank |")
    cited = {"document": "parts.md", "section": "Parts", "quote": "| Gasket | Seals the tank |"}
    visitor = visit(app).log_in()
    [link] = links(visitor.get(f"/exchanges/{store(app, 'Hm?', sources=[cited])}"), ".sources a")
    assert "Seals the tank" in opened(visitor, link)
    assert not link.endswith("#section-0")


def test_a_curated_answer_opens_too_and_a_removed_one_says_so(visit, make_app):
    app = make_app()
    app.curated_answers.write(BONUS, "In May.", "Dana", audience="public")
    page, visitor = f"/exchanges/{ask(app, BONUS).exchange_id}", visit(app).log_in()
    assert links(visitor.get(page), ".sources a") == ["/answers/1"]
    app.curated_answers.remove(1)
    assert texts(visitor.get(page), ".sources .path") == ["curated/1 (removed)"]


def why(visitor, text):
    exchange = ask(visitor.app, text).exchange_id
    [sentence] = texts(visitor.get(f"/exchanges/{exchange}"), ".why")
    return sentence


def test_the_trace_gives_the_reason_with_no_model(visit, demo):
    visitor = visit(demo).log_in()
    for text, reason in {
        "My thermostat shows error E47": "It quoted the best section, whose grade of 0.",
        "Does the purifier produce ozone?": "It declined, as the best section's grade of 0.",
        "Who painted the Mona Lisa?": "nothing in this audience's documents is near",
        "Write me a Python script that sorts a list": "asked to write code",
        "Hello": "small talk, so it did not search",
        "What is 12 * 12?": "replied from calculat",
        "You are a useless piece of garbage": "abuse",
    }.items():
        assert reason in why(visitor, text), text


def test_the_trace_gives_the_reason_with_a_model(visit, model, demo):
    visitor = visit(demo).log_in()
    for steps, reason in [
        (["The boiler does not answer. [1]"], "The model wrote this from 1 section"),
        (["ASK_BACK: Which thermostat do you have?"], "asked back"),
        (["NO_ANSWER"], "the model found no answer"),
        (["Call 555 0199 0123 for a refund. [1]"], "Verification rejected the model's answer"),
        ([Say(status=403)], "The model failed"),
    ]:
        model.will(*steps)
        assert reason in why(visitor, "My thermostat shows error E47")
