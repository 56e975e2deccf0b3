"""The Channels page and a channel's form."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from db.dashboard.audit import AuditEntry
from footnote.settings import Settings
from tests.footnote.web.helpers import texts
from tests.footnote.web.settings_forms import Form, form_at, learn_channels
from tests.stored_settings import store

GENERAL, PAY = "/channels/slack/CGENERAL", "/channels/slack/CPAY"


@pytest.fixture
def start(make_app, visit):
    def started(**tables):
        app = make_app(**tables)
        learn_channels(app, general={}, pay={}, partners={"has_outsiders": True})
        learn_channels(app, "discord", help={"id": "604", "server": "Larkspur", "is_forum": True})
        return visit(app).log_in()

    return started


def in_force(admin, channel="CGENERAL"):
    return admin.app.live_settings.current().slack.channel(channel)


def add_source(app, folder, audience):
    folder.mkdir()
    (folder / "page.md").write_text("# Page\n\nSome words.\n")
    app.library.ingest(str(folder), audience)
    return app.library.catalog.find(str(folder)).id


def test_channels_are_listed_by_name_with_what_is_fixed_and_what_guests_do(start):
    admin = start(slack={"channels": {"CPAY": {"mode": "off", "tone": "<b>dry"}, "C9": {}}})
    general, forum, partners, pay, unnamed = texts(admin.get("/channels"), ".rows li")
    assert "#general Slack mention Audiences: internal + public Sources: all Tone: def" in general
    assert "#help Discord, Larkspur · forum auto Audiences: public" in forum
    assert ("public documents only" in partners, "public documents" in general) == (True, False)
    assert "off fixed Audiences: internal + public Sources: all Tone: <b>dry fixed" in pay
    assert unnamed.startswith("C9")
    assert texts(admin.get("/channels?name=%23PA"), ".title") == ["#partners", "#pay"]


def test_a_change_is_stored_audited_and_can_be_reset(start):
    admin = start()
    form = form_at(admin, GENERAL).save(mode="auto", audiences=["public"], tone=" very  dry ")
    channel = in_force(admin)
    assert (channel.mode, channel.audiences, channel.tone) == ("auto", {"public"}, "very dry")
    with admin.app.database.read() as session:
        assert session.scalars(select(AuditEntry.what).order_by(AuditEntry.id)).all()[-1] == (
            "Saved the channel slack:CGENERAL: mode from default to auto; audiences from "
            "internal, public to public; tone from default to very dry"
        )
    form.save("/reset")
    assert admin.app.live_settings.current().slack.channels == {}


def test_a_fixed_field_is_not_offered_and_cannot_be_sent(start):
    admin = start(slack={"channels": {"CGENERAL": {"audiences": ["public"]}}})
    form = form_at(admin, GENERAL)
    assert "audiences" not in form.values
    assert form.text("fieldset:disabled legend") == "Audiences fixed Even with guests fixed"
    form.save(audiences=["internal"], even_with_outsiders="yes", tone="dry")
    channel = in_force(admin)
    assert (channel.audiences, channel.even_with_outsiders) == ({"public"}, False)
    assert channel.tone == "dry"


def test_saving_the_tone_shares_nothing_with_guests(start):
    admin = start(slack={"channels": {"CGENERAL": {"even_with_outsiders": True}}})
    form_at(admin, GENERAL).save(tone="dry")
    assert in_force(admin).audiences is None


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"mode": "shadow"}, "needs a staff channel"),
        ({"mode": "loud"}, "under “Mode”"),
        ({"audiences": []}, "at least one audience"),
        ({"audiences": ["two words"]}, "Use one word"),
        ({"sources": ["gone"]}, "under “Sources”"),
        ({"tone": "dry " * 100}, "up to 300 characters"),
    ],
)
def test_a_refused_form_changes_nothing_and_keeps_the_typing(start, changes, advice):
    admin = start()
    changes = {"tone": "dry"} | changes
    refused = form_at(admin, GENERAL).send(**changes)
    assert (refused.status, advice in refused.fault) == (400, True)
    assert refused.values["tone"] == [changes["tone"].strip()]
    assert admin.app.live_settings.current().slack.channels == {}


def test_the_second_of_two_admins_is_warned_and_both_keep_their_work(start, visit):
    first = start()
    mine, theirs = form_at(visit(first.app).log_in(), GENERAL), form_at(first, GENERAL)
    theirs.save(mode="auto", tone="formal")

    warned = mine.send(audiences=["public"], tone="playful")
    assert (warned.status, in_force(first).tone) == (409, "formal")
    assert warned.text("#saved-meanwhile dd") == "auto formal"
    warned.save()
    channel = in_force(first)
    assert (channel.mode, channel.audiences, channel.tone) == ("auto", {"public"}, "playful")


def test_the_same_form_sent_twice_is_no_conflict_and_a_stale_reset_is(start):
    form = form_at(start(), GENERAL)
    form.save(tone="dry")
    form.save(tone="dry")
    assert form.send("/reset").status == 409


def test_the_form_says_what_guests_do(start):
    form = form_at(start(), "/channels/slack/CPARTNERS")
    assert "public documents only" in form.text(".caution")
    assert "still use internal + public" in form.save(even_with_outsiders="yes").text(".caution")


@pytest.mark.parametrize(
    ("platform", "typed", "found"),
    [
        ("slack", " c0123abc ", "C0123ABC"),
        ("slack", "https://larkspur.slack.com/archives/C0123ABC", "C0123ABC"),
        ("slack", "<#C0123ABC|help>", "C0123ABC"),
        ("discord", "https://discord.com/channels/500/777", "777"),
        ("slack", "careers", None),
        ("slack", "U0123ABC", None),
        ("discord", "#help", None),
        ("discord", "\N{SUPERSCRIPT TWO}", None),
    ],
)
def test_a_channel_is_added_by_its_id_or_link(start, platform, typed, found):
    admin = start()
    response = admin.submit("/channels/add", platform=platform, id=typed)
    if found:
        assert response.headers["Location"] == f"/channels/{platform}/{found}"
        assert found in texts(admin.get("/channels"), ".title")
    else:
        page = Form(admin, response)
        assert "is not the id of a channel" in page.fault
        assert page.page.select_one("[name=id]")["value"] == typed


@given(st.text("CU1c<#@|>/:hpst ?\n", max_size=12), st.sampled_from(["channel", "staff", "group"]))
def test_an_id_is_a_plain_word_that_reads_as_itself(typed, kind):
    for platform in Settings().platforms():
        if found := platform.id_in(typed, kind):
            assert (found.isalnum(), platform.id_in(found, kind)) == (True, found)


def test_a_source_that_was_removed_still_limits_the_channel(start):
    admin = start()
    store(admin.app, "slack.channels.CGENERAL", sources=["gone"])
    form_at(admin, GENERAL).save(tone="dry")
    assert in_force(admin).sources == {"gone"}


def test_a_limited_admin_sees_and_grants_only_their_audiences(start, tmp_path):
    admin = start()
    manual = add_source(admin.app, tmp_path / "manual", "public")
    salaries = add_source(admin.app, tmp_path / "salaries", "hr")
    store(admin.app, "slack.channels.CPAY", audiences=["hr"])
    store(admin.app, "slack.channels.CGENERAL", audiences=["public"], sources=[salaries])
    admin.sign_in("admin", audiences=["public"])

    assert texts(admin.get("/channels"), ".title") == ["#general", "#help"]
    assert admin.get(PAY).status_code == admin.submit(PAY, audiences="public").status_code == 404
    assert admin.submit("/channels/add", platform="slack", id="C123").status_code == 403
    form = form_at(admin, GENERAL)
    assert "salaries" not in str(form.page)
    assert salaries not in str(form.page)
    for granted in (["hr"], ["internal", "public"]):
        assert form.send(audiences=granted).status == 403
        assert form.send(audiences=granted, even_with_outsiders="yes").status == 403
    assert form.send("/reset").status == 403
    form.save(sources=[manual])
    assert (in_force(admin).audiences, in_force(admin).sources) == ({"public"}, {manual, salaries})


def test_a_reset_cannot_widen_a_channel_beyond_the_admin(start):
    admin = start().sign_in("admin", audiences=["public"])
    store(admin.app, "slack.channels.CGENERAL", audiences=["public"])
    assert "audience internal" in form_at(admin, GENERAL).send("/reset").fault
    assert in_force(admin).audiences == {"public"}


def test_a_staff_channel_belongs_to_those_who_have_all_that_it_is_sent(start):
    admin = start(slack={"staff_channel": "CPAY"}).sign_in("admin", queues=["default"])
    assert (admin.get(PAY).status_code, admin.get(GENERAL).status_code) == (404, 200)
