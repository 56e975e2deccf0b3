"""Doctor, the digest, erasure and a reply's sources follow the stored settings."""

import asyncio
from datetime import timedelta

import pytest

from bots.platforms import id_spellings
from db.channels import replace_staff_names, staff_names
from db.common.errors import FootnoteError
from db.engine.base import now
from db.privacy import erasure
from footnote.analytics.digest import latest_week
from footnote.doctor import CHECKS
from footnote.jobs.analytics import send_digest
from tests.bots.harness import until
from tests.bots.test_access_changes import FACT, PUBLIC_QUESTION, shown, stall
from tests.footnote import traffic
from tests.stored_settings import store


async def test_an_answer_that_waited_loses_a_source_that_its_channel_lost(
    slack, connect, serve, demo_home, make_app
):
    connect(slack)
    bot = await serve(slack, app=make_app(chat={"shutdown_seconds": 0}))
    await stall(slack, slack.ask(slack.ANN, PUBLIC_QUESTION))
    internal = [each.id for each in bot.app.library.catalog.sources() if each.audience != "public"]
    store(bot.app, f"slack.channels.{slack.GENERAL}", sources=internal)
    slack.unsupported.clear()
    await bot.settle()
    assert len(slack.from_bot()) == 1
    assert FACT not in shown(slack)


async def test_doctor_checks_the_stored_settings(slack, connect, make_app):
    connect(slack)
    app = make_app()
    store(app, "slack.channels.C1", mode="shadow")
    with pytest.raises(FootnoteError, match="needs a staff channel"):
        CHECKS["channels"](app)
    store(app, "slack", staff_channel="CNOWHERE")
    assert "agree" in CHECKS["channels"](app)
    with pytest.raises(FootnoteError, match="channel_not_found"):
        await asyncio.to_thread(CHECKS["slack"], app)


async def test_the_digest_waits_for_a_staff_channel_and_needs_no_restart(
    slack, connect, serve, make_app
):
    connect(slack)
    app = make_app(chat={"shutdown_seconds": 0})
    last_week = latest_week(app.settings.analytics, now())[1] - timedelta(days=1)
    traffic.store(app, "Do you sell gift cards?", created_at=last_week)
    bot = await serve(slack, app=app)
    assert send_digest in [job.func for job in bot.server.scheduler.get_jobs()]
    await asyncio.to_thread(send_digest, app)
    await bot.settle()
    store(app, "slack", staff_channel=slack.STAFF_ROOM)
    await asyncio.to_thread(send_digest, app)
    assert "gift cards" in (await until(slack.from_bot))[0].text


def test_erasure_takes_a_persons_name(database):
    with database.write() as session:
        replace_staff_names(session, "slack", {"USAM": "Sam", "ULEE": "Lee"})
        erasure.forget(session, "usam", id_spellings())
        assert staff_names(session) == {("slack", "ULEE"): "Lee"}
