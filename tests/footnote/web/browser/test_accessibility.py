"""WCAG 2.2 AA, as far as a program can check it."""

from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.footnote.web.browser.actions import chat, follow, press
from tests.footnote.web.browser.every_page import addresses, fill

CONTRAST = Path(__file__).with_name("contrast.js").read_text()
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
# Only the violations, since it is slow to pass on every node that is fine.
RUN_AXE = """async (runOnly) => {
  const { violations } = await axe.run({ runOnly, resultTypes: ["violations"], preload: false });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}"""
# The first two get every rule. The others only mix their colours and layouts.
VIEWS = [
    ("light", 1280, WCAG),
    ("dark", 320, WCAG),
    ("light", 360, ["color-contrast", "target-size"]),
    ("dark", 1280, ["color-contrast"]),
]


def violations(page):
    page.evaluate(Axe().axe_script)
    found = []
    for scheme, width, rules in VIEWS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 700})
        faults = page.evaluate(RUN_AXE, rules) + page.evaluate(CONTRAST)
        found += [f"{page.url} {scheme} {width}: {each}" for each in faults]
    return found


def test_every_page_meets_wcag_in_light_and_dark_on_a_desktop_and_a_phone(enter, demo):
    page, found = enter(demo, expected=[404]), []
    fill(page.visitor.log_in())
    for address in [*addresses(page.visitor), "/missing", "/login"]:
        page.go(address)
        found += violations(page)
    assert not found, "\n".join(found)


def test_drafts_notices_warnings_and_replies_meet_wcag(enter, demo_home, app):
    page = enter(app, "/tickets/T-1", expected=[400])
    page.get_by_label("Reply").fill(" ")
    press(page, "Send reply")
    expect(page.get_by_role("alert")).to_be_visible()
    found = violations(page)
    press(page, "Claim")
    expect(page.locator(".notice")).to_have_count(2)
    found += violations(page)
    page.go("/chat")
    expect(chat(page, "How long is the warranty?")).to_contain_text("Trace")
    found += violations(page)
    assert not found, "\n".join(found)


def test_the_first_tab_offers_to_skip_the_navigation(enter, make_app):
    page = enter(make_app(), "/gaps")
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Period")).to_be_focused()


@pytest.mark.parametrize("size", [(1280, 360), (320, 480)])
def test_the_whole_navigation_is_in_reach_on_a_short_screen(enter, make_app, size):
    width, height = size
    page = enter(make_app(), "/gaps", viewport={"width": width, "height": height}, has_touch=True)
    expect(page.locator("h1")).to_be_in_viewport()
    if width == 320:
        assert page.locator("h1").bounding_box()["y"] < 100
        press(page, "Menu")
    for control in [*page.locator("#pages a").all(), page.get_by_text("Log out")]:
        control.focus()
        expect(control).to_be_in_viewport(ratio=0.9)
    assert page.locator("#pages a").last.bounding_box()["height"] >= 44
    follow(page, "Tickets")
    expect(page.locator("h1")).to_have_text("Tickets")
