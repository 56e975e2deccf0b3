"""How stored values combine with the settings file."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.analytics.figures import Filters
from db.conversations import Dialogue
from db.engine.backup import back_up, restore
from footnote.app import App
from footnote.live_settings import combine
from footnote.settings import Settings
from knowledge.access import Scope
from pipelines.messages import Asker, Place, Question
from tests.footnote import traffic
from tests.stored_settings import store

HR = {"platform": "slack", "staff_channel": "CHR", "staff": ["UHR"], "confidential": True}
IT = {"platform": "slack", "staff_channel": "CIT", "staff": ["UIT"]}


def test_the_file_and_the_environment_win_field_by_field(monkeypatch):
    monkeypatch.setenv("FOOTNOTE_SLACK__CHANNELS__C2__TONE", "formal")
    fixed = Settings(
        slack={"staff": [], "channels": {"C1": {"mode": "off"}}}, tickets={"queues": {"it": IT}}
    )
    stored = {
        "slack": {"staff": ["U1"], "staff_channel": "C9"},
        "slack.channels.C1": {"mode": "auto", "tone": "dry"},
        "slack.channels.C2": {"mode": "auto", "tone": "dry"},
        "tickets.queues.it": IT | {"staff": ["U1"], "topics": ["VPN"]},
    }
    in_force = combine(fixed, stored)
    slack, queue = in_force.settings.slack, in_force.settings.tickets.queues["it"]
    assert (slack.staff, slack.staff_channel, in_force.faults) == (set(), "C9", [])
    assert [(each.mode, each.tone) for each in slack.channels.values()] == [
        ("off", "dry"),
        ("auto", "formal"),
    ]
    assert (queue.staff, queue.topics) == ({"UIT"}, ("VPN",))


def test_a_stored_exception_for_guests_does_not_extend_to_the_files_audiences():
    fixed = Settings(slack={"channels": {"C1": {"audiences": ["hr"]}}})
    stored = {"slack.channels.C1": {"audiences": ["internal"], "even_with_outsiders": True}}
    channel = combine(fixed, stored).settings.slack.channel("C1")
    assert (channel.audiences, channel.even_with_outsiders) == ({"hr"}, False)


@pytest.mark.parametrize("values", [{"mode": "loud"}, {"audiences": ["no such"]}, {"new": 1}])
def test_a_channel_whose_values_cannot_be_read_is_off(values):
    in_force = combine(Settings(), {"slack.channels.C1": values})
    channel = in_force.settings.slack.channel("C1")
    assert (channel.mode, channel.audiences) == ("off", set())
    assert [fault.table for fault in in_force.faults] == ["slack.channels.C1"]


def test_a_queue_whose_topic_has_left_the_file_does_not_take_every_topic():
    in_force = combine(Settings(), {"tickets.queues.hr": HR | {"confidential_topics": ["pay"]}})
    assert in_force.settings.tickets.queues["hr"].confidential_topics == ("pay",)
    assert "no confidential topic named “pay”" in in_force.faults[0].message


def test_additions_to_a_queue_go_when_it_leaves_the_file():
    in_force = combine(Settings(), {"tickets.queues.it": {"topics": ["VPN"]}})
    assert (in_force.settings.tickets.queues, in_force.faults) == ({}, [])


FIELDS = [*HR, "mode", "audiences", "sources", "tone", "topics", "confidential_topics", "other"]
TABLES = ["slack", "discord", "slack.channels.C1", "discord.channels.x", "tickets.queues.hr", "y"]
SCALARS = st.none() | st.booleans() | st.sampled_from(["", "slack", "shadow", "CHR", "a b", 1])
VALUES = st.dictionaries(st.sampled_from(FIELDS), SCALARS | st.lists(SCALARS, max_size=2))


@given(st.dictionaries(st.sampled_from(TABLES), VALUES))
def test_no_stored_value_raises_or_overrides_the_file(stored):
    fixed = Settings(slack={"channels": {"C1": {"mode": "auto"}}}, tickets={"queues": {"hr": HR}})
    settings = combine(fixed, stored).settings
    assert settings.slack.channel("C1").mode == "auto"
    assert settings.tickets.queues["hr"].confidential


@pytest.mark.both_databases
def test_another_app_sees_each_change_and_a_restore(make_app, tmp_path):
    first = make_app()
    with closing(App(Settings())) as second:

        def tone():
            return second.live_settings.current().slack.channel("C1").tone

        assert tone() is None
        store(first, "slack.channels.C1", tone="dry")
        assert tone() == "dry"
        back_up(first.database, tmp_path / "backup.zip")
        store(first, "slack.channels.C1", tone="warm")
        assert tone() == "warm"
        restore(first.database, tmp_path / "backup.zip", replace=True)
        assert tone() == "dry"


def test_the_desk_routes_by_the_queues_as_they_stand(make_app):
    app = make_app()

    def queue_of(text):
        question = Question(text, Place("slack", Scope(), "C1"), Asker("ann"))
        return app.desk.open(question, Dialogue()).ticket.queue

    assert queue_of("I can't connect to the VPN") is None
    store(app, "tickets.queues.it", **IT, topics=["VPN and wifi"])
    assert queue_of("I can't connect to the VPN") == "it"
    store(app, "tickets.queues.it", **IT, topics=["expense reports"])
    assert queue_of("I can't connect to the VPN") is None


@pytest.mark.parametrize(("sources", "open_gaps"), [(None, 0), (["another"], 1)])
def test_a_gap_closes_only_by_its_channels_stored_sources(make_app, tmp_path, sources, open_gaps):
    app = make_app()
    traffic.store(app, "Do you sell gift cards?", platform="slack", channel="C1")
    store(app, "slack.channels.C1", sources=sources)
    (folder := tmp_path / "docs").mkdir()
    (folder / "cards.md").write_text("# Gift cards\n\nWe sell gift cards for $25 or $50.\n")
    app.library.ingest(str(folder), "public")
    app.analytics.refresh()
    assert len(app.analytics.gaps(Filters())) == open_gaps
