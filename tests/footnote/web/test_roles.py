"""What each role may do, and that no page, figure or export goes beyond a member's reach."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import JSON, create_engine, literal, select

from db.tickets import Ticket
from db.visibility import Visibility
from footnote.web.auth.members import Role
from footnote.web.pages import ROUTES
from footnote.web.routes import FormRoute, PageRoute
from pipelines.messages import Asker
from tests.footnote.traffic import ask, publish, store, vote
from tests.footnote.web.helpers import concrete, links, replayed, store_replay, texts, total

SECRET = "zanzibar"
PAGES = concrete(each.path for each in ROUTES if isinstance(each, PageRoute))
FORMS = concrete(each.path for each in ROUTES if isinstance(each, FormRoute))


def open_ticket(app, problem, **columns):
    ticket = app.desk.open_from_exchange(store(app, problem, counted=False), Asker("ann")).ticket
    with app.database.write() as session:
        for name, value in columns.items():
            setattr(session.get(Ticket, ticket.number), name, value)
    return ticket.id


def fill_with_secrets(app):
    """One of everything, for the audience hr. Each has the id 1."""
    publish(app, f"{SECRET}.md", f"# Pay\n\nThe bonus is paid in {SECRET} every May.", "hr")
    where = {"audiences": ["hr", "public"], "channel": SECRET, "user_name": SECRET}
    exchange = store(app, f"Is {SECRET} far?", conversation="c", **where)
    vote(app, exchange)
    app.desk.open_from_exchange(exchange, Asker("ann"))
    vote(app, ask(app, "Where is the bonus paid?", audiences=["hr"]).exchange_id)
    vote(app, store(app, f"In the terminal: {SECRET}?", audiences=None))
    app.curated_answers.write(SECRET, SECRET, "Dana", audience="hr", link="/gaps/1")
    app.curated_answers.write(f"Waiting {SECRET}", SECRET, "Dana")
    store_replay(app, replayed(SECRET, SECRET), name=SECRET, draft_audiences=["hr"])
    app.analytics.refresh()


@pytest.mark.parametrize("role", list(Role))
def test_each_route_refuses_lower_roles_and_limited_members(visit, make_app, role):
    visitor = visit(make_app()).sign_in(role.name, ["public"])
    for route in ROUTES:
        [path] = concrete([route.path])
        if route.role > role or route.unlimited:
            sent = visitor.submit(path) if isinstance(route, FormRoute) else visitor.get(path)
            assert sent.status_code == 403, path
    assert all(each.role > Role.VIEWER for each in ROUTES if isinstance(each, FormRoute))
    for path in links(visitor.get("/"), "nav[aria-label=Pages] a"):
        assert visitor.get(path).status_code == 200, path
    assert (visitor.submit("/chat").status_code == 403) == (role == Role.VIEWER)


@pytest.mark.both_databases
def test_nothing_of_another_audience_is_in_any_page_figure_or_export(visit, make_app):
    app = make_app()
    fill_with_secrets(app)
    mine = store(app, "Is the shop far?", conversation="c")
    vote(app, mine)
    visitor = visit(app).log_in()
    [document] = links(visitor.get("/documents"), ".bars span a")[:1]
    paths = [*PAGES, document, f"/exchanges/{mine}", "/answers/2", "/answers/new?exchange=1"]
    assert sum(SECRET in visitor.get(path).text for path in paths) > 20

    visitor.sign_in("admin", ["public", "internal"])
    assert [path for path in paths if SECRET in visitor.get(path).text] == []
    assert texts(visitor.get("/"), "#volume dt + dd")[0] == "1"
    assert texts(visitor.get("/"), ".alerts a") == []
    for path, count in {"/conversations": 1, "/gaps": 1, "/tickets": 0, "/answers": 0}.items():
        assert total(visitor.get(path)) == count
    assert total(visitor.get(f"/conversations?user={SECRET}")) == 0


def test_no_form_changes_what_is_beyond_a_member(visit, make_app):
    app = make_app()
    fill_with_secrets(app)
    visitor = visit(app).sign_in("agent", ["public"])
    typed = {"question": "Q", "answer": "A", "text": "T", "verdict": "right", "audience": "hr"}
    for path in FORMS:
        assert visitor.submit(path, **typed).status_code in (403, 404), path
    assert visitor.submit("/chat", text="Bonus?", audiences="public hr").status_code == 403
    assert texts(visitor.log_in().get("/audit?kind=change"), ".title") == []


def test_dismissing_a_gap_leaves_the_questions_of_other_audiences(visit, make_app):
    app = make_app()
    for audiences in (["public"], ["hr"]):
        store(app, "Do you sell sofas?", audiences=audiences)
    app.analytics.refresh()
    visitor = visit(app).sign_in("agent", ["public"])
    visitor.submit("/gaps/1/dismiss")
    assert (total(visitor.get("/gaps")), total(visitor.log_in().get("/gaps"))) == (0, 1)


@pytest.mark.both_databases
def test_a_reply_is_hidden_once_what_it_quotes_is_narrowed(visit, make_app):
    app = make_app()
    file = publish(app, "pay.md", f"# Pay\n\nThe bonus is paid in {SECRET} every May.")
    answer = app.curated_answers.write("Do you sell sofas?", SECRET, "Dana", audience="public")
    ids = [ask(app, text).exchange_id for text in ("Where is the bonus paid?", answer.question)]
    visitor = visit(app).sign_in("viewer", ["public"])
    assert visitor.get("/conversations").text.count(SECRET) == 2

    app.library.ingest(str(file.parent), "hr")
    app.curated_answers.publish(answer.id, "hr")
    for path in ("/conversations", "/conversations.csv", *(f"/exchanges/{each}" for each in ids)):
        assert SECRET not in visitor.get(path).text

    app.curated_answers.remove(answer.id)
    app.library.remove(*app.library.catalog.sources())
    assert SECRET not in visitor.get("/conversations").text
    assert visitor.sign_in("viewer").get("/conversations").text.count(SECRET) == 2


def test_a_marked_reply_of_try_it_is_hidden_too(visit, make_app):
    app = make_app()
    answer = app.curated_answers.write("Do you sell sofas?", SECRET, "Dana", audience="public")
    visitor = visit(app).sign_in("agent", ["public"])
    visitor.submit("/chat", text=answer.question, audiences="public")
    visitor.submit("/exchanges/1/mark", verdict="right")
    paths = ("/conversations?vote=right", "/rated.jsonl", "/exchanges/1")
    assert all(SECRET in visitor.get(path).text for path in paths)
    app.curated_answers.publish(answer.id, "hr")
    assert not any(SECRET in visitor.get(path).text for path in paths)


@pytest.mark.both_databases
def test_a_reply_that_repeats_a_ticket_needs_its_queue(visit, make_app):
    app = make_app()
    app.desk.reply(open_ticket(app, "Invoice", queue="billing"), Asker(is_staff=True), SECRET)
    assert SECRET in ask(app, "What is the status of my ticket?").text
    visitor = visit(app)
    for queue in ("billing", "default"):
        table = visitor.sign_in("viewer", queues=[queue]).get("/conversations.csv").text
        assert (SECRET in table) == (queue == "billing")


def test_a_confidential_queue_named_default_is_not_everybodys(visit, make_app):
    app = make_app()
    open_ticket(app, SECRET, queue="default", confidential=True)
    visitor = visit(app).sign_in("viewer", queues=["default"])
    assert (visitor.get("/tickets/T-1").status_code, total(visitor.get("/tickets"))) == (404, 0)


def test_an_agent_finds_the_answer_that_they_left_waiting(visit, make_app):
    visitor = visit(make_app())
    for audiences in (["*"], ["public"]):
        saved = visitor.sign_in("agent", audiences, ["default"]).submit(
            "/answers/new", question="Q", answer="A"
        )
        assert visitor.get(saved.headers["Location"]).status_code == 200


@pytest.mark.both_databases
def test_tickets_keep_to_their_queues_and_reading_a_confidential_one_is_recorded(visit, make_app):
    app = make_app()
    open_ticket(app, "Lamp")
    open_ticket(app, "Invoice", queue="billing")
    open_ticket(app, SECRET, queue="hr", confidential=True)
    visitor = visit(app)
    for queues, expected in {"default": [1], "billing": [2], "*": [1, 2], "hr": [3]}.items():
        visitor.sign_in("agent", queues=[queues])
        listed = visitor.get("/tickets")
        assert sorted(texts(listed, ".row-figure")) == [f"T-{each}" for each in expected]
        assert SECRET not in listed.text
        assert texts(visitor.get("/"), ".alerts a")[0].startswith(f"{len(expected)} ticket")
        assert [
            each for each in (1, 2, 3) if visitor.get(f"/tickets/T-{each}").is_success
        ] == expected
    assert total(visitor.get("/tickets?user=ann")) == 0

    log = visitor.log_in().get("/audit?kind=confidential")
    assert texts(log, ".title") == ["Opened T-3"]
    assert "sam3@example.com" in texts(log, ".meta")[0]
    assert visitor.get("/tickets/T-3").status_code == 404


def test_a_kept_reply_waits_within_its_tickets_queue(visit, make_app):
    app = make_app()
    open_ticket(app, "Invoice", queue="billing")
    visitor = visit(app).sign_in("agent", ["public"], ["billing"])
    visitor.submit("/tickets/T-1/resolve", text="Refunded.", reuse="on")
    assert visitor.get("/answers/1").status_code == 200
    assert visitor.sign_in("agent", ["*"], ["default"]).get("/answers/1").status_code == 404


def test_asking_as_a_customer_is_recorded_and_reads_none_of_their_tickets(visit, make_app):
    app = make_app()
    open_ticket(app, SECRET, queue="hr", confidential=True, email="ann@example.com")
    open_ticket(app, SECRET, queue="hr", platform="dashboard", user="ann@example.com")
    visitor = visit(app).sign_in("agent", queues=["default"])
    asked = {"text": "What is the status of my ticket?", "audiences": "public"}
    html = json.loads(visitor.submit("/chat", email="ann@example.com", **asked).text)["html"]
    assert "acted" in html and SECRET not in html and "T-1" not in html
    assert "Asked as a customer" in texts(visitor.log_in().get("/audit"), ".title")


NAMES = st.sampled_from(["hr", "h", "r", "hr-2", "h_", "public", "é", "null"])


@given(st.frozensets(NAMES), st.none() | st.lists(NAMES))
def test_the_query_and_the_check_agree_on_audiences(own, needed):
    reader = Visibility(own)
    query = select(reader.admits_clause(literal(needed, JSON(none_as_null=True))))
    with create_engine("sqlite://").connect() as connection:
        assert bool(connection.scalar(query)) == reader.admits(needed)
