"""The audit log, current logins, and erasing a person."""

from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from sqlalchemy import update

from db.dashboard.audit import AuditEntry
from db.engine.base import now
from footnote.jobs.retention import expire_audit_log
from pipelines.messages import Asker
from tests.footnote.traffic import store
from tests.footnote.web.helpers import links, texts, total


@pytest.mark.both_databases
def test_logins_changes_and_exports_are_recorded_without_an_askers_words(visit, make_app):
    app = make_app()
    app.desk.open_from_exchange(store(app, "My secret", user_name="Annabel"), Asker("ann"))
    visitor = visit(app)
    visitor.submit("/login", name="hunter2", password="wrong")
    visitor.sign_in("agent").submit("/tickets/T-1/resolve", text="A private reply")
    visitor.get("/conversations.csv?user=Annabel&platform=discord")
    visitor.get("/audit")
    visitor.submit("/logout")

    assert texts(visitor.log_in().get("/audit"), ".title")[::-1] == [
        "Was refused",
        "Logged in as agent",
        "Replied to and resolved T-1",
        "Downloaded conversations (period=30&platform=discord&user=one)",
        "Was refused GET /audit",
        "Logged out",
        "Logged in as admin",
    ]
    exported = visitor.get("/audit.csv").text
    assert exported.count("sam0@example.com") == 5
    assert not any(word in exported for word in ("secret", "Annabel", "private", "hunter2"))

    with app.database.write() as session:
        old = update(AuditEntry).where(AuditEntry.id < 3)
        session.execute(old.values(at=now() - timedelta(days=731)))
    expire_audit_log(app)
    assert total(visitor.get("/audit")) == 6


def test_an_admin_ends_somebodys_login(visit, make_app):
    app = make_app()
    admin, agent = visit(app).log_in(), visit(app).sign_in("agent")
    newest = BeautifulSoup(admin.get("/audit/logins").text, "lxml").select_one("[name=login]")
    admin.submit("/audit/logins/end", login=newest["value"])
    assert (agent.get("/").status_code, admin.get("/").status_code) == (303, 200)


@pytest.mark.both_databases
def test_a_person_is_erased_after_a_confirmation(visit, make_app):
    app = make_app()
    store(app, "Stays", user="bob")
    store(app, "Goes too", platform="slack", user="U9", email="ann@example.com")
    exchange = store(app, "Goes", user_name="Annabel", email="ann@example.com")
    app.desk.open_from_exchange(exchange, Asker("ann"))
    visitor = visit(app).log_in()
    confirmation = visitor.get(links(visitor.get("/people?user=annab"), ".meta a")[-1])
    assert texts(confirmation, ".facts dd") == [
        *("Annabel", "U9, ann@example.com", "2 exchanges, 1 ticket and 0 business records")
    ]
    assert visitor.submit("/people/erase", person="ann").status_code == 400
    assert total(visitor.get("/conversations")) == 3

    visitor.submit("/people/erase", person="ann", confirm="on")
    assert texts(visitor.get("/people"), ".notice") == [
        "Whatever was stored about that person is erased."
    ]
    assert texts(visitor.get("/conversations"), ".title") == ["Stays"]
    assert "ann" not in visitor.get("/audit.csv").text.lower()


def test_an_unknown_address_gets_a_page_with_a_way_back(visit, make_app):
    visitor, browser = visit(make_app()), {"Accept": "text/html"}
    missing = visitor.get("/nowhere", headers=browser)
    assert (missing.status_code, 'href="/login"' in missing.text) == (404, True)
    for path in ("/nowhere", "/gaps/x", "/answers/7", "/tickets/T-1/reply", "/documents/x"):
        missing = visitor.log_in().get(path, headers=browser)
        assert (missing.status_code, "Page not found" in missing.text) == (404, True)
        assert "Log out" in missing.text


@pytest.mark.parametrize("path", ["/answers/new?exchange=1", "/gaps/1/answer"])
def test_erasure_finds_an_answer_under_the_gist_of_their_message(visit, make_app, path):
    app = make_app()
    store(app, "Hello all.\nCan you ship a sofa to Ann at 4 Elm Road?")
    visitor = visit(app).log_in()
    [title] = texts(visitor.get("/gaps"), ".title")
    visitor.submit(path, question=title, answer="Yes.", audience="public")
    assert len(app.curated_answers.answers()) == 1
    visitor.submit("/people/erase", person="ann", confirm="on")
    assert app.curated_answers.answers() == []
