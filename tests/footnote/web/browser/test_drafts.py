"""What is typed into a form is kept until the server has used it, and no longer."""

import pytest
from playwright.sync_api import expect

from tests.footnote.web.browser.actions import end_logins, follow, log_in, press, stored
from tests.footnote.web.browser.every_page import addresses, fill
from tests.footnote.web.helpers import replayed, store_replay
from tests.footnote.web.settings_forms import form_at, learn_channels

TYPED = (
    "main form[method=post] :is(textarea, input:is(:not([type]), [type=text], [type=url]))"
    ":not([readonly], :disabled, [data-no-draft], [data-no-draft] *):visible"
)


def test_every_form_on_every_page_keeps_its_text_through_a_reload(enter, demo):
    page, count = enter(demo), 0
    fill(page.visitor.log_in())
    for address in addresses(page.visitor):
        page.go(address)
        fields = page.locator(TYPED).all()
        for number, field in enumerate(fields):
            field.fill(f"Text {number}")
        if fields:
            page.reload()
        for number, field in enumerate(fields):
            assert field.input_value() == f"Text {number}", address
        count += len(fields)
    assert count >= 9


def test_a_reply_outlives_a_claim_and_other_pages_until_it_is_sent(enter, app):
    page = enter(app, "/tickets/T-1")
    reply, keep = page.get_by_label("Reply"), page.get_by_label("Keep it")
    reply.fill("We do.\nFrom $25.")
    keep.check()
    press(page, "Claim")
    expect(reply).to_have_value("We do.\nFrom $25.")
    page.go("/tickets/T-1?period=7")
    expect(keep).to_be_checked()
    expect(page.locator("[name=assignee]").last).to_have_value("Dana")

    press(page, "Send reply")
    expect(page.locator(".bubble.staff")).to_have_count(1)
    expect(reply).to_have_value("")
    reply.fill("Anything else?")
    press(page, "Resolve")
    expect(page.locator(".bubble.staff")).to_have_count(2)
    expect(reply).to_have_value("")
    assert "Anything" not in stored(page)


def test_an_answer_outlives_dismiss_and_can_be_discarded(enter, app):
    page = enter(app, "/gaps/1")
    page.locator("[name=answer]").fill("From $25.")
    page.get_by_label("Who may read it").select_option("internal")
    press(page, "Dismiss gap")
    follow(page, "Open it")
    press(page, "Reopen gap")
    expect(page.locator("[name=answer]")).to_have_value("From $25.")
    expect(page.get_by_label("Who may read it")).to_have_value("internal")

    press(page, "Discard draft")
    expect(page.locator("[name=answer]")).to_have_value("")
    page.reload()
    expect(page.locator(".draft")).to_have_count(0)
    assert "$25" not in stored(page)


def test_a_draft_belongs_to_the_exchange_that_it_answers(enter, app):
    page = enter(app, "/answers/new?exchange=1")
    page.locator("[name=answer]").fill("From $25.")
    page.go("/answers/new")
    expect(page.locator("[name=answer]")).to_have_value("")


@pytest.mark.parametrize("way_back", ["reload", "back"])
def test_a_draft_never_replaces_a_newer_version_without_a_warning(enter, app, way_back):
    page = enter(app, "/answers/1", expected=[409])
    answer = page.locator("[name=answer]")
    answer.fill("Mine.")
    app.curated_answers.edit(1, "Do you sell hats?", "Theirs.")
    if way_back == "back":
        follow(page, "Gaps")
        page.go_back()
    else:
        page.reload()
    expect(page.get_by_text("A newer version has been saved")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("was changed while you had it open")
    expect(page.locator("#saved")).to_contain_text("Theirs.")
    expect(answer).to_have_value("Mine.")

    press(page, "Publish as public")
    assert [each.answer for each in app.curated_answers.answers()] == ["Mine."]
    assert "Mine." not in stored(page)


def test_a_draft_of_settings_meets_the_same_warning(enter, app):
    learn_channels(app, help={})
    page = enter(app, "/channels", expected=[409])
    follow(page, "#help")
    tone, auto = page.get_by_role("textbox", name="Tone"), page.get_by_role("radio", name="Auto.")
    tone.fill("Mine.")
    auto.check()
    form_at(page.visitor.log_in(), page.url).save(tone="Theirs.")
    page.reload()
    press(page, "Save")
    expect(page.locator("#saved-meanwhile")).to_contain_text("Theirs.")
    expect(tone).to_have_value("Mine.")
    expect(auto).to_be_checked()


def test_a_form_with_no_version_says_when_its_text_was_changed_meanwhile(enter, app):
    store_replay(app, replayed("Do you sell mugs?", "We do."))
    page = enter(app, "/replay/1/drafts")
    warning = page.get_by_text("A newer version has been saved")
    page.locator("[name=answer-1]").fill("Mine.")
    page.reload()
    expect(warning).to_be_hidden()
    theirs = {"action": "save", "question-1": "Do you sell mugs?", "answer-1": "Theirs."}
    assert page.visitor.log_in().submit("/replay/1/drafts", **theirs).is_redirect
    page.reload()
    expect(warning).to_be_visible()


def test_discarding_a_stale_draft_returns_to_the_newer_version(enter, app):
    page = enter(app, "/answers/1")
    page.locator("[name=answer]").fill("Mine.")
    app.curated_answers.edit(1, "Do you sell hats?", "Theirs.")
    page.reload()
    press(page, "Discard draft")
    expect(page.locator("[name=answer]")).to_have_value("Theirs.")
    page.locator("[name=answer]").fill("Ours.")
    press(page, "Save")
    assert [each.answer for each in app.curated_answers.answers()] == ["Ours."]


def test_a_refused_form_shows_what_was_sent_and_reloads_as_its_page(enter, app):
    page = enter(app, "/answers/new", expected=[400])
    page.locator("[name=question]").fill("Do you sell mugs?")
    page.locator("[name=answer]").fill(" ")
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    other_tab.locator("[name=answer]").fill("From another tab.")
    press(page, "Save answer")
    expect(page.get_by_role("alert")).to_be_visible()
    expect(page.locator("[name=answer]")).to_have_value(" ")

    page.locator("[name=answer]").fill("We do.")
    assert page.reload().request.method == "GET"
    expect(page.locator("[name=question]")).to_have_value("Do you sell mugs?")
    expect(page.locator("[name=answer]")).to_have_value("We do.")


def test_a_lapsed_login_leads_back_to_the_draft_even_from_a_refused_form(enter, app):
    page = enter(app, "/tickets/T-1?period=7", expected=[400, 401])
    page.get_by_label("Reply").fill(" ")
    press(page, "Send reply")
    page.get_by_label("Reply").fill("We do.")
    end_logins(app)
    press(page, "Send reply")
    follow(page, "Log in again")
    log_in(page, "dana")
    assert page.url.endswith("/tickets/T-1?period=7")
    expect(page.get_by_label("Reply")).to_have_value("We do.")


def test_a_draft_is_gone_for_the_next_person_and_after_logging_out(enter, app):
    page = enter(app, "/tickets/T-1")
    page.get_by_label("Reply").fill("Private words.")
    end_logins(app)
    follow(page, "Gaps")
    log_in(page, "Omar")
    assert "Private" not in stored(page)
    page.go_back()
    page.go_back()
    expect(page.get_by_label("Reply")).to_have_value("")

    page.get_by_label("Reply").fill("Private words.")
    assert "Private" in stored(page)
    press(page, "Log out")
    assert stored(page) == "[{},{}]"


def test_a_draft_holds_no_secret(enter, app):
    page = enter(app, "/answers/new")
    page.locator("main form").evaluate(
        """form => form.insertAdjacentHTML("beforeend", `<input name=a type=password>
        <input name=api_token><input name=b data-no-draft>
        <input name=c type=file><input name=d>`)"""
    )
    for name in ("a", "api_token", "b"):
        page.locator(f"[name={name}]").fill("hunter2")
    page.locator("[name=c]").set_input_files({"name": "hunter2", "mimeType": "a/b", "buffer": b""})
    for address in (
        "https://ann:hunter2@example.com/wiki",
        "https://hunter2@example.com",
        "https://ann:hunter2",
        "ann:hunter2@example.com/wiki",
        "https://example.com/?private_token=hunter2",
    ):
        page.locator("[name=d]").fill(address)
        page.locator("[name=answer]").fill(f"See {address} or https://example.com:8080/@ann?q=1")
        assert "hunter2" not in stored(page), address
    assert page.locator("main [name=token]").input_value() not in stored(page)
    page.reload()
    kept = "See [address not kept] or https://example.com:8080/@ann?q=1"
    expect(page.locator("[name=answer]")).to_have_value(kept)


def test_forms_work_in_a_browser_that_refuses_storage(enter, app):
    page = enter(app)
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() {throw Error()}})")
    page.go("/tickets/T-1")
    page.get_by_label("Reply").fill("We do.")
    press(page, "Send reply")
    expect(page.locator(".bubble.staff")).to_have_count(1)
