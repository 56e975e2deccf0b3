"""A form in the dashboard changes the next reply of a running bot, with the real assistant."""

import asyncio
from functools import partial

import pytest

from bots.delivery import directory
from db.channels import KnownChannel
from db.tickets import Ticket
from tests.bots.harness import until
from tests.bots.test_access_changes import FACT, INTERNAL_QUESTION, PUBLIC_QUESTION, SECRET
from tests.bots.test_confidential import posts_in
from tests.footnote.web.conftest import Visitor, visit  # noqa: F401
from tests.footnote.web.settings_forms import form_at


@pytest.fixture(params=["the bot's own dashboard", "a second App's"])
def start(request, chat, connect, serve, demo_home, make_app, visit, monkeypatch):  # noqa: F811
    """Returns the bot, and a function that saves the form at a path."""
    monkeypatch.setattr(directory, "ROUND_SECONDS", 0.05)

    async def started():
        connect(chat)
        bot = await serve(chat, app=make_app(chat={"shutdown_seconds": 0}))
        await until(partial(bot.rows, KnownChannel))
        if request.param == "a second App's":
            admin = visit(make_app())
        else:
            admin = Visitor(base_url=f"http://127.0.0.1:{bot.port}", trust_env=False, timeout=60)
            request.addfinalizer(admin.close)
        await asyncio.to_thread(admin.log_in)

        async def save(path, suffix="", **changes):
            await asyncio.to_thread(lambda: form_at(admin, path).save(suffix, **changes))
            await bot.settle()

        return bot, save

    return started


async def test_a_channels_audiences_sources_and_mode(chat, start):
    bot, save = await start()
    page = f"/channels/{chat.name}/{chat.GENERAL}"
    sources = {each.audience: each.id for each in bot.app.library.catalog.sources()}

    async def reply_to(text, say=chat.ask):
        question = await say(chat.ANN, text)
        await bot.settle()
        return "".join(each.text for each in chat.from_bot(question))

    await save(page, audiences=["public", "internal"])
    assert SECRET in await reply_to(INTERNAL_QUESTION)
    await save(page, sources=[sources["internal"]])
    assert FACT not in await reply_to(PUBLIC_QUESTION)
    await save(page, audiences=["public"], sources=[])
    assert SECRET not in await reply_to(INTERNAL_QUESTION)
    assert await reply_to(PUBLIC_QUESTION, chat.say) == ""
    await save(page, mode="auto")
    assert FACT in await reply_to(PUBLIC_QUESTION, chat.say)
    await save(page, mode="off")
    assert await reply_to(PUBLIC_QUESTION) == ""


async def test_a_channels_tone(chat, model, start):
    model.otherwise = "NO_ANSWER"
    bot, save = await start()
    await save(f"/channels/{chat.name}/{chat.GENERAL}", tone="like a ship's captain")
    await chat.ask(chat.ANN, PUBLIC_QUESTION)
    await bot.settle()
    assert "Your tone is like a ship's captain" in model.requests[0].text


async def test_staff_and_queues(chat, start):
    bot, save = await start()
    staff, queue = f"/staff/platforms/{chat.name}", "/staff/queues/it"
    staff_room, support = (f"{chat.name}:{each}" for each in (chat.STAFF_ROOM, chat.SUPPORT))

    async def open_ticket():
        await chat.react(chat.ANN, await chat.say(chat.ANN, "My lamp flickers"), chat.TICKET)
        await bot.settle()

    async def status_after(user, card, button):
        await chat.press(user, card, button)
        await bot.settle()
        return bot.rows(Ticket)[-1].status

    def cards_in(channel):
        return [each for each in posts_in(chat, channel) if each.buttons]

    # A ticket from before there was a staff channel is brought there, with no mention.
    await open_ticket()
    await save(staff, new_staff=chat.SAM, staff_channel=staff_room, staff_group=chat.STAFF_GROUP)
    assert (len(cards_in(chat.STAFF_ROOM)), chat.pings) == (1, [])
    await open_ticket()
    assert chat.pings == [chat.STAFF_GROUP]
    assert await status_after(chat.SAM, cards_in(chat.STAFF_ROOM)[-1], "Claim") == "claimed"

    routed = {"staff_channel": support, "channels": [chat.GENERAL]}
    await save("/staff/new-queue", name="it", new_staff=chat.BOB, **routed)
    await open_ticket()
    [card] = cards_in(chat.SUPPORT)
    assert await status_after(chat.SAM, card, "Claim") == "open"
    assert await status_after(chat.BOB, card, "Claim") == "claimed"

    await save(queue, "/remove", move_to="default")
    moved = cards_in(chat.STAFF_ROOM)[-1]
    assert "T-3" in moved.text
    assert await status_after(chat.BOB, card, "Resolve") == "claimed"
    assert await status_after(chat.SAM, moved, "Resolve") == "resolved"
