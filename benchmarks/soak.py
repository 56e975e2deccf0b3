"""Puts `footnote serve` through duplicates, 429s, disconnects and kills, and counts the replies.

    python -m benchmarks.soak --questions 1000 --kills 10 --seed 1

The SDKs, the process and the database are real. The platforms are the tests' loopback servers, and
the assistant is scripted, so that each reply can be told from every other.
"""

import argparse
import asyncio
import json
import random
import re
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import select

from db.conversations import Exchange
from db.database import Database
from db.feedback import Vote
from db.tickets import all_tickets
from tests.bots.harness import Process, unfinished, until
from tests.fakes.discord import FakeDiscord
from tests.fakes.slack import FakeSlack

PEOPLE, CHANNELS, CORRESPONDENTS = 40, 8, 3
QUESTIONS_A_SECOND, QUESTIONS_WHILE_DOWN = 8, 25
# The platforms' rate limits are enforced, at this many times their real allowance.
SPEED = 20
SETTINGS = {
    "FOOTNOTE_CHAT__STREAM_SECONDS": "0.1",
    "FOOTNOTE_LIMITS__QUESTIONS_PER_PERSON": "0",
    "FOOTNOTE_LIMITS__QUESTIONS_PER_CHANNEL": "0",
}


class Crowd:
    """The people on one platform, and what they should end up with."""

    def __init__(self, chat, dice):
        self.chat, self.dice = chat, dice
        chat.buckets.speed, chat.random = SPEED, random.Random(dice.random())
        user, channel = ("U", "C") if chat.name == "slack" else ("20", "62")
        self.people = [f"{user}{number}" for number in range(PEOPLE)]
        self.channels = [f"{channel}{number}" for number in range(CHANNELS)]
        # Onlookers who never ask, so that no thumbs-down adds an offer to a thread.
        self.voters = {f"{user}90": chat.UP, f"{user}91": chat.DARK_UP, f"{user}92": chat.DOWN}
        chat.populate(self.people, self.channels)
        self.asked = {}
        self.tickets = self.duplicates = self.reactions = 0

    async def greet(self):
        """A Discord bot cannot find a stranger's direct message after downtime, so none is one."""
        for person in self.people[:CORRESPONDENTS]:
            await self.chat.direct(person, "hello")
            await until(lambda person=person: self.chat.private_to(person))

    async def ask(self, number):
        chat, dice = self.chat, self.dice
        way, person, pick = dice.random(), dice.choice(self.people), dice.random()
        text = f"q{number} {dice.choice(['', '', 'briefly', 'stream briefly'])}"
        threads = [
            said
            for tag in self.answers()
            if (said := self.asked[tag]).channel in self.channels and not said.thread
        ]
        if way < 0.1:
            said = await chat.direct(self.people[int(pick * CORRESPONDENTS)], text)
        elif way < 0.3 and threads:
            first = threads[int(pick * len(threads))]
            said = await chat.say(first.author, text, under=first)
        else:
            text += " escalate" * (way > 0.95)
            self.tickets += way > 0.95
            said = await chat.ask(person, text, channel=self.channels[int(pick * CHANNELS)])
        self.asked[f"q{number}"] = said
        for retry in range(dice.choice([0, 0, 0, 1, 3])):
            self.duplicates += 1
            await chat.deliver(said, retry + 1)

    async def react(self):
        """Somebody adds their reaction to a recent answer, or takes it away again."""
        pick, (person, emoji) = self.dice.random(), self.dice.choice(list(self.voters.items()))
        if recent := list(self.answers().values())[-20:]:
            answer = recent[int(pick * len(recent))]
            added = (person, emoji) not in answer.reactions
            await self.chat.react(person, answer, emoji, added=added)
            self.reactions += 1

    def answers(self):
        found = ((re.match(r"You asked: (q\d+)", said.text), said) for said in self.chat.from_bot())
        return {tag[1]: said for tag, said in found if tag}

    def replies(self):
        """How many messages stand for each question. A ticket's reply is alone in its thread."""
        counts = Counter(re.findall(r"q\d+", " ".join(said.text for said in self.chat.from_bot())))
        for tag, said in self.asked.items():
            if "escalate" in said.text:
                counts[tag] = sum("ticket" in each.text for each in self.chat.from_bot(said))
        return [counts[tag] for tag in self.asked]

    def strays(self):
        """Messages that answer nothing, such as a draft left behind."""
        return len(self.chat.from_bot()) - sum(self.replies()) - CORRESPONDENTS

    def votes(self):
        return {
            (tag, person, -1 if emoji == self.chat.DOWN else 1)
            for tag, said in self.answers().items()
            for person, emoji in said.reactions
            if person != self.chat.BOT
        }


async def crash(process, chats, dice):
    """Half of the kills wait for the worst moment: a send that arrived, unknown to the bot."""
    chat, aimed = dice.choice(chats), dice.random() < 0.5
    if aimed:
        hung = chat.hung
        chat.hang_after.add(chat.SEND)
        with suppress(TimeoutError):
            await until(lambda: chat.hung > hung, 5)
        chat.hang_after.clear()
    await process.kill()
    await process.start()


async def drive(crowds, process, dice, questions, kills):
    """Returns the number of dropped sockets. People carry on while the bot is down."""
    chats, drops = [crowd.chat for crowd in crowds], 0
    kill_at = {questions * (each + 1) // (kills + 1) for each in range(kills)}
    crashing = asyncio.create_task(asyncio.sleep(0))
    for number in range(questions):
        if number in kill_at:
            crashing = asyncio.create_task(crash(process, chats, random.Random(dice.random())))
        if number - QUESTIONS_WHILE_DOWN in kill_at:
            await crashing
        crowd = dice.choice(crowds)
        await crowd.ask(number)
        await crowd.react()
        if dice.random() < 0.04 and crowd.chat.socket is not None:
            crowd.chat.drop_socket()
            drops += 1
        await asyncio.sleep(1 / QUESTIONS_A_SECOND)
    await crashing
    return drops


def outcome(crowds, database):
    with database.read() as session:
        stored = session.execute(select(Exchange.question, Vote.user, Vote.value).join(Vote))
        counted = {(question.split()[0], person, value) for question, person, value in stored}
        tickets, waiting = len(all_tickets(session)), unfinished(session)
    replies = [count for crowd in crowds for count in crowd.replies()]
    votes = set().union(*(crowd.votes() for crowd in crowds))
    faults = {
        "unanswered": replies.count(0),
        "answered_twice": sum(count > 1 for count in replies),
        "stray_messages": sum(crowd.strays() for crowd in crowds),
        "votes_missing": len(votes - counted),
        "votes_too_many": len(counted - votes),
        "tickets_miscounted": abs(tickets - sum(crowd.tickets for crowd in crowds)),
        "left_in_queues": waiting,
    }
    return {"questions": len(replies), "votes": len(votes), "tickets": tickets, "faults": faults}


async def soak(home, *, questions, kills, seed, patience=300):
    dice, start = random.Random(seed), time.monotonic()
    async with FakeSlack().running() as slack, FakeDiscord().running() as discord:
        crowds = [Crowd(chat, random.Random(dice.random())) for chat in (slack, discord)]
        process = Process(home, slack.environment() | discord.environment() | SETTINGS)
        try:
            await process.start()
            for crowd in crowds:
                await crowd.greet()
                crowd.chat.throttle_chance = 0.03
            drops = await drive(crowds, process, dice, questions, kills)
            await asyncio.wait_for(asyncio.gather(slack.flush(), discord.flush()), patience)
            with closing(Database(f"sqlite:///{home / 'footnote.db'}")) as database:
                deadline = time.monotonic() + patience
                while any((result := outcome(crowds, database))["faults"].values()):
                    if time.monotonic() > deadline:
                        break
                    await asyncio.sleep(0.5)
        finally:
            await process.kill()
    return result | {
        "kills": kills,
        "kills_after_an_unconfirmed_send": slack.hung + discord.hung,
        "dropped_sockets": drops,
        "duplicate_deliveries": sum(crowd.duplicates for crowd in crowds),
        "reaction_events": sum(crowd.reactions for crowd in crowds),
        "responses_429": slack.rate_limited + discord.rate_limited,
        "seconds": round(time.monotonic() - start),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("questions", 1000), ("kills", 10), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as home:
        result = asyncio.run(soak(Path(home), **vars(parser.parse_args())))
    print(json.dumps(result, indent=2))
    raise SystemExit(any(result["faults"].values()))


if __name__ == "__main__":
    main()
