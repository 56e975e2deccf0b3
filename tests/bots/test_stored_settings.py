"""A running bot follows the stored settings, also in the middle of a reply."""

import threading

import pytest
from sqlalchemy import event

from knowledge.provenance import Provenance
from tests.bots.downtime import catch_up
from tests.bots.harness import until
from tests.bots.test_access_changes import INTERNAL_QUESTION, SECRET, shown
from tests.bots.test_confidential import HARASSED, posts_in
from tests.stored_settings import store


def set_general(bot, chat, **values):
    store(bot.app, f"{chat.name}.channels.{chat.GENERAL}", **values)


@pytest.mark.parametrize("mode", ["off", "shadow"])
async def test_a_reply_under_way_is_not_posted_once_the_channel_is_silenced(chat, serve, mode):
    bot = await serve(chat, here={"staff_channel": chat.STAFF_ROOM}, chat={"stream_seconds": 0.02})
    await chat.ask(chat.ANN, "stream slowly")
    await until(chat.from_bot)
    set_general(bot, chat, mode=mode)
    bot.let_go()
    await bot.settle()
    assert posts_in(chat, chat.GENERAL) == []
    assert len(posts_in(chat, chat.STAFF_ROOM)) == (mode == "shadow")


async def test_a_reply_under_way_is_held_once_its_audience_is_taken_away(chat, serve):
    bot = await serve(chat)
    set_general(bot, chat, audiences=["public", "hr"])
    bot.app.assistant.provenance = Provenance(frozenset({"hr"}))
    await chat.ask(chat.ANN, "slowly")
    await bot.is_waiting()
    set_general(bot, chat, audiences=["public"])
    bot.let_go()
    await until(lambda: len(bot.questions) > 1)
    assert [each.place.audiences for each in bot.questions[:2]] == [["hr", "public"], ["public"]]
    assert chat.from_bot() == []


async def test_narrowing_holds_while_slack_is_asked_for_the_members(slack, serve):
    bot = await serve(slack)
    slack.hang_after.add("conversations.members")
    await slack.ask(slack.ANN, "lamp")
    await until(lambda: slack.hung)
    set_general(bot, slack, audiences=["public"])
    slack.stop_hanging.set()
    await bot.settle()
    assert [each.place.audiences for each in bot.questions] == [["public"]]


async def test_narrowing_holds_while_a_post_waits_for_a_rate_limit(
    slack, connect, serve, demo_home, make_app
):
    connect(slack)
    bot = await serve(slack, app=make_app(chat={"shutdown_seconds": 0}))
    slack.throttle[slack.SEND], slack.retry_after = 1, 1
    await slack.ask(slack.ANN, INTERNAL_QUESTION)
    await until(lambda: slack.calls[slack.SEND])
    set_general(bot, slack, audiences=["public"])
    await bot.settle()
    assert slack.calls[slack.SEND] == 2
    assert slack.calls[slack.DELETE] == 0
    assert SECRET not in shown(slack)


async def test_catching_up_follows_the_stored_modes(chat, serve):
    bot = await serve(chat)
    await bot.stop()
    set_general(bot, chat, mode="off")
    store(bot.app, f"{chat.name}.channels.{chat.SUPPORT}", mode="auto")
    chat.write(chat.ANN, f"{chat.mention(chat.BOT)} ignored")
    chat.write(chat.ANN, "Is this overheard?", channel=chat.SUPPORT)
    await catch_up(bot)
    assert [each.text for each in bot.questions] == ["Is this overheard?"]


async def test_no_query_runs_on_the_event_loop(chat, serve):
    bot = await serve(chat)
    store(bot.app, chat.name, staff_channel=chat.STAFF_ROOM)
    threads = set()
    event.listen(bot.app.database.engine, "begin", lambda _: threads.add(threading.get_ident()))
    await chat.ask(chat.ANN, "escalate")
    await bot.settle()
    await chat.press(chat.SAM, posts_in(chat, chat.STAFF_ROOM)[0], "Resolve")
    await bot.settle()
    assert threads
    assert threading.get_ident() not in threads


async def test_stored_shadow_mode_stays_silent_once_the_file_has_no_staff_channel(
    slack, serve, caplog
):
    bot = await serve(slack)
    set_general(bot, slack, mode="shadow")
    await bot.restart()
    await slack.ask(slack.ANN, "lamp")
    await bot.settle()
    assert slack.from_bot() == []
    assert "Mend slack.channels.CGENERAL in the dashboard" in caplog.text


async def test_a_stored_staff_channel_serves_the_files_shadow_mode(slack, serve):
    store((await serve()).app, "slack", staff_channel=slack.STAFF_ROOM)
    bot = await serve(slack, here={"channels": {slack.GENERAL: {"mode": "shadow"}}})
    await slack.ask(slack.ANN, "lamp")
    await bot.settle()
    assert [each.channel for each in slack.from_bot()] == [slack.STAFF_ROOM]


@pytest.mark.parametrize("sharer", ["staff", "queue"])
async def test_a_confidential_queue_whose_channel_the_file_reuses_shows_only_ids(
    slack, connect, serve, make_app, sharer
):
    connect(slack)
    slack.private.add(slack.STAFF_ROOM)
    queue = {"platform": "slack", "staff_channel": slack.STAFF_ROOM, "staff": [slack.BOB]}
    in_file = {
        "staff": {"slack": {"staff_channel": slack.STAFF_ROOM}},
        "queue": {"tickets": {"queues": {"it": queue}}},
    }
    app = make_app(chat={"shutdown_seconds": 0}, **in_file[sharer])
    store(app, "tickets.queues.hr", **queue, confidential=True)
    bot = await serve(slack, app=app)
    await slack.ask(slack.ANN, HARASSED)
    await bot.settle()
    await slack.direct(slack.ANN, "yes")
    await bot.settle()

    [card] = posts_in(slack, slack.STAFF_ROOM)
    assert "T-1" in card.text
    assert "harass" not in card.text
