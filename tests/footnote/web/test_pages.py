import csv
import io
from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import text

from db.analytics.figures import Totals
from db.analytics.filters import Filters
from db.engine.base import now
from db.feedback import UP
from footnote.web.context import PAGE_SIZE
from footnote.web.export import cell
from footnote.web.timeline import Bar, Timeline, timeline
from pipelines.messages import Asker
from tests.footnote.traffic import store, vote
from tests.footnote.web.helpers import texts
from tests.knowledge.helpers import write

LISTS = ("/", "/questions", "/gaps", "/conversations", "/documents", "/tickets", "/answers")


@pytest.mark.both_databases
def test_an_empty_installation_says_so_on_every_page(visit, make_app):
    visitor = visit(make_app()).log_in()
    for path in LISTS:
        for period in ("1", "all"):
            assert texts(visitor.get(path, params={"period": period}), ".empty")


@pytest.mark.both_databases
def test_the_overview_adds_up(visit, make_app):
    app = make_app()
    answers = [store(app, "Hm?", "answered", ms=ms, tokens=500) for ms in (100, 200, 300)]
    store(app, "Hm?", ms=4000, model_calls=2)
    store(app, "Hi", "chatted", ms=1)
    store(app, "Hm?", counted=False, tokens=9)
    for user in ("ann", "bob", "cat"):
        vote(app, answers[0], UP, user)
    vote(app, answers[1])
    page = visit(app).log_in().get("/")

    assert texts(page, "#volume dt + dd") == ["5", "75%", "200 ms", "2"]
    assert texts(page, "#shares dt + dd") == ["75%", "25%", "0%", "75%"]
    assert texts(page, ".tiles dd + dd")[-2:] == ["95% within 4.0 s", "1,500 tokens"]
    assert texts(page, ".bars li")[-3:] == ["with a 👍 1", "with a 👎 1", "unrated 1"]


@pytest.mark.both_databases
def test_filters_narrow_conversations_and_negative_feedback_leads(visit, make_app):
    app = make_app()
    cited = {"sources": [{"document": "lamp.md"}], "created_at": now() - timedelta(days=3)}
    vote(app, store(app, "disliked", "answered", **cited))
    store(app, "old", created_at=now() - timedelta(days=40))
    store(app, "slack", platform="slack", channel="C1", user="U1", user_name="Bob")
    store(app, "newest", channel="C2")
    visitor = visit(app).log_in()
    assert texts(visitor.get("/documents"), ".bars li") == ["lamp.md (removed) 1"] * 2

    for query, expected in {
        "": "disliked newest slack",
        "period=all": "disliked newest slack old",
        "platform=slack": "slack",
        "channel=C2": "newest",
        "user=bob": "slack",
        "user=U1": "slack",
        "user=%25": "",
        "vote=down": "disliked",
        "outcome=declined": "newest slack",
        "document=lamp.md": "disliked",
    }.items():
        assert texts(visitor.get(f"/conversations?{query}"), ".title") == expected.split()


def test_paging_keeps_the_filters_and_skips_nothing(visit, make_app):
    app = make_app()
    for number in range(PAGE_SIZE + 1):
        store(app, f"q{number}")
    visitor = visit(app).log_in()
    assert "/conversations?user=ann&amp;page=2" in visitor.get("/conversations?user=ann").text
    assert texts(visitor.get("/conversations?user=ann&page=2"), ".title") == ["q0"]
    assert texts(visitor.get("/conversations?page=2&path=x&self=y"), ".title") == ["q0"]


def test_bad_addresses_and_forms_name_their_fault(visit, make_app):
    app = make_app()
    visitor = visit(app).log_in()
    for query in ("period=soon", "page=-1", "page=" + "9" * 30, "topic=²"):
        assert visitor.get(f"/conversations?{query}").status_code == 400
    for path in ("/exchanges/7", "/gaps/7", "/tickets/T-7", "/tickets/x", "/gaps/" + "9" * 30):
        assert visitor.get(path).status_code == 404
    refused = visitor.submit("/answers/new", question=" ", answer="An hour's work")
    assert refused.status_code == 400
    assert "question is empty" in refused.text
    assert "An hour&#39;s work" in refused.text


def test_a_failing_database_is_named_and_loses_nothing_that_was_typed(visit, make_app):
    app = make_app()
    visitor = visit(app).log_in()
    with app.database.write() as session:
        session.execute(text("ALTER TABLE tickets RENAME TO lost"))
    refused = visitor.submit("/tickets/T-1/reply", text="A long reply")
    assert refused.status_code == 503
    assert "no such table: tickets" in refused.text and "A long reply" in refused.text


def test_a_reply_submitted_twice_is_sent_once(visit, make_app):
    app = make_app()
    app.desk.open_from_exchange(store(app, "Help"), Asker("ann"))
    visitor = visit(app).log_in()
    for _ in range(2):
        visitor.submit("/tickets/T-1/reply", text="On it.", key="k")
    assert [each.author for each in app.desk.find("T-1").entries if each.role == "staff"] == [
        "Dana"
    ]


@pytest.mark.both_databases
def test_the_export_follows_the_filters_and_holds_no_formula(visit, make_app):
    app = make_app()
    vote(app, store(app, '=1+1,"é"\nsecond line', user_name="@ann", reply="- a list"))
    store(app, "Other", platform="slack")
    response = visit(app).log_in().get("/conversations.csv?platform=discord")
    [row] = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")))
    assert row["question"] == '\'=1+1,"é"\nsecond line'
    assert (row["user_name"], row["reply"], row["down"]) == ("'@ann", "'- a list", "1")


def test_rated_exchanges_download_as_an_eval_file(visit, make_app):
    app = make_app()
    vote(app, store(app, "Do you sell sofas?"), UP)
    store(app, "Unrated")
    assert visit(app).log_in().get("/rated.jsonl").json()["question"] == "Do you sell sofas?"


@given(st.text(" \t\r\n\u200b\ufeff"), st.sampled_from("=+-@＝＋"), st.text())
def test_no_padding_hides_a_formula(padding, sign, rest):
    assert cell(padding + sign + rest) == f"'{padding}{sign}{rest}"
    assert cell("a" + sign + rest) == "a" + sign + rest


def test_days_begin_at_the_operators_midnight(make_app):
    app, zone = make_app(), ZoneInfo("America/New_York")
    # The clocks went forward on the 8th.
    for day, hour in ((7, 23), (8, 0), (8, 23), (9, 0)):
        store(app, "Hm?", created_at=datetime(2026, 3, day, hour, 30, tzinfo=zone))
    with app.database.read() as session:
        days = timeline(session, Filters(), zone, datetime(2026, 3, 9, 12, tzinfo=UTC))
        years = timeline(session, Filters(), zone, datetime(2031, 1, 1, tzinfo=UTC))
    totals = {bar.label: bar.totals.questions for bar in days.bars}
    assert totals == {"7 Mar": 1, "8 Mar": 2, "9 Mar": 1}
    assert (years.step, years.bars[0].series["declined"]) == ("5 weeks", 4)


@given(st.integers(0, 10**7))
def test_the_axis_holds_the_tallest_bar(tallest):
    ceiling = Timeline("day", [Bar("", Totals(Counter(answered=tallest)))]).ceiling
    assert tallest <= ceiling <= max(2 * tallest, 2)
    assert ceiling % 2 == 0


def test_a_source_that_left_files_out_is_not_shown_as_ok(visit, make_app, tmp_path):
    app = make_app()
    app.library.ingest(write(tmp_path / "docs", {"a.md": "Lamps hum.", "b.pdf": "x", "c.<b>": ""}))
    page = visit(app).log_in().get("/sources")
    assert texts(page, "#sources .badge")[0] == "incomplete"
    assert "1 file in other formats not read: 1 .<b>" in texts(page, "#sources .also")


def test_pages_and_downloads_answer_head(visit, make_app):
    visitor = visit(make_app())
    assert visitor.head("/").status_code == 303
    visitor.log_in()
    for path in ("/answers.md", "/", "/rated.jsonl", "/tickets"):
        assert visitor.head(path).status_code == 200
