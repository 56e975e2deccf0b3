"""The server learns the names of its channels and staff."""

from functools import partial

import pytest

from bots.delivery import directory
from db.channels import channel_names, known_channels, staff_names
from db.privacy import erasure_guard
from tests.bots.harness import until
from tests.stored_settings import store


@pytest.fixture(autouse=True)
def quick_rounds(monkeypatch):
    monkeypatch.setattr(directory, "ROUND_SECONDS", 0.02)
    monkeypatch.setattr(directory, "RETRY_SECONDS", 0.02)


def read(bot, query):
    with bot.app.database.read() as session:
        return query(session)


async def test_slack_channels_are_named_and_keep_their_names_once_left(slack, serve):
    slack.private.add(slack.STAFF_ROOM)
    slack.members["CELSEWHERE"] = [slack.ANN]
    slack.fail_once.add("users.conversations")
    bot = await serve(slack, here={"catch_up_minutes": 0})
    names = await until(partial(read, bot, channel_names))
    assert names == {
        ("slack", "CGENERAL"): "general",
        ("slack", "CSUPPORT"): "support",
        ("slack", "CSTAFF"): "staff",
    }

    slack.members[slack.SUPPORT].remove(slack.BOT)
    await slack.join(slack.BOT, "CELSEWHERE")
    await until(lambda: len(read(bot, channel_names)) == 4)
    known = read(bot, known_channels).values()
    assert [each.name for each in known if not each.is_joined] == ["support"]
    assert [each.name for each in known if each.is_private] == ["staff"]


async def test_discord_channels_are_those_that_it_serves_and_can_view(discord, serve):
    discord.hidden.add(discord.SUPPORT)
    discord.private.add(discord.STAFF_ROOM)
    bot = await serve(discord, here={"servers": [discord.SERVER]})
    known = await until(partial(read, bot, known_channels))
    assert {(c.name, c.server, c.is_private, c.is_forum) for c in known.values()} == {
        ("channel-601", "Larkspur", False, False),
        ("channel-603", "Larkspur", True, False),
        ("channel-604", "Larkspur", False, True),
    }


@pytest.mark.both_databases
async def test_a_guest_who_joins_is_noted(slack, serve):
    bot = await serve(slack)

    def with_guests():
        return {each.id: each.has_outsiders for each in read(bot, known_channels).values()}

    await until(lambda: set(with_guests().values()) == {False})
    await slack.join(slack.GUEST, slack.SUPPORT)
    await until(lambda: any(with_guests().values()))
    assert with_guests() == {slack.GENERAL: False, slack.SUPPORT: True, slack.STAFF_ROOM: False}


async def test_only_current_staff_are_named_and_nobody_who_was_forgotten(chat, serve):
    bot = await serve(chat)
    first = {(chat.name, chat.STAFF): {"slack": "Sam", "discord": "@Support"}[chat.name]}
    assert await until(partial(read, bot, staff_names)) == first

    with bot.app.database.write() as session:
        erasure_guard.record(session, [chat.ANN])
    queue = {"platform": chat.name, "staff_channel": chat.SUPPORT}
    if chat.name == "discord":
        chat.strangers.add("999")
    store(bot.app, "tickets.queues.it", **queue, staff=[chat.ANN, chat.BOB, "999"])
    await until(lambda: read(bot, staff_names) == first | {(chat.name, chat.BOB): "Bob"})
    store(bot.app, "tickets.queues.it", **queue, staff=[chat.STAFF])
    await until(lambda: read(bot, staff_names) == first)


async def test_the_dashboard_assumes_the_defaults_that_the_bot_uses(chat, serve):
    bot = await serve(chat)
    [platform] = (each for each in bot.app.settings.platforms() if each.is_on)
    live = bot.app.live_settings.of_platform(chat.name, bot.server.store)
    connection = platform.connection(live, bot.server.store)
    used = connection.chat.audiences, connection.chat.has_guests
    await connection.close()
    assert used == (platform.audiences, platform.has_guests)
