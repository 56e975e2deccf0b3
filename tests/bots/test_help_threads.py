"""Marking a help thread as solved, and what happens when it goes quiet."""

import asyncio
from datetime import timedelta

import pytest

from bots.settings import ChannelSettings
from db.analytics.filters import Filters
from db.help_threads import HelpThread, solved_counts
from footnote.jobs.help_threads import follow_up

SOLVE = "Mark as solved"


@pytest.fixture
async def bot(chat, serve):
    channels = {chat.SUPPORT: {"mode": "auto"}}
    return await serve(chat, here={"channels": channels}, chat={"quiet_days": 3})


async def post(chat, bot, text="Why is my lamp dim?"):
    if chat.name == "discord":
        said = await chat.open_post(chat.ANN, "Lamp", text)
    else:
        said = await chat.say(chat.ANN, text, channel=chat.SUPPORT)
    await bot.settle()
    return said


async def say(chat, bot, user, text, under):
    said = await chat.say(user, text, under=under)
    await bot.settle()
    return said


def is_marked(chat, first):
    if chat.name == "discord":
        return chat.SOLVED_TAG in chat.threads[first.id].get("applied_tags", ())
    return (chat.BOT, "ballot_box_with_check") in first.reactions


def solver(bot):
    [thread] = bot.rows(HelpThread)
    return thread.solved_by


async def let_pass(bot, days):
    def age():
        with bot.app.database.write() as session:
            for thread in session.query(HelpThread):
                thread.active_at -= timedelta(days)
                thread.reminded_at = thread.reminded_at and thread.reminded_at - timedelta(days)
        follow_up(bot.app)

    await asyncio.to_thread(age)
    await bot.settle()


@pytest.mark.parametrize("way", ["button", "thumb", "words"])
async def test_the_asker_marks_the_bots_answer_as_the_solution(chat, bot, way):
    first = await post(chat, bot)
    [answer] = chat.from_bot(first)
    await {
        "button": lambda: chat.press(chat.ANN, answer, SOLVE),
        "thumb": lambda: chat.react(chat.ANN, answer, chat.DARK_UP),
        "words": lambda: chat.say(chat.ANN, "that fixed it", under=first),
    }[way]()
    await bot.settle()

    assert (solver(bot), is_marked(chat, first)) == ("bot", True)
    notes = [each.text.partition(".")[0] for each in chat.from_bot(first)[1:]]
    assert notes == ([] if way == "thumb" else ["Marked as solved"])
    with bot.app.database.read() as session:
        assert solved_counts(session, Filters()) == {"bot": 1, "person": 0, "unsolved": 0}


@pytest.mark.parametrize("way", ["thumb", "words"])
async def test_a_person_gets_the_credit_even_where_the_bot_kept_silent(chat, bot, way):
    first = await post(chat, bot, "Why this unknown fault?")
    advice = await say(chat, bot, chat.BOB, "Swap the bulb.", first)
    assert chat.from_bot() == []
    if way == "thumb":
        await chat.react(chat.ANN, advice, chat.UP)
    else:
        await chat.say(chat.ANN, "that fixed it", under=first)
    await bot.settle()

    assert (solver(bot), is_marked(chat, first)) == ("person", True)


async def test_neither_a_bystander_nor_mere_thanks_solves_it(chat, bot):
    first = await post(chat, bot)
    [answer] = chat.from_bot(first)
    await chat.say(chat.ANN, "cheers", under=first)
    await chat.press(chat.BOB, answer, SOLVE)
    await chat.react(chat.BOB, answer, chat.UP)
    await say(chat, bot, chat.BOB, "that fixed it", first)

    assert (solver(bot), is_marked(chat, first)) == (None, False)
    assert chat.private_to(chat.BOB)[0].text.startswith("Only the person who asked")


async def test_a_new_question_from_the_asker_reopens_it(chat, bot):
    first = await post(chat, bot)
    await say(chat, bot, chat.ANN, "that fixed it", first)
    await say(chat, bot, chat.ANN, "cheers", first)
    assert is_marked(chat, first)
    await say(chat, bot, chat.ANN, "Why is it dim again?", first)

    assert (solver(bot), is_marked(chat, first)) == (None, False)
    assert SOLVE in chat.from_bot(first)[-1].buttons


async def test_an_ordinary_thread_has_no_button(chat, bot):
    await chat.ask(chat.ANN, "Why is my lamp dim?")
    await bot.settle()
    assert [each.buttons for each in chat.from_bot()] == [{}]
    assert bot.rows(HelpThread) == []


async def test_a_quiet_thread_is_asked_once_and_then_archived(chat, bot):
    first = await post(chat, bot)
    await let_pass(bot, 2)
    assert len(chat.from_bot(first)) == 1
    await let_pass(bot, 2)
    assert not bot.rows(HelpThread)[0].archived
    await let_pass(bot, 4)
    await let_pass(bot, 4)

    _, reminder = chat.from_bot(first)
    assert reminder.text.startswith("Is this solved?")
    assert SOLVE in reminder.buttons
    assert ("close this thread" in reminder.text) == (chat.name == "discord")
    assert bot.rows(HelpThread)[0].archived
    assert chat.name == "slack" or chat.threads[first.id]["thread_metadata"]["archived"]


async def test_a_reply_to_the_reminder_keeps_the_thread_open(chat, bot):
    first = await post(chat, bot)
    await let_pass(bot, 4)
    await say(chat, bot, chat.ANN, "It is still dim", first)
    await let_pass(bot, 4)

    assert sum("Is this solved?" in each.text for each in chat.from_bot(first)) == 1
    assert not bot.rows(HelpThread)[0].archived


async def test_a_thread_with_no_answer_or_with_a_ticket_is_left_alone(chat, bot):
    await post(chat, bot, "Why this unknown fault?")
    await say(chat, bot, chat.ANN, "escalate", await post(chat, bot))
    before = len(chat.from_bot())
    await let_pass(bot, 4)

    assert len(chat.from_bot()) == before
    assert [each.reminded_at for each in bot.rows(HelpThread)] == [None, None]


async def test_the_solved_tag_joins_the_tags_that_a_post_has(discord, serve):
    bot = await serve(discord)
    first = await post(discord, bot)
    discord.threads[first.id]["applied_tags"] = [discord.BUG_TAG]
    discord.archive(first.id)
    await discord.react(discord.ANN, discord.from_bot(first)[0], discord.UP)
    await bot.settle()

    assert discord.threads[first.id]["applied_tags"] == [discord.BUG_TAG, discord.SOLVED_TAG]


async def test_without_the_permission_to_tag_it_is_still_recorded(discord, serve, caplog):
    discord.may_manage_threads = False
    bot = await serve(discord)
    first = await post(discord, bot)
    await say(discord, bot, discord.ANN, "that fixed it", first)

    assert (solver(bot), is_marked(discord, first)) == ("bot", False)
    assert "Discord refused to tag a forum post (50013). Give the bot's role" in caplog.text


async def test_a_thumb_on_a_ticket_or_on_a_helpers_question_solves_nothing(chat, bot):
    first = await post(chat, bot)
    await say(chat, bot, chat.ANN, "escalate", first)
    await chat.react(chat.ANN, chat.from_bot(first)[-1], chat.UP)
    request = await say(chat, bot, chat.BOB, "Can you send the log?", first)
    await chat.react(chat.ANN, request, chat.UP)
    await bot.settle()

    assert (solver(bot), is_marked(chat, first)) == (None, False)


@pytest.mark.parametrize("way", ["removed", "voted down"])
async def test_a_thumb_can_be_taken_back(chat, bot, way):
    first = await post(chat, bot)
    [answer] = chat.from_bot(first)
    await chat.react(chat.ANN, answer, chat.UP)
    await bot.settle()
    if way == "removed":
        await chat.react(chat.ANN, answer, chat.UP, added=False)
    else:
        await chat.react(chat.ANN, answer, chat.DOWN)
    await bot.settle()

    assert (solver(bot), is_marked(chat, first)) == (None, False)


async def test_a_bystander_who_asks_does_not_come_to_own_the_thread(slack, serve):
    bot = await serve(slack, here={"channels": {slack.SUPPORT: {"mode": "auto"}}})
    first = await post(slack, bot, "My lamp is dim since Monday.")
    await slack.ask(slack.BOB, "What makes a lamp dim?", under=first)
    await bot.settle()

    assert [each.buttons for each in slack.from_bot(first)] == [{}]
    assert bot.rows(HelpThread) == []


async def test_a_channel_that_went_into_shadow_mode_gets_no_confirmation(chat, bot):
    first = await post(chat, bot)
    channels = bot.app.live_settings.current().platform(chat.name).channels
    channels[bot.rows(HelpThread)[0].first.channel] = ChannelSettings(mode="shadow")
    await say(chat, bot, chat.ANN, "that fixed it", first)

    assert (len(chat.from_bot(first)), is_marked(chat, first)) == (1, False)
