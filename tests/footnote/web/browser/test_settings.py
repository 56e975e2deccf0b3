"""The forms for channels and queues in real headless Chromium, on a phone's screen."""

from playwright.sync_api import expect

from tests.footnote.web.browser.actions import press
from tests.footnote.web.settings_forms import learn_channels


def test_a_channel_and_a_queue_are_set_up_by_their_labels(enter, make_app):
    app = make_app(slack={"channels": {"CHELP": {"tone": "formal"}}})
    learn_channels(app, help={}, it={"is_private": True})
    page = enter(app, "/channels")
    page.set_viewport_size({"width": 360, "height": 700})

    def fits():
        return page.evaluate("document.documentElement.scrollWidth") <= 360

    assert fits()
    page.get_by_role("link", name="#help", exact=True).click()
    expect(page.get_by_role("textbox", name="Tone")).to_be_disabled()
    page.get_by_role("radio", name="Auto.").check()
    page.get_by_role("checkbox", name="internal", exact=True).uncheck()
    press(page, "Save")
    assert fits()

    page.go("/staff/new-queue")
    page.get_by_role("textbox", name="Name It cannot").fill("it")
    page.get_by_role("combobox").select_option(label="#it (Slack)")
    page.get_by_label("Add by id").fill("u0123sam")
    page.get_by_role("checkbox", name="#help").check()
    assert fits()
    press(page, "Add the queue")
    expect(page.get_by_role("status")).to_contain_text("Added the queue")
    assert fits()

    settings = app.live_settings.current()
    channel, queue = settings.slack.channel("CHELP"), settings.tickets.queues["it"]
    assert (channel.mode, channel.audiences, channel.tone) == ("auto", {"public"}, "formal")
    assert (queue.staff_channel, queue.staff, queue.channels) == ("CIT", {"U0123SAM"}, {"CHELP"})
