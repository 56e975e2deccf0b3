"""Runs every platform in one process: the connections, and the inbox and outbox workers."""

import asyncio
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from sqlalchemy.exc import InternalError, OperationalError
from sqlalchemy.orm import Session

from bots.bot import Bot, Services
from bots.chat import Chat, Connection, UnavailableError
from bots.delivery.directory import Directory
from bots.delivery.masking import masked_event
from bots.delivery.worker import LEASE, RENEW_SECONDS, Worker
from bots.events import EVENTS, ButtonPress, Command, CommandName, Event, Message, Reaction
from bots.outbox_sender import OutboxSender
from bots.platforms import id_spellings
from db.common.errors import FootnoteError
from db.delivery import inbox, outbox
from db.delivery.inbox import InboxEvent
from db.delivery.outbox import OutboxMessage
from db.privacy import erasure, erasure_guard
from db.privacy.erasure_guard import ErasedError
from pipelines.attachments.secrets import token_scanner
from pipelines.tickets.notices import STAFF_CHANNEL

QUICK_WORKERS = 8
LONGEST_PAUSE_SECONDS = 60

log = logging.getLogger(__name__)


async def log_in(connections: Sequence[Connection]) -> list[Connection]:
    """Returns the connections that logged in. One is enough: ChatRuntime retries the others."""
    logged_in, faults = [], []
    for connection in connections:
        try:
            await connection.login()
            logged_in.append(connection)
        except (FootnoteError, UnavailableError) as error:
            faults.append(str(error))
    if faults and not logged_in:
        raise FootnoteError(" ".join(faults))
    return logged_in


class ChatRuntime:
    """Keeps the platforms connected, stores their events, and runs the queue workers."""

    def __init__(
        self, connections: Sequence[Connection], logged_in: Sequence[Connection], services: Services
    ) -> None:
        self._connections = connections
        self._services = services
        self._threads = ThreadPoolExecutor(services.settings.workers, thread_name_prefix="answer")
        self._bots: dict[str, Bot] = {}
        self._directories = {
            each.chat.name: Directory(
                each.chat, services.store, partial(services.staff_on, each.chat.name)
            )
            for each in connections
        }
        for connection in logged_in:
            self._add_bot(connection)
        self._storing = asyncio.Lock()
        self._given_up: dict[str, FootnoteError] = {}
        self._workers: list[Worker[InboxEvent] | Worker[OutboxMessage]] = [
            self._inbox_worker(slow=True, capacity=services.settings.workers),
            self._inbox_worker(slow=False, capacity=QUICK_WORKERS),
            Worker(
                services.store,
                OutboxMessage,
                claim=self._claim_outgoing,
                handle=OutboxSender(self._bots, services).deliver,
                capacity=QUICK_WORKERS,
                on_done=self._wake,
            ),
        ]

    async def run(self, stop: asyncio.Event) -> None:
        """Returns after `stop` is set. Raises once every platform has failed for good."""
        if self._connections:
            # Loading it can take longer than a platform waits for an acknowledgement.
            await asyncio.to_thread(token_scanner)
        working = asyncio.gather(*(worker.run() for worker in self._workers))
        listening = asyncio.gather(*map(self._stay_connected, self._connections))
        stopping = asyncio.ensure_future(stop.wait())
        ends: list[asyncio.Future[Any]] = [working, stopping]
        if self._connections:
            ends.append(listening)
        try:
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        finally:
            # Events are still stored meanwhile, for the next process to answer.
            for worker in self._workers:
                worker.stop(self._services.settings.shutdown_seconds)
            await asyncio.wait([working])
            self._threads.shutdown(wait=False, cancel_futures=True)
            stopping.cancel()
            listening.cancel()
            await asyncio.gather(listening, return_exceptions=True)
        working.result()
        if not stop.is_set():
            raise FootnoteError(" ".join(map(str, self._given_up.values())))

    def _add_bot(self, connection: Connection) -> None:
        self._bots[connection.chat.name] = Bot(connection.chat, self._services, self._threads)

    async def _stay_connected(self, connection: Connection) -> None:
        name, pause = connection.chat.name, 1
        while True:
            try:
                if name not in self._bots:
                    await connection.login()
                    self._add_bot(connection)
                await self._listen(connection)
            except FootnoteError as error:
                self._given_up[name] = error
                if len(self._given_up) < len(self._connections):
                    log.error("%s Carrying on without %s.", error, name.title())
                return
            except Exception as error:
                cause = error if isinstance(error, UnavailableError) else type(error).__name__
                log.warning("No connection to %s, trying again in %d s: %s", name, pause, cause)
                await asyncio.sleep(pause)
                pause = min(pause * 2, LONGEST_PAUSE_SECONDS)

    async def _listen(self, connection: Connection) -> None:
        learning = asyncio.create_task(self._directories[connection.chat.name].run())
        try:
            await connection.listen(partial(self._receive, connection.chat))
        finally:
            learning.cancel()

    async def _receive(self, chat: Chat, event: Event) -> None:
        self._directories[chat.name].notice(event)
        await self._store_with_retries(chat, event)
        self._wake()

    async def _store_with_retries(self, chat: Chat, event: Event) -> None:
        """Stores events in order, waiting out a database outage: Discord never resends one."""
        async with self._storing:
            while True:
                try:
                    return await self._services.store.write(self._store, chat, event)
                except (OperationalError, InternalError):  # The second is a read-only PostgreSQL.
                    await asyncio.sleep(RENEW_SECONDS)

    def _store(self, session: Session, chat: Chat, event: Event) -> None:
        channel = chat.live_settings.refresh_in(session).channel(event.address.channel)
        if channel.mode == "off" and isinstance(event, Message):
            return
        # A question that finds the queue full joins the quick events, to be turned away at once.
        depth = self._services.limits.queue_depth
        inbox.add(
            session,
            key=event.key,
            platform=event.address.platform,
            channel=event.address.channel,
            lane=event.lane,
            payload=EVENTS.dump_python(masked_event(event), mode="json"),
            slow=_may_ask(event) and not 0 < depth <= inbox.queue_depth(session),
        )

    async def _handle(self, stored: InboxEvent) -> None:
        event = EVENTS.validate_python(stored.payload)
        try:
            with erasure_guard.guarding():
                if isinstance(event, Message | Command | ButtonPress | Reaction):
                    erasure_guard.involve(event.author.id, since=stored.created_at)
                await self._bots[stored.platform].handle(event, queue_full=not stored.slow)
        except ErasedError as error:
            if user := error.missed_user:
                await self._services.store.write(erasure.forget, user, id_spellings())
            raise

    def _inbox_worker(self, *, slow: bool, capacity: int) -> Worker[InboxEvent]:
        def claim(session: Session, free_slots: int) -> list[InboxEvent]:
            return inbox.claim(session, list(self._bots), slow=slow, limit=free_slots, lease=LEASE)

        return Worker(
            self._services.store,
            InboxEvent,
            claim=claim,
            handle=self._handle,
            capacity=capacity,
            on_done=self._wake,
        )

    def _claim_outgoing(self, session: Session, free_slots: int) -> list[OutboxMessage]:
        destinations = list(self._bots)
        chats = (each.chat for each in self._connections)
        staffed = {
            each.name for each in chats if each.live_settings.refresh_in(session).staff_channel
        }
        # Notifications for staff wait while their platform is not logged in.
        if not staffed or staffed.intersection(destinations):
            destinations.append(STAFF_CHANNEL)
        return outbox.claim(session, destinations, limit=free_slots, lease=LEASE)

    def _wake(self) -> None:
        for worker in self._workers:
            worker.wake()


def _may_ask(event: Event) -> bool:
    return isinstance(event, Message) or (
        isinstance(event, Command) and event.name is CommandName.ASK
    )
