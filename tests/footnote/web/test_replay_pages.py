import pytest
from sqlalchemy import text

from footnote.web.context import PAGE_SIZE
from tests.footnote.web.helpers import hidden_fields, replayed, store_replay, texts

DRAFTS = "/replay/1/drafts"


@pytest.fixture
def app(make_app):
    return make_app()


def approved(app):
    return [(each.question, each.answer, each.audiences) for each in app.curated_answers.answers()]


@pytest.mark.both_databases
def test_the_summary_adds_up_and_ranks_what_to_write_first(visit, app):
    store_replay(
        app,
        replayed("Do you sell desks?", topic=1),
        replayed("Desks?", topic=1),
        replayed("Can I buy a gift card?", "Yes.", topic=3),
        replayed("Gift cards?", topic=3, asker_id="bob"),
        replayed("Lifespan?", outcome="answered", confident=True),
    )
    visitor = visit(app).log_in()
    page = visitor.get("/replay/1")

    assert texts(page, ".tiles dt + dd") == ["5", "1", "1", "4", "1"]
    assert texts(page, ".rows .title") == ["Gift cards?", "Desks?"]
    assert texts(page, ".row-figure b") == ["2", "1"]
    assert texts(visitor.get("/replay"), ".row-figure b") == ["20%"]
    assert texts(visitor.get("/replay/1/questions?show=answered"), ".title") == ["Lifespan?"]
    assert len(texts(visitor.get("/replay/1/questions?topic=3"), ".title")) == 2
    assert texts(visitor.get("/conversations"), ".title") == []


def test_a_group_of_long_posts_is_titled_by_their_question(visit, app):
    story = (
        "Hi all! We bought an old stone cottage in {} last autumn and have been doing it up room "
        "by room. The builders left on Friday, and my partner is delighted. {} Thanks a lot, Gwen"
    )
    cards, voucher = "Do you sell gift cards?", "Can I buy a <b>gift</b> voucher?"
    told = (("Wales", cards), ("Devon", cards), ("Wales", voucher))
    store_replay(app, *(replayed(story.format(*each), topic=1) for each in told))
    page = visit(app).log_in().get("/replay/1")
    assert (texts(page, ".rows .title"), texts(page, ".also q")) == ([cards], [voucher])


def test_the_bots_reply_stands_beside_staffs_and_a_guess_is_called_one(visit, app):
    store_replay(app, replayed("Mugs?", "We sell mugs.", answered_by="staff_below"))
    page = visit(app).log_in().get("/replay/1/questions")
    assert texts(page, ".comparison .bubble > :not(b)") == ["Sorry.", "We sell mugs."]
    assert "probably" in texts(page, ".staff b")[0]


def test_empty_and_unfinished_replays_and_bad_addresses_say_so(visit, app):
    visitor = visit(app).log_in()
    assert "footnote replay" in texts(visitor.get("/replay"), ".empty")[0]
    store_replay(app, finished=False, knows_staff=False)
    for path in ("/replay/1", "/replay/1/questions", DRAFTS):
        page = visitor.get(path)
        assert texts(page, ".empty") and "slack.staff" in page.text
        assert texts(page, ".badge") == ["unfinished"]
    assert visitor.get("/replay/2").status_code == 404
    for query in ("show=some", "topic=x", "page=-1"):
        assert visitor.get(f"/replay/1/questions?{query}").status_code == 400


@pytest.mark.both_databases
def test_a_form_sent_twice_approves_once_and_only_its_own_channels_drafts(visit, app):
    store_replay(app, replayed("Mugs?", "Yes."), replayed("Hats?", "No."))
    store_replay(app, replayed("Pay day?", "The 25th."), channel="C2", draft_audiences=None)
    visitor = visit(app).log_in()
    form = {"chosen-1": "on", "chosen-3": "on", "question-1": "Mugs?", "answer-1": "Yes.\r\n$8."}
    for _ in range(2):
        assert visitor.submit(DRAFTS, action="approve", **form).status_code == 303
    assert approved(app) == [("Mugs?", "Yes.\n$8.", ["internal", "public"])]
    assert texts(visitor.get(DRAFTS), "textarea") == ["Hats?", "No."]


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({}, "Select the drafts"),
        ({"chosen-1": "on"}, "Choose who may read"),
        ({"chosen-1": "on", "chosen-2": "on", "audience": "hr", "answer-2": " "}, "is empty"),
    ],
)
def test_a_refused_approval_approves_nothing_and_keeps_the_edits(visit, app, fields, fault):
    store_replay(app, replayed("Mugs?", "Yes."), replayed("Hats?", "No."), draft_audiences=None)
    visitor = visit(app).log_in()
    edit = {"question-1": "Do you sell mugs?", "answer-1": "We do."}
    refused = visitor.submit(DRAFTS, action="approve", **edit, **fields)

    assert (refused.status_code, approved(app)) == (400, [])
    assert fault in refused.text
    assert refused.text.count(" checked>") == list(fields.values()).count("on")
    page = visitor.get(DRAFTS)
    assert texts(page, "textarea")[:2] == list(edit.values())
    assert texts(page, "form .badge") == ["private channel"]


def test_a_failing_database_gives_the_edits_back(visit, app):
    store_replay(app, replayed("Mugs?", "Yes."))
    visitor = visit(app).log_in()
    with app.database.write() as session:
        session.execute(text("ALTER TABLE replayed_questions RENAME TO lost"))
    refused = visitor.submit(DRAFTS, action="save", **{"answer-1": "A long answer"})
    assert refused.status_code == 503 and "A long answer" in refused.text


def test_a_full_page_of_the_longest_drafts_is_approved_and_the_next_follows(visit, app):
    longest = "я" * 8000
    store_replay(app, *(replayed(f"q{number}", longest) for number in range(PAGE_SIZE + 1)))
    visitor, form = visit(app).log_in(), {}
    assert texts(visitor.get(f"{DRAFTS}?page=2"), "[name^=question]") == [f"q{PAGE_SIZE}"]
    for each in range(1, PAGE_SIZE + 1):
        form |= {f"chosen-{each}": "on", f"question-{each}": "q", f"answer-{each}": longest}
    form |= {"token": visitor.token(), "action": "approve"}
    multipart = {name: (None, value) for name, value in form.items()}
    assert visitor.post(DRAFTS, files=multipart).status_code == 303
    assert texts(visitor.get(DRAFTS), "[name^=question]") == [f"q{PAGE_SIZE}"]


def test_a_page_that_was_left_open_undoes_nobodys_edit(visit, app):
    store_replay(app, replayed("Desks?", "No."), replayed("Cards?", "Yes."))
    visitor, path = visit(app).log_in(), "/replay/1/drafts"
    stale = hidden_fields(visitor.get(path)) | {"action": "save"}
    stale |= {"question-1": "Desks?", "answer-1": "No.", "question-2": "Cards?", "answer-2": "Yes."}
    visitor.submit(path, **stale | {"answer-1": "Hers."})
    visitor.submit(path, **stale | {"answer-2": "His."})
    assert sorted(texts(visitor.get(path), "[name^=answer]")) == ["Hers.", "His."]

    assert (
        visitor.submit(path, **stale | {"action": "approve", "chosen-1": "on"}).status_code == 409
    )
    warned = visitor.submit(path, **stale | {"answer-1": "Mine."})
    assert warned.status_code == 409
    assert all(each in warned.text for each in (">Mine.<", ">His.<", "Desks?\n\nHers."))
