"""The loop that makes the bot better, with the real assistant."""

import asyncio

from db.analytics.filters import Filters

QUESTION = "Can I have my order gift wrapped?"
ANSWER = "Yes, for $4. Tick Gift at checkout, and add a note if you like."


async def test_a_declined_question_becomes_a_gap_that_a_staff_answer_closes(
    discord, connect, serve, demo_home, make_app
):
    connect(discord)
    app = make_app(discord={"staff": [discord.STAFF]})
    bot = await serve(discord, app=app)

    async def reply_to(person, text):
        asked = await discord.ask(person, text)
        await bot.settle()
        return asked, discord.from_bot(asked)[0]

    async def gaps(*, closed=False):
        await asyncio.to_thread(app.analytics.refresh)
        return [gap.questions for gap in app.analytics.gaps(Filters(), closed=closed)]

    asked, decline = await reply_to(discord.ANN, QUESTION)
    assert "Ask a person" in decline.buttons
    assert await gaps() == [[QUESTION]]

    answer = await discord.say(discord.SAM, ANSWER, under=asked)
    await discord.react(discord.SAM, answer, discord.LEARN)
    await bot.settle()
    _, reply = await reply_to(discord.BOB, "Is gift wrapping available?")
    assert ANSWER in reply.text
    assert "Answered by Sam" in reply.text
    assert f"/{answer.thread}/{answer.id}" in reply.text
    assert (await gaps(), await gaps(closed=True)) == ([], [[QUESTION]])

    await discord.react(discord.SAM, answer, discord.LEARN, added=False)
    await bot.settle()
    assert await gaps() == [[QUESTION]]
