"""Footnote's server, in this process or in its own, against the loopback platforms."""

import asyncio
import os
import socket
import sys
from pathlib import Path

import aiohttp
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import func, select

from db.delivery.inbox import InboxEvent
from db.delivery.outbox import OutboxMessage
from footnote.serve import Server

ROOT = Path(__file__).parents[2]
PATIENCE_SECONDS = 60


async def until(condition, seconds=PATIENCE_SECONDS):
    """Waits for a function, or a coroutine function, to return something true, and returns it."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := (await result if asyncio.iscoroutine(result) else result):
                return result
            await asyncio.sleep(0.01)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def unfinished(session):
    return sum(
        session.scalar(select(func.count()).where(table.done_at.is_(None)))
        for table in (InboxEvent, OutboxMessage)
    )


async def probe(port, path="/readyz"):
    """The status and the body, or None twice while nothing listens."""
    try:
        # A connection made just as the server closes is never served.
        async with (
            asyncio.timeout(5),
            aiohttp.request("GET", f"http://127.0.0.1:{port}{path}") as response,
        ):
            return response.status, await response.json()
    except (aiohttp.ClientError, TimeoutError):
        return None, None


async def scrape(port, **headers):
    """Each sample's value, by its name and then its labels' values."""
    url = f"http://127.0.0.1:{port}/metrics"
    async with aiohttp.request("GET", url, headers=headers, raise_for_status=True) as response:
        families = text_string_to_metric_families(await response.text())
    samples = (sample for family in families for sample in family.samples)
    return {" ".join([each.name, *each.labels.values()]): each.value for each in samples}


async def is_ready(port):
    return (await probe(port))[0] == 200


class Serving:
    """In this process."""

    def __init__(self, app, platforms):
        self.app, self.platforms, self.port = app, platforms, app.settings.web.port

    @property
    def questions(self):
        return self.app.assistant.questions

    async def start(self, *, ready=True):
        self.server = Server(self.app)
        self.task = asyncio.create_task(self.server.run())

        async def has_started():
            return self.task.result() if self.task.done() else await is_ready(self.port)

        if ready:
            await until(has_started)
        return self

    async def stop(self):
        self.server.stop.set()
        if not self.task.done():
            await self.task

    async def restart(self):
        await self.stop()
        await self.start()

    async def settle(self):
        """Returns once all that was delivered has been dealt with, so silence means silence."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            for platform in self.platforms:
                await platform.flush()

        async def is_idle():
            # Behind the events that wait to be stored, and every write under way.
            async with self.server.runtime._storing:
                return not await self.server.store.read(unfinished)

        await until(is_idle)

    def rows(self, table):
        with self.app.database.read() as session:
            return list(session.scalars(select(table)))

    def let_go(self):
        (self.app.settings.home / "go").touch()

    async def is_waiting(self):
        await until((self.app.settings.home / "waiting").exists)


class Process:
    """In a process of its own, which can be killed."""

    def __init__(self, home, environment, command=("-m", "tests.bots.scripted")):
        self.home, self.port, self._command = home, free_port(), command
        self._environment = os.environ | environment
        self._environment |= {"FOOTNOTE_HOME": str(home), "FOOTNOTE_WEB__PORT": str(self.port)}
        self._environment["PYTHONPATH"] = str(ROOT)
        self.home.mkdir(exist_ok=True)
        self._log = home / "log"
        self.child = None

    async def start(self, *, ready=True):
        with self._log.open("a") as log:
            self.child = await asyncio.create_subprocess_exec(
                sys.executable, *self._command, env=self._environment, cwd=self.home, stderr=log
            )

        async def has_started():
            assert self.child.returncode is None, self.log()
            return await is_ready(self.port)

        if ready:
            await until(has_started, 2 * PATIENCE_SECONDS)
        return self

    async def run_command(self, *arguments):
        """Runs `footnote` beside it, and returns the exit status."""
        with self._log.open("a") as log:
            child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "footnote", *arguments),
                env=self._environment,
                cwd=self.home,
                stdout=log,
                stderr=log,
            )
        return await child.wait()

    async def kill(self):
        if self.child and self.child.returncode is None:
            self.child.kill()
            await self.child.wait()

    def log(self):
        return self._log.read_text()
