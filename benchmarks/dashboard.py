"""Times each dashboard page over many stored exchanges. Fails if one takes a second.

python -m benchmarks.dashboard [EXCHANGES]
"""

import asyncio
import random
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from importlib.resources import files
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from more_itertools import chunked
from sqlalchemy import func, insert, select

from db.analytics.filters import Filters
from db.analytics.topics import Topic
from db.conversations import Exchange
from db.engine.base import now
from db.feedback import DOWN, UP, Vote
from db.tickets import Ticket
from footnote.app import App
from footnote.demo.sample import load_company
from footnote.settings import Settings
from footnote.web.auth.guard import COOKIE
from footnote.web.auth.logins import Logins
from footnote.web.dashboard import Dashboard
from footnote.web.server import build_site, listening
from footnote.web.settings import WebSettings
from knowledge.terms import content_words

WORDINGS, PEOPLE, CHANNELS, DOCUMENTS, TICKETS, DAYS = 20_000, 5_000, 40, 2_000, 2_000, 365
OUTCOMES = {"answered": 66, "declined": 20, "acted": 6, "chatted": 7, "failed": 1}
RUNS = 3
# The provider is never called. The agent has only `public`, so every row is checked for them.
WEB = WebSettings.model_validate(
    {
        "oidc": {"issuer": "http://127.0.0.1:1", "client_id": "-", "client_secret": "-"},
        "members": {
            "admin": {
                "role": "admin",
                "claims": {"groups": ["admin"]},
                "audiences": ["*"],
                "queues": ["*"],
            },
            "agent": {"role": "agent", "claims": {"groups": ["agent"]}},
        },
    }
)
chance = random.Random(7)


def wordings() -> list[str]:
    manuals = (files("footnote.demo") / "company" / "public" / "manuals").iterdir()
    vocabulary = sorted({word for each in manuals for word in content_words(each.read_text())})
    forms = ("How do I {} the {} {}?", "Why is my {} {} not {}?", "Is there a {} for {} and {}?")
    return [chance.choice(forms).format(*chance.sample(vocabulary, 3)) for _ in range(WORDINGS)]


def exchanges(count: int, source_id: str) -> Iterator[dict[str, Any]]:
    """Rows as wide as real ones. A few questions are very common, and most are rare."""
    popularity = list(accumulate(1 / rank for rank in range(1, WORDINGS + 1)))
    start = now() - timedelta(DAYS)
    for number, question in enumerate(chance.choices(wordings(), cum_weights=popularity, k=count)):
        [outcome] = chance.choices(list(OUTCOMES), list(OUTCOMES.values()))
        channel, person = chance.randrange(CHANNELS), chance.randrange(PEOPLE)
        read = [
            {"document": f"manuals/page-{page}.md", "section": f"Manual {page} > Setting it up"}
            for page in chance.sample(range(DOCUMENTS), 8)
        ]
        cited = read[:2] if outcome == "answered" else []
        yield {
            "created_at": start + timedelta(DAYS) * number / count,
            "conversation": f"thread-{number // 2}",
            "platform": ("slack", "discord")[channel % 2],
            "channel": f"C{channel:09}",
            "audiences": (["internal", "public"], ["public"])[channel % 2],
            "user": f"U{person:09}",
            "user_name": f"Person {person}",
            "question": question,
            "reply": "A sentence of the reply, which cites its source. [1] " * 8,
            "outcome": outcome,
            "sources": [each | {"url": None, "quote": "What it says. " * 15} for each in cited],
            "retrieved": [each["document"] for each in read],
            "provenance": {
                "sources": [source_id],
                "documents": [each["document"] for each in read],
            },
            "ms": round(chance.lognormvariate(7, 0.6)),
            "model_calls": 1,
            "tokens": chance.randrange(500, 3000),
            "trace": {"queries": [question], "sections": [each | {"score": 1} for each in read]},
        }


def fill(app: App, count: int) -> None:
    load_company(app)
    public = next(each for each in app.library.catalog.sources() if each.audience == "public")
    with app.database.write() as session:
        for rows in chunked(exchanges(count, public.id), 5_000):
            session.add_all(Exchange(**row) for row in rows)
            session.flush()
        votes = [
            {"exchange_id": each, "user": "U1", "value": chance.choice([UP, UP, UP, DOWN])}
            for each in chance.sample(range(1, count + 1), count // 5)
        ]
        session.execute(insert(Vote), votes)
        for each in session.scalars(select(Exchange).limit(TICKETS)).all():
            origin = (
                "platform",
                "channel",
                "thread",
                "conversation",
                "audiences",
                "user",
                "user_name",
            )
            ticket = Ticket(**{name: getattr(each, name) for name in origin}, private_place=False)
            ticket.problem = each.question
            ticket.created_at = ticket.waiting_since = each.created_at
            session.add(ticket)


async def time_pages(app: App, member: str) -> float:
    """Prints each page's times, and returns the slowest."""
    top = app.analytics.gaps(Filters(), slice(1))[0].id
    lists = ("/", "/questions", "/gaps", "/conversations", "/documents", "/tickets")
    queries = ("period=30", "period=all", "period=all&platform=slack", "period=all&user=Person+7")
    paths = [f"{path}?{query}" for path in lists for query in queries]
    paths += [f"/conversations?period=all&{each}" for each in (f"topic={top}", "page=2000")]
    paths += ["/conversations?period=all&share=unknown", f"/gaps/{top}", "/answers", "/chat"]
    if member == "admin":
        paths += ["/exchanges/500", "/tickets/T-1", "/people"]
    claims = {"sub": member, "groups": [member]}
    cookies = {COOKIE: Logins(app).with_claims(claims, timedelta(hours=1), "127.0.0.1")}

    async def readiness() -> dict[str, bool]:
        return {}

    site = build_site(readiness, ())
    Dashboard(app).mount(site)
    async with (
        listening(site, WebSettings(port=0)) as address,
        httpx.AsyncClient(base_url=address, cookies=cookies, trust_env=False, timeout=60) as client,
    ):
        slowest = 0.0
        for path in paths:
            responses = [(await client.get(path)).raise_for_status() for _ in range(RUNS)]
            times = [response.elapsed.total_seconds() for response in responses]
            median = statistics.median(times)
            print(f"{member} {path:<45} median {median:.2f} s, slowest {max(times):.2f} s")
            slowest = max(slowest, *times)
    return slowest


def main(count: int = 100_000) -> None:
    with (
        TemporaryDirectory() as home,
        closing(App(Settings.model_construct(home=Path(home), web=WEB))) as app,
    ):
        fill(app, count)
        start = time.perf_counter()
        app.analytics.refresh(searches=0)
        with app.database.read() as session:
            topics = session.scalar(select(func.count(Topic.id)))
        print(f"{count:,} exchanges in {topics:,} topics: {time.perf_counter() - start:.0f} s")
        if max(asyncio.run(time_pages(app, member)) for member in WEB.members) >= 1:
            sys.exit("A page took a second or more.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
