"""Every count matches the list behind it."""

import csv
import io
import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from bs4 import BeautifulSoup

from db.analytics.filters import Filters
from db.channels import KnownChannel
from db.engine.base import now
from db.feedback import DOWN, UP
from db.help_threads import HelpThread
from footnote.analytics.report import Report
from pipelines.messages import Asker
from tests.footnote.traffic import store, vote
from tests.footnote.web.helpers import links, texts, total

SHARES = ("answered", "resolved", "handed", "unknown")


def solved(app, question, by):
    exchange = store(app, question, "answered", conversation=question)
    with app.database.write() as session:
        session.add(HelpThread(conversation=question, exchange_id=exchange, solved_by=by))


@pytest.fixture
def busy(make_app):
    app, earlier = make_app(), now() - timedelta(days=2)
    liked = store(app, "liked", "answered", sources=[{"document": "lamp.md"}])
    for user in ("ann", "bob"):
        vote(app, liked, UP, user)
    vote(
        app, store(app, "liked-long-before", "answered", conversation="dm", created_at=earlier), UP
    )
    vote(app, then_ticket := store(app, "liked-then-ticket", "answered", conversation="dm"), UP)
    store(app, "bystander", "answered", conversation="dm", user="bob")
    app.desk.open_from_exchange(then_ticket, Asker("ann"))
    store(app, "after-the-ticket", "answered", conversation="dm")
    store(app, "get-me-a-person", "acted", tools=["create_ticket"])
    app.desk.open_from_exchange(store(app, "declined-then-yes", conversation="t"), Asker("ann"))
    store(app, "yes-please", "acted", conversation="t", tools=["create_ticket"])
    solved(app, "solved", "bot")
    solved(app, "solved-by-a-person", "person")
    vote(app, store(app, "disliked", "answered"))
    store(app, "declined")
    store(app, "code", trace={"route": "out_of_scope"})
    store(app, "outage", model_fault="HTTP 500")
    store(app, "crashed", "failed")
    store(app, "hi", "chatted")
    return app


@pytest.mark.both_databases
def test_each_question_is_resolved_handed_over_or_unknown(visit, busy):
    visitor = visit(busy).log_in()
    overview = visitor.get("/")
    listed = {
        name: set(texts(visitor.get(link), ".title"))
        for name, link in zip(SHARES, links(overview, "#shares a"), strict=True)
    }
    assert listed["resolved"] == {"liked", "liked-long-before", "solved"}
    assert listed["handed"] == {
        "liked-then-ticket",
        "get-me-a-person",
        "declined-then-yes",
        "solved-by-a-person",
    }
    assert texts(overview, "#shares a") == ["8 of 14", "3 of 14", "4 of 14", "7 of 14"]
    assert "Helped" not in overview.text
    assert Report.of(busy, Filters()).as_json()["resolutions"] == {
        "resolved": 3,
        "handed": 4,
        "unknown": 7,
    }

    visitor.submit("/exchanges/1/mark", verdict="wrong")
    assert texts(visitor.get("/"), "#shares a")[1] == "2 of 14"


@pytest.mark.both_databases
@pytest.mark.parametrize("query", ["", "?period=1&user=ann"])
def test_every_count_that_is_a_link_matches_its_list(visit, busy, query):
    visitor, checked = visit(busy).log_in(), 0
    pages = ["/", "/questions", "/documents"]
    pages = [page + query for page in pages] + links(visitor.get("/gaps"), ".title")
    for page in pages:
        for link in BeautifulSoup(visitor.get(page).text, "lxml").select("main a"):
            beside = link.find_next_sibling("b") if link.find_parent(class_="bars") else None
            if count := re.match(r"\d+", (beside or link).text.strip()):
                assert total(visitor.get(link["href"])) == int(count[0]), (page, link["href"])
                checked += 1
    assert checked > 25


def test_questions_and_the_overview_count_the_same_declines(visit, busy):
    visitor = visit(busy).log_in()
    declined = texts(visitor.get("/questions"), ".badge.declined")
    assert sum(int(each.split()[0]) for each in declined) == 4
    assert "declined 4" in texts(visitor.get("/"), ".bars li")


@pytest.mark.both_databases
def test_the_worst_rated_reply_comes_first(visit, make_app):
    app = make_app()
    worst, mixed, _ = (store(app, name, "answered") for name in ("worst", "mixed", "unrated"))
    for user in range(9):
        vote(app, worst, DOWN, str(user))
        vote(app, mixed, UP, str(user))
    vote(app, mixed, DOWN)
    assert texts(visit(app).log_in().get("/conversations"), ".title") == [
        "worst",
        "mixed",
        "unrated",
    ]


@pytest.mark.both_databases
def test_people_are_found_by_part_of_their_name_in_any_case(visit, make_app):
    app = make_app()
    for user, name in {"U1": "Élodie Roy", "U2": "Maya", "U3": "Иван", "U4": "U1 fan"}.items():
        app.desk.open_from_exchange(store(app, name, user=user, user_name=name), Asker(user))
    visitor = visit(app).log_in()
    for typed, name in [
        *((each, "Élodie Roy") for each in ("élodie", "ELODIE  roy", "e\u0301lo", "U1")),
        *(("May", "Maya"), ("@maya", "Maya"), ("u2", "Maya"), ("иван", "Иван")),
    ]:
        for page in ("/conversations", "/tickets", "/people"):
            assert texts(visitor.get(page, params={"user": typed}), ".title") == [name]


def test_exports_have_the_pages_time_zone_and_filters(visit, make_app):
    app = make_app(analytics={"timezone": "Asia/Tokyo"})
    moment = datetime(2026, 3, 1, 23, 30, tzinfo=UTC)
    vote(app, store(app, "Wanted", platform="slack", created_at=moment))
    vote(app, store(app, "Elsewhere"))
    vote(app, store(app, "Liked", platform="slack"), UP)
    visitor = visit(app).log_in()
    table, labels = links(
        visitor.get("/conversations?platform=slack&period=all&vote=down"), ".actions a"
    )
    [row] = csv.DictReader(io.StringIO(visitor.get(table).text))
    assert row["created_at"] == "2026-03-02 08:30:00+09:00"
    assert json.loads(visitor.get(labels).text)["question"] == "Wanted"


def test_channels_are_shown_by_name(visit, make_app):
    app = make_app()
    store(app, "Hm?", channel="42")
    with app.database.write() as session:
        session.add(KnownChannel(platform="discord", id="42", name="help"))
    page = visit(app).log_in().get("/conversations")
    assert "discord › #help" in texts(page, ".meta span")
    assert "#help" in texts(page, "option[value='42']")
