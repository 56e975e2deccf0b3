"""A replay follows the stored settings."""

from tests.footnote.replay.past import GIFT_CARDS, LIFESPAN
from tests.stored_settings import store


def test_it_uses_the_stored_audiences_and_stops_when_they_change(slack):
    app, table = slack.configure(), f"slack.channels.{slack.chat.GENERAL}"
    slack.ask(LIFESPAN)
    slack.ask(GIFT_CARDS)
    store(app, table, audiences=["public", "hr"])

    report = slack.replay(on_progress=lambda *_: store(app, table, audiences=["public"]))
    assert report.channel.audiences == ["hr", "public"]
    assert (report.outcomes.total(), "changed" in report.stopped_by) == (1, True)

    report = slack.replay()
    assert report.channel.audiences == ["public"]
    assert (report.outcomes.total(), report.unchanged, report.stopped_by) == (2, 0, None)
