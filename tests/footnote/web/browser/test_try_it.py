"""The chat on the Try it page."""

import threading

from playwright.sync_api import expect
from sqlalchemy import select

from db.conversations import Exchange
from footnote.web.auth.guard import COOKIE
from pipelines.messages import Outcome, Reply
from tests.footnote.web.browser.actions import chat, end_logins, follow, log_in, press


def test_the_chat_answers_as_the_chosen_audience(enter, demo):
    page, question = enter(demo, "/chat"), "How many days of paid leave do employees get?"
    expect(chat(page, question).locator(".badge")).to_have_text("declined")
    page.get_by_label("Audience").select_option("public internal")
    expect(chat(page, question)).to_contain_text("26 days")
    follow(page, "Trace")
    expect(page.locator("table")).to_contain_text("Paid time off")


def test_the_chat_shows_a_draft_while_the_reply_is_still_being_written(enter, make_app):
    seen = threading.Event()

    class Hesitant:
        def answer(self, _question, on_progress):
            on_progress("First <b id=x>part</b>.", None)
            assert seen.wait(60)
            return Reply(Outcome.ANSWERED, "All of it.", exchange_id=1)

    app = make_app()
    app.assistant = Hesitant()
    bubble = chat(enter(app, "/chat"), "Well?")
    expect(bubble).to_have_text("First <b id=x>part</b>.")
    seen.set()
    expect(bubble).to_contain_text("All of it.")


def test_the_conversation_outlives_trace_and_reload_until_a_new_one_is_started(enter, demo):
    page = enter(demo, "/chat")
    page.get_by_label("Audience").select_option("public internal")
    expect(chat(page, "How many days of paid leave do employees get?")).to_contain_text("Trace")
    follow(page, "Trace")
    page.go_back()
    expect(page.locator(".bubble.bot")).to_contain_text("26 days")
    page.get_by_label("Question").fill("Thanks")
    page.reload()
    press(page, "Ask")
    expect(page.get_by_role("link", name="Trace")).to_have_count(2)

    press(page, "New conversation")
    page.reload()
    expect(page.locator(".bubble")).to_have_count(0)
    expect(chat(page, "Hello")).to_contain_text("Trace")
    with demo.database.read() as session:
        first, second, third = session.scalars(select(Exchange.conversation).order_by(Exchange.id))
    assert first == second != third


def test_a_lapsed_login_gets_a_link_back_to_the_conversation(enter, app):
    page = enter(app, "/chat", expected=[401])
    expect(chat(page, "Hello")).to_contain_text("Trace")
    end_logins(app)
    expect(chat(page, "Thanks")).to_contain_text("You are logged out.")
    follow(page, "Log in again")
    log_in(page)
    expect(page.locator(".bubble")).to_have_count(2)
    expect(page.get_by_label("Question")).to_have_value("Thanks")


def test_the_audiences_on_offer_are_those_of_the_member(enter, app):
    page = enter(app)
    for audiences, labels in [
        (["hr"], ["hr"]),
        (["hr", "internal"], ["internal", "hr", "all your audiences"]),
        (["hr", "public"], ["public", "public + hr"]),
    ]:
        cookie = page.visitor.sign_in("agent", audiences).cookies[COOKIE]
        page.context.add_cookies([{"name": COOKIE, "value": cookie, "url": page.url}])
        page.go("/chat")
        expect(page.locator("option")).to_have_text(labels)
        expect(chat(page, "Hello")).to_contain_text("Trace")
