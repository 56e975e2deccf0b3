"""Answers, marks and tickets, also from forms that were left open or sent twice."""

import json

import pytest

from footnote.evaluation.cases import EvalCase, run_cases
from footnote.evaluation.measures import measures
from knowledge.access import Scope
from pipelines.messages import Asker, Place, Question
from tests.footnote.traffic import ask, publish, store
from tests.footnote.web.helpers import hidden_fields, links, texts, total

SOFAS = {"question": "Do you sell sofas?", "answer": "Yes, in blue.", "audience": "public"}


@pytest.fixture
def app(visit, make_app):
    """After `visit`, which sets the password."""
    return make_app()


@pytest.fixture
def dana(visit, app):
    return visit(app).log_in()


@pytest.fixture
def sam(visit, app):
    return visit(app).sign_in("agent")


@pytest.fixture
def ticket(app):
    app.desk.open_from_exchange(store(app, "Help", conversation="c"), Asker("ann"))
    return "/tickets/T-1"


def replies(app):
    return [each.text for each in app.desk.find("T-1").entries if each.role == "staff"]


def gaps(visitor):
    return texts(visitor.get("/gaps"), ".title")


def test_a_reply_sent_again_from_the_same_or_a_fresh_page_arrives_once(app, dana, ticket):
    loaded = hidden_fields(dana.get(ticket))
    dana.submit(f"{ticket}/reply", text="Any news?", **loaded)
    dana.submit(f"{ticket}/reply", text="Any news?", **hidden_fields(dana.get(ticket)))
    app.desk.add_message(Question("No", Place("discord", Scope()), Asker("ann"), conversation="c"))
    dana.submit(f"{ticket}/reply", text="Any news?", **loaded)
    assert replies(app) == ["Any news?"]
    dana.submit(f"{ticket}/reply", text="Any news?", **hidden_fields(dana.get(ticket)))
    assert replies(app) == ["Any news?"] * 2


@pytest.mark.parametrize("action", ["claim", "reply", "resolve"])
def test_the_second_of_two_people_on_a_ticket_is_warned(app, dana, sam, ticket, action):
    loaded = hidden_fields(sam.get(ticket)) | {"text": "Mine"}
    dana.submit(f"{ticket}/claim")
    warned = sam.submit(f"{ticket}/{action}", **loaded)
    assert warned.status_code == 409
    assert "Dana took T-1" in warned.text and ">Mine</textarea>" in warned.text
    assert (app.desk.find("T-1").assignee, replies(app)) == ("Dana", [])
    assert sam.submit(f"{ticket}/{action}", text="Mine", **hidden_fields(warned)).status_code == 303


def test_a_reply_waits_until_a_new_message_has_been_seen(app, dana, sam, ticket):
    loaded = hidden_fields(sam.get(ticket))
    dana.submit(f"{ticket}/reply", text="Refunded.")
    assert "Dana wrote on T-1" in sam.submit(f"{ticket}/reply", text="No refund.", **loaded).text
    assert replies(app) == ["Refunded."]


def test_keep_applies_to_the_reply_that_was_already_sent(app, dana, ticket):
    assert "no reply to keep" in dana.submit(f"{ticket}/resolve", reuse="on").text
    dana.submit(f"{ticket}/reply", text="Unplug it.")
    for _ in range(2):
        dana.submit(f"{ticket}/resolve", reuse="on")
    assert [each.answer for each in app.curated_answers.answers()] == ["Unplug it."]
    assert links(dana.get(ticket), ".notice a") == ["/answers/1"]
    page = dana.get(ticket)
    assert (links(page, ".notice a"), links(page, ".facts a")) == ([], ["/answers/1"])


def test_an_answer_from_scratch_is_saved_once_and_used(app, dana):
    for audience in ("", "", "public", "public"):
        dana.submit("/answers/new", **SOFAS | {"audience": audience})
    assert len(app.curated_answers.answers()) == 1
    assert "in blue" in ask(app, "Do you sell sofas?").text


def test_an_answer_starts_from_any_conversation(app, dana):
    exchange = store(app, "Do you sell sofas?", "answered", reply="Only red ones. [1]")
    [form] = links(dana.get(f"/exchanges/{exchange}"), "form .button")
    assert texts(dana.get(form), "textarea") == ["Do you sell sofas?", "Only red ones."]
    dana.submit(form, **SOFAS)
    assert app.curated_answers.get(1).link.endswith(f"/exchanges/{exchange}")


@pytest.mark.both_databases
@pytest.mark.parametrize("action", ["edit", "publish", "remove"])
def test_the_second_of_two_people_on_an_answer_is_warned(app, dana, sam, action):
    dana.submit("/answers/new", **SOFAS)
    loaded = hidden_fields(sam.get("/answers/1"))
    for _ in range(2):
        hers = SOFAS | {"answer": "Hers.", "version": loaded["version"]}
        assert dana.submit("/answers/1/edit", **hers).status_code == 303
    his = SOFAS | {"answer": "His."}
    warned = sam.submit(f"/answers/1/{action}", **his | loaded)
    assert warned.status_code == 409
    assert "<p>Hers.</p>" in warned.text and ">His.</textarea>" in warned.text
    assert app.curated_answers.get(1).answer == "Hers."
    assert sam.submit(f"/answers/1/{action}", **his | hidden_fields(warned)).status_code == 303


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("action", "change", "reopens"),
    [
        ("publish", {"audience": "hr"}, True),
        ("edit", {"question": "When is the office open?", "answer": "At nine."}, True),
        ("remove", {}, True),
        ("edit", {"answer": "Yes, in green."}, False),
    ],
)
def test_a_gap_is_closed_only_while_its_askers_get_the_answer(app, dana, action, change, reopens):
    ask(app, SOFAS["question"])
    assert gaps(dana) == [SOFAS["question"]]
    dana.submit("/gaps/1/answer", **SOFAS)
    assert gaps(dana) == []
    dana.submit(f"/answers/1/{action}", **SOFAS | change)
    assert bool(gaps(dana)) == reopens


def test_a_gap_reopens_when_the_document_that_closed_it_is_narrowed(app, dana):
    ask(app, "Do you sell gift cards?")
    file = publish(app, "cards.md", "# Gift cards\n\nYes, we sell gift cards in the online shop.")
    app.analytics.refresh()
    assert gaps(dana) == []
    app.library.ingest(str(file.parent), "hr")
    app.analytics.refresh()
    assert gaps(dana) == ["Do you sell gift cards?"]


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "columns",
    [{"outcome": "answered"}, {"outcome": "chatted"}, {"outcome": "answered", "counted": False}],
)
def test_any_reply_marked_wrong_is_a_gap_until_the_mark_goes(app, dana, columns):
    exchange = store(app, "Do you sell sofas?", **columns)
    assert gaps(dana) == []
    dana.submit(f"/exchanges/{exchange}/mark", verdict="wrong")
    assert gaps(dana) == texts(dana.get("/gaps?period=all"), ".title") == ["Do you sell sofas?"]
    assert total(dana.get("/conversations?vote=wrong")) == 1
    if not columns.get("counted", True):
        assert total(dana.get("/questions")) == total(dana.get("/conversations")) == 0
    for verdict in ("right", "none"):
        dana.submit(f"/exchanges/{exchange}/mark", verdict=verdict)
        assert gaps(dana) == []


def test_a_decline_marked_right_is_no_gap(app, dana):
    dana.submit(f"/exchanges/{store(app, 'Who won the cup?')}/mark", verdict="right")
    assert gaps(dana) == []


@pytest.mark.both_databases
def test_marks_are_labels_that_eval_judges_by(visit, demo):
    dana = visit(demo).log_in()
    marks = {
        "My thermostat shows error E47": "right",
        "How heavy is the lamp?": "wrong",
        "Do you sell garden furniture?": "right",
        "Do you sell sofas?": "wrong",
    }
    for question, verdict in marks.items():
        dana.submit(f"/exchanges/{ask(demo, question).exchange_id}/mark", verdict=verdict)
    lines = dana.get("/rated.jsonl").text.splitlines()
    assert json.loads(lines[0])["relevant"] == ["manuals/hearth-thermostat.md"]

    results = run_cases(demo, map(EvalCase.model_validate_json, lines), ["public"])
    assert [each.miss for each in results] == [
        *(None, "gave the reply that was marked wrong", None, "declined, though answerable")
    ]
    assert measures(results)["wrong_again"] == 1


def test_that_did_not_help_makes_a_gap_of_the_question_before_it(visit, demo):
    for text in ("My thermostat shows error E47", "that did not help"):
        ask(demo, text, conversation="c")
    assert gaps(visit(demo).log_in()) == ["My thermostat shows error E47"]


def test_every_wording_reopens_at_once(app, dana):
    for end in ("", " here", " online", " at all", " too"):
        store(app, f"Do you sell sofas{end}?")
    assert len(gaps(dana)) == 1
    dana.submit("/gaps/1/answer", **SOFAS)
    assert gaps(dana) == []
    dana.submit("/answers/1/publish", **SOFAS | {"audience": "hr"})
    assert total(dana.get("/gaps?state=closed")) == 0


def test_a_reply_with_a_key_arrives_once_whatever_came_between(app, dana, ticket):
    for text, key in (("First", "a"), ("Second", "b"), ("First", "a")):
        dana.submit(f"{ticket}/reply", text=text, key=key)
    assert replies(app) == ["First", "Second"]
