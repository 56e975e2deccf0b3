"""`footnote serve` with the real assistant."""

from datetime import timedelta

import pytest
from sqlalchemy import select

from db.base import now
from db.errors import FootnoteError
from db.inbox import Incoming
from footnote.jobs.housekeeping import tidy
from footnote.serve import Server
from tests.bots.harness import Process, probe

INTERNAL_WORD = "Quillfeather"


async def test_an_internal_word_reaches_slack_and_never_discord(
    slack, discord, connect, serve, demo_home, make_app, tmp_path
):
    connect(slack, discord)
    app, notes = make_app(), tmp_path / "notes"
    notes.mkdir()
    (notes / "plans.md").write_text(
        f"# Product plans\n\nThe code name of the next desk lamp is {INTERNAL_WORD}.\n"
    )
    app.library.ingest(str(notes), "internal")
    bot = await serve(slack, discord, app=app)
    for chat in (slack, discord):
        lifespan = await chat.ask(chat.ANN, "What is the lifespan of the Glow lamp's LEDs?")
        await chat.ask(chat.ANN, "What is the code name of the next desk lamp?")
        await chat.direct(chat.ANN, "What is the code name of the next desk lamp?")
        await chat.command(chat.ANN, "ask", "What is the code name of the next desk lamp?")
        await bot.settle()
        [reply] = chat.from_bot(lifespan)
        assert "hours" in reply.text
        assert "[1] " in reply.text.splitlines()[-1]

    def mentions(chat):
        return sum(INTERNAL_WORD in "".join(each.versions) for each in chat.messages.values())

    assert (mentions(slack), mentions(discord)) == (3, 0)


async def test_a_missing_intent_is_one_line_and_a_failure(discord, home):
    discord.has_intent = False
    process = await Process(home, discord.environment(), ("-m", "footnote", "serve")).start(
        ready=False
    )

    assert await process.child.wait() == 1
    assert "Traceback" not in process.log()
    assert "Discord is on but no document is public" in process.log()
    assert process.log().splitlines()[-1].startswith("Error: Switch on Message Content Intent")


async def test_with_no_token_the_web_server_and_the_scheduler_still_run(serve, caplog):
    bot = await serve()
    assert await probe(bot.port) == (200, {"serving": True})
    assert bot.server.scheduler.running
    assert "No bot is on" in caplog.text


async def test_a_port_in_use_names_its_setting(serve):
    first = await serve()
    with pytest.raises(FootnoteError, match="FOOTNOTE_WEB__PORT"):
        await Server(first.app).run()


async def test_shadow_mode_needs_a_staff_channel(slack, serve):
    with pytest.raises(FootnoteError, match="staff_channel"):
        await serve(slack, here={"channels": {slack.GENERAL: {"mode": "shadow"}}})


async def test_tidying_forgets_old_events_and_keeps_unfinished_ones(make_app):
    app, old = make_app(), now() - timedelta(days=3)
    with app.database.write() as session:
        for key, done_at in (("old", old), ("recent", now()), ("waiting", None)):
            place = {"platform": "slack", "channel": "C1", "lane": key}
            session.add(Incoming(key=key, payload={}, slow=True, done_at=done_at, **place))
    tidy(app)

    with app.database.read() as session:
        assert set(session.scalars(select(Incoming.key))) == {"recent", "waiting"}
