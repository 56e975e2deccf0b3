"""Forms that are sent twice, stopped on the way, or sent by two people."""

import pytest
from playwright.sync_api import expect

from tests.footnote.web.browser.actions import follow, press

SUBMIT = "document.querySelector('main .primary').click()"


def test_a_reply_that_is_sent_again_after_back_reaches_the_asker_once(enter, app):
    page = enter(app, "/tickets/T-1?period=")
    for _ in range(2):
        page.get_by_label("Reply").fill("We do.")
        press(page, "Send reply")
        expect(page.locator("[data-saved]")).to_be_visible()
        page.go_back()
    assert [each.text for each in app.desk.find("T-1").entries].count("We do.") == 1


def test_an_answer_that_is_saved_again_after_back_is_stored_once(enter, app):
    page = enter(app, "/gaps/1?period=")
    for _ in range(2):
        page.locator("[name=answer]").fill("We do.")
        press(page, "Save answer")
        expect(page.locator("[data-saved]")).to_contain_text("Saved answer 2")
        page.go_back()
    assert [each.answer for each in app.curated_answers.answers()].count("We do.") == 1


@pytest.mark.parametrize("stop", ["script", "button"])
def test_a_form_ignores_a_second_click_but_is_sent_again_after_a_stop(enter, app, stop):
    page, held = enter(app, "/tickets/T-1"), []
    devtools = page.context.new_cdp_session(page)
    page.route("**/reply", lambda route: held.append(route), times=1)
    page.get_by_label("Reply").fill("We do.")
    # The page cannot be driven from outside while its form is on the way.
    with page.expect_request("**/reply"), page.expect_console_message(lambda m: m.type == "log"):
        page.evaluate(
            f"""stops => {{
              {SUBMIT};
              setTimeout(() => {{
                addEventListener("submit", () => (window.wasSentTwice = true), {{ once: true }});
                {SUBMIT};
                if (stops) window.stop();
                console.log("clicked twice");
              }}, 200);
            }}""",
            stop == "script",
        )
    if stop == "button":
        devtools.send("Page.stopLoading")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    assert not page.evaluate("window.wasSentTwice")
    press(page, "Send reply")
    expect(page.locator(".bubble.staff")).to_have_count(1)


def test_a_form_is_sent_again_after_a_dropped_connection(enter, app):
    page = enter(app, "/tickets/T-1", expected=["ERR_CONNECTION_RESET"])
    page.route("**/reply", lambda route: route.abort("connectionreset"), times=1)
    page.get_by_label("Reply").fill("We do.")
    with page.expect_event("framenavigated"):
        page.evaluate(SUBMIT)
    page.wait_for_load_state()
    page.go_back()
    press(page, "Send reply")
    expect(page.locator(".bubble.staff")).to_contain_text("We do.")


def test_the_second_to_save_an_answer_is_warned_and_keeps_their_text(enter, app):
    dana, omar = (enter(app, "/answers/1", name, expected=[409]) for name in ("Dana", "Omar"))
    for page, text in [(dana, "Dana's."), (omar, "Omar's.")]:
        page.locator("[name=answer]").fill(text)
        press(page, "Save")
    expect(omar.get_by_role("alert")).to_contain_text("was changed while you had it open")
    expect(omar.locator("[name=answer]")).to_have_value("Omar's.")
    assert [each.answer for each in app.curated_answers.answers()] == ["Dana's."]


@pytest.mark.parametrize("button", ["Claim", "Send reply"])
def test_the_second_to_take_a_ticket_is_warned_and_keeps_their_text(enter, app, button):
    dana, omar = (enter(app, "/tickets/T-1", name, expected=[409]) for name in ("Dana", "Omar"))
    omar.get_by_label("Reply").fill("We do.")
    press(dana, "Claim")
    press(omar, button)
    expect(omar.get_by_role("alert")).to_contain_text("Dana took T-1")
    expect(omar.get_by_label("Reply")).to_have_value("We do.")
    assert app.desk.find("T-1").assignee == "Dana"


def test_a_reply_that_is_kept_after_it_was_sent_gets_a_link(enter, app):
    page = enter(app, "/tickets/T-1")
    page.get_by_label("Reply").fill("We do, from $25.")
    press(page, "Send reply")
    page.get_by_label("Keep it").check()
    press(page, "Resolve")
    follow(page, "Choose who may read it")
    expect(page.locator("[name=answer]")).to_have_value("We do, from $25.")
