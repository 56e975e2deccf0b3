"""The filter bar always agrees with the figures below it."""

import pytest
from playwright.sync_api import expect

from footnote.web.context import PAGE_SIZE
from tests.footnote.traffic import store
from tests.footnote.web.browser.actions import follow
from tests.footnote.web.settings_forms import learn_channels


@pytest.fixture
def page(enter, app):
    store(app, "Where is the office?", platform="slack", channel="C1", user="maya")
    app.analytics.refresh()
    return enter(app, "/conversations")


def shows(page, total):
    expect(page.locator(".total")).to_contain_text(f"{total} exchange")
    page.wait_for_load_state()


def test_back_returns_both_the_bar_and_the_figures(page):
    page.get_by_label("Platform").select_option("slack")
    shows(page, 1)
    page.go_back()
    shows(page, 2)
    expect(page.get_by_label("Platform")).to_have_value("")


def test_a_page_that_back_revives_from_memory_is_loaded_again(page):
    page.get_by_label("Platform").evaluate("select => select.value = 'slack'")
    with page.expect_navigation():
        page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(page.get_by_label("Platform")).to_have_value("")


def test_the_cross_in_the_user_box_clears_the_filter(page):
    user = page.get_by_label("User")
    user.fill("maya")
    user.press("Enter")
    shows(page, 1)
    expect(user).to_be_focused()
    box = user.bounding_box()
    user.click(position={"x": box["width"] - 17, "y": box["height"] / 2})
    shows(page, 2)
    expect(user).to_have_value("")


def test_arrow_keys_pass_over_options_and_the_focus_stays(page):
    page.clock.install(time=0)
    page.clock.pause_at(60)
    platform, loads = page.get_by_label("Platform"), []
    page.on("request", lambda request: request.is_navigation_request() and loads.append(request))
    for _ in range(2):
        platform.press("ArrowDown")
        page.clock.run_for(400)
    page.clock.resume()
    page.wait_for_url("**platform=slack*")
    expect(platform).to_be_focused()
    assert len(loads) == 1


def test_tabbing_out_of_the_bar_applies_it_and_keeps_the_place(page):
    user = page.get_by_label("User")
    user.fill("maya")
    user.press("Tab")
    shows(page, 1)
    expect(user).to_be_focused()


def test_all_filters_are_cleared_at_once(page):
    clear = page.get_by_role("link", name="Clear filters")
    expect(clear).to_have_count(0)
    page.go("/conversations?period=7&platform=slack&channel=C1&user=maya&outcome=declined&topic=2")
    clear.click()
    shows(page, 2)
    assert page.url.endswith("/conversations")
    expect(page.get_by_label("Period")).to_be_focused()


def test_channels_are_offered_by_name(page, app):
    learn_channels(app, office={"id": "C1"})
    page.reload()
    page.get_by_label("Channel").select_option(label="#office")
    shows(page, 1)


@pytest.mark.parametrize("section", ["Conversations", "Gaps"])
def test_a_filter_holds_on_the_way_to_an_item_and_back(page, section):
    page.get_by_label("Platform").select_option("slack")
    shows(page, 1)
    follow(page, section)
    follow(page, "Where is the office?")
    follow(page, f"← {section}")
    expect(page.get_by_label("Platform")).to_have_value("slack")
    expect(page.locator(".title")).to_have_count(1)


def test_the_link_back_returns_to_the_same_tab_and_page(page, app):
    for number in range(PAGE_SIZE):
        store(app, f"Question {number}")
    follow(page, "Declined")
    follow(page, "Next →")
    follow(page, "Where is the office?")
    follow(page, "← Conversations")
    page.wait_for_url("**/conversations?outcome=declined&page=2")
    expect(page.locator(".title")).to_have_count(2)
