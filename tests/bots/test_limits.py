"""Limits, on both platforms."""

import pytest

from db.conversations import Exchange
from tests.bots.harness import until


def notices(chat):
    return [each.text for each in chat.from_bot() if not each.text.startswith("You asked")]


@pytest.mark.parametrize(
    ("limit", "notice", "others_may_ask"),
    [
        ("questions_per_person", "your limit", True),
        ("questions_per_channel", "This channel", False),
    ],
)
async def test_a_rate_limit_gives_one_notice_and_outlasts_a_restart(
    chat, serve, limit, notice, others_may_ask
):
    bot = await serve(chat, limits={limit: 2})
    for text in ("one", "two", "three"):
        await chat.ask(chat.ANN, text)
        await bot.settle()
    await bot.restart()
    await chat.ask(chat.ANN, "four")
    await chat.ask(chat.BOB, "five")
    await bot.settle()

    assert [each.text for each in bot.questions] == ["one", "two"] + ["five"] * others_may_ask
    [given] = notices(chat)
    assert notice in given
    assert sum(row.outcome == "limited" for row in bot.rows(Exchange)) == 3 - others_may_ask


async def test_an_overlong_message_gives_one_notice(chat, serve):
    bot = await serve(chat, limits={"message_characters": 20})
    for text in ("a" * 21, "b" * 21, "c" * 20):
        await chat.ask(chat.ANN, text)
    await bot.settle()

    assert [each.text for each in bot.questions] == ["c" * 20]
    assert notices(chat) == ["That is too long for me. Please keep to 20 characters."]
    limited = [row for row in bot.rows(Exchange) if row.outcome == "limited"]
    assert [row.question for row in limited] == ["", ""]
    assert not any(row.remembered for row in limited)


async def test_a_full_queue_turns_questions_away_without_making_them_wait(chat, serve):
    bot = await serve(chat, chat={"workers": 1}, limits={"queue_depth": 2})
    for text in ("slowly", "waits", "turned away", "turned away too"):
        await chat.ask(chat.ANN, text)
    await until(chat.from_bot)
    bot.let_go()
    await bot.settle()

    assert [each.text for each in bot.questions] == ["slowly", "waits"]
    [notice] = notices(chat)
    assert "too many questions waiting" in notice


async def test_past_the_model_budget_the_bot_quotes_and_says_so_once(chat, serve):
    bot = await serve(chat, limits={"daily_model_calls": 1})
    for text in ("one", "two", "three"):
        await chat.ask(chat.ANN, text)
        await bot.settle()

    assert [each.use_model for each in bot.questions] == [True, False, False]
    assert ["allowance" in each.text for each in chat.from_bot()] == [False, True, False]
