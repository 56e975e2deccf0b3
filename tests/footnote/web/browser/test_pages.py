"""The everyday tasks of staff, from start to end, in real headless Chromium."""

from pathlib import Path

from playwright.sync_api import expect

from footnote.demo.replay import replay, script
from footnote.demo.sample import load_company
from pipelines.messages import Asker
from tests.footnote.traffic import ask, store, vote
from tests.footnote.web.browser.actions import follow, press
from tests.footnote.web.helpers import replayed, store_replay

PAGES = [
    *("/", "/questions", "/gaps", "/gaps/1", "/conversations", "/exchanges/1", "/documents"),
    *("/tickets", "/tickets/T-1", "/answers", "/answers/1", "/chat"),
    *("/replay", "/replay/1", "/replay/1/questions", "/replay/1/drafts"),
]


def test_the_demo_fills_a_dashboard_that_filters(enter, make_app):
    app, lines = make_app(), list(script())
    load_company(app)
    replay(app, lines + lines)
    app.analytics.refresh()
    page = enter(app)

    expect(page.locator("#volume dd").first).to_have_text(str(len(lines)))
    expect(page.locator(".alerts")).to_contain_text("2 tickets waiting")
    expect(page.locator(".rows .title").first).to_contain_text("gift card")
    assert page.locator(".chart rect").last.bounding_box()["height"] > 0
    page.get_by_label("Platform").select_option("slack")
    page.wait_for_url("**platform=slack*")
    follow(page, "Gaps")
    expect(page.locator(".title").first).to_contain_text("parental leave")
    follow(page, "Conversations")
    with page.expect_download() as download:
        follow(page, "Export CSV")
    assert "discord" not in Path(download.value.path()).read_text()


def test_every_page_keeps_text_as_text_and_fits_a_phone_in_light_and_dark(enter, make_app):
    app = make_app()
    nasty = '"></textarea><b id=x>[a](javascript:alert(1)) ![b](/pixel) {{ 7*7 }} ' + "w" * 90
    section = {"document": nasty, "section": nasty}
    cited = section | {"url": "javascript:alert(1)", "quote": nasty}
    exchange = store(
        app,
        nasty,
        "answered",
        link="javascript:alert(1)",
        sources=[cited],
        trace={
            "queries": [nasty],
            "sections": [section | {"score": 1}],
            "tool_calls": [{"tool": nasty, "result": nasty}],
            "removed": [{"text": nasty, "reason": nasty}],
        },
        **dict.fromkeys(("reply", "channel", "user_name", "conversation"), nasty),
    )
    vote(app, exchange)
    app.desk.open_from_exchange(exchange, Asker("ann"))
    app.curated_answers.write(nasty, nasty, nasty, link="/gaps/1")
    draft = replayed(nasty, nasty, reply=nasty, link=cited["url"], sources=[cited])
    store_replay(app, draft, name=nasty, draft_audiences=None)
    page = enter(app)
    page.set_viewport_size({"width": 360, "height": 700})

    for path in PAGES:
        assert page.go(path).status == 200
        assert page.locator("#x, img, [href^=javascript]").count() == 0, path
        assert path == "/chat" or "<b id=x>" in page.locator("main").text_content(), path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    backgrounds = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert backgrounds == ["rgb(246, 246, 243)", "rgb(18, 20, 24)"]


def test_a_gap_is_answered_on_the_spot_and_the_answer_is_kept_up(enter, demo):
    ask(demo, "Do you sell gift cards?")
    page = enter(demo, "/gaps")
    follow(page, "Answer")
    press(page, "Dismiss gap")
    follow(page, "Closed")
    follow(page, "Do you sell gift cards?")
    press(page, "Reopen gap")
    page.get_by_label("Answer").fill("Yes, for $25.")
    page.get_by_label("Who may read it").select_option("public")
    press(page, "Save answer")
    expect(page.locator(".top .path")).to_contain_text("curated/1")

    follow(page, "Edit")
    page.locator("[name=answer]").fill("Yes, for $50.")
    press(page, "Publish as internal")
    assert "$50" in ask(demo, "Can I buy a gift card?", audiences=["internal"]).text
    assert ask(demo, "Can I buy a gift card?").outcome == "declined"
    with page.expect_download() as download:
        follow(page, "Export Markdown")
    assert "Dana" in Path(download.value.path()).read_text()

    follow(page, "Edit")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Remove")
    expect(page.locator(".empty")).to_be_visible()


def test_a_private_channels_drafts_are_edited_and_decided_many_at_a_time(enter, make_app):
    app = make_app()
    drafts = [replayed(f"Do you sell {each}?", "We do.") for each in ("mugs", "hats", "pens")]
    store_replay(app, *drafts, draft_audiences=None)
    page = enter(app, "/replay")
    follow(page, "slack › #help")
    follow(page, "Drafts")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Select", exact=True).last.check()
    press(page, "Discard selected")
    expect(page.locator("article")).to_have_count(2)

    page.locator("[name=answer-1]").fill("We do, for $8.")
    page.get_by_label("Select all on this page").check()
    press(page, "Approve selected")
    expect(page.locator("select:invalid")).to_be_focused()
    page.get_by_label("Who may read them").select_option("internal")
    press(page, "Approve selected")
    expect(page.locator(".empty")).to_be_visible()
    assert {(each.answer, *each.audiences) for each in app.curated_answers.answers()} == {
        ("We do, for $8.", "internal"),
        ("We do.", "internal"),
    }


def test_a_ticket_is_claimed_answered_and_resolved_from_its_link(enter, make_app):
    app = make_app()
    app.desk.open_from_exchange(store(app, "Do you sell gift cards?"), Asker("ann"))
    page = enter(app, "/tickets/T-1")
    press(page, "Claim")
    expect(page.locator(".top .badge")).to_have_text("claimed")
    page.get_by_label("Reply").fill("Let me check.")
    press(page, "Send reply")
    expect(page.locator(".bubble.staff")).to_have_count(1)
    page.get_by_label("Reply").fill("We do.")
    page.get_by_label("Keep it as a curated answer").check()
    press(page, "Resolve")
    expect(page.locator(".top .badge")).to_have_text("resolved")

    said = [(each.author, each.text, each.reuse) for each in app.desk.find("T-1").entries[-2:]]
    assert said == [("Dana", "Let me check.", False), ("Dana", "We do.", True)]
