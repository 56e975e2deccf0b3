import json
import sqlite3
from contextlib import closing

import pytest

from db.analytics.figures import first_asked_at
from footnote.web import question_queue

SITE, STAFF = "site-0123456789abcdef", "staff-0123456789abcdef"
TOKENS = {
    "site": {"token": SITE},
    "staff": {"token": STAFF, "audiences": ["public", "Internal"], "names_customers": True},
}
LEAVE = "How many days of paid leave do employees get?"


@pytest.fixture
def api(visit, demo_home, make_app):
    visitor = visit(make_app(web={"tokens": TOKENS}))

    def call(token, **body):
        return visitor.post("/api/ask", json=body, headers={"Authorization": f"Bearer {token}"})

    call.visitor = visitor
    return call


def test_a_token_reads_its_own_audiences_and_gets_the_contracts_json(api):
    reply = api(STAFF, id="q1", question=LEAVE).json()
    assert set(reply) == {
        *("id", "outcome", "text", "model_calls", "tools", "ms", "retrieved"),
        *("sources", "related"),
    }
    assert (reply["id"], reply["sources"][0]["document"]) == ("q1", "staff-handbook.md")
    outside = api(SITE, question=LEAVE, audiences=["internal"]).json()
    assert outside["outcome"] == "declined"
    assert "staff-handbook.md" not in outside["retrieved"]


def test_a_conversation_continues_for_its_own_token_only(api):
    api(SITE, question="Do you sell gift cards?", conversation="1")
    assert api(STAFF, question="yes please", conversation="1").json()["tools"] == []
    assert api(SITE, question="yes please", conversation="1").json()["tools"] == ["create_ticket"]
    assert "T-1" not in api(SITE, question="status of my ticket?", conversation="2").json()["text"]


def test_bad_calls_are_refused_in_json(api, monkeypatch):
    cookie_only = api.visitor.log_in().post("/api/ask", json={"question": "Hi"})
    not_json = api.visitor.post(
        "/api/ask", content=b"\xff", headers={"Authorization": f"bearer {SITE}"}
    )
    for response, status, word in [
        (cookie_only, 401, "Bearer"),
        (api(api.visitor.token(), question="Hi"), 401, "Bearer"),
        (not_json, 400, "JSON"),
        (api(SITE), 400, "question"),
        (api(SITE, question=" \0"), 400, "empty"),
        (api(SITE, question="a" * 2**20), 413, "too large"),
        (api(SITE, question="My order?", user="maya@example.com"), 403, "names_customers"),
    ]:
        assert (response.status_code, word in response.json()["error"]) == (status, True)
    monkeypatch.setattr(question_queue, "MOST_WAITING", 0)
    assert api(SITE, question="Hi").status_code == 429


def test_a_failing_database_is_a_503_that_tells_no_details(api, home):
    with closing(sqlite3.connect(home / "footnote.db")) as database:
        database.execute("ALTER TABLE exchanges RENAME TO gone")
    response = api(SITE, question="Hi")
    assert response.status_code == 503
    assert response.json() == {"error": "The database failed. Try again shortly."}


def test_the_chat_streams_only_verified_text_and_is_not_counted(visit, model, demo):
    model.will(
        "The lamp lasts 50,000 hours [1]. It costs $999 [1]. It weighs 1.1 kg [1]. "
        "The cable length is 1.8 m [1]."
    )
    visitor = visit(demo).log_in()
    response = visitor.submit("/chat", text="What is the Glow lamp's lifespan?", audiences="public")
    first, *_, last = map(json.loads, response.text.splitlines())

    assert ("50,000" in first["html"], "1.8 m" in first["html"], first["done"]) == (1, 0, False)
    assert ("1.8 m" in last["html"], last["done"]) == (True, True)
    assert "999" not in response.text
    assert "<del>It costs $999" in visitor.get("/exchanges/1").text
    with demo.database.read() as session:
        assert first_asked_at(session) is None
