"""Prometheus metrics. Counters are this process's own; gauges are read from the database."""

import asyncio
from collections.abc import Callable, Iterator

from aiohttp import web
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from db.conversations import Exchange
from db.delivery.inbox import InboxEvent
from db.delivery.outbox import OutboxMessage
from db.engine.database import Database
from db.library.documents import count_documents, count_failing_sources
from db.tickets import count_waiting_tickets
from footnote.monitoring.health import StorageHealth
from footnote.monitoring.settings import MonitoringSettings
from footnote.web.auth.secrets import same_secret

SECONDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60)


class Metrics:
    """Counts exchanges, and serves /metrics."""

    def __init__(
        self,
        database: Database,
        settings: MonitoringSettings,
        leads: Callable[[], bool],
        health: StorageHealth,
    ) -> None:
        self._token = settings.metrics_token
        self._registry = registry = CollectorRegistry()
        registry.register(_DatabaseGauges(database))
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"footnote_{name}", meaning, labels, registry=registry)

        self._questions = counter("questions", "Questions handled.", "platform", "outcome")
        self._model_calls = counter("model_calls", "Calls to the language model.")
        self._tokens = counter("model_tokens", "Tokens that those calls used.")
        self._model_faults = counter("model_faults", "Questions on which the model failed.")
        self._seconds = Histogram(
            "footnote_answer_seconds",
            "Time to produce a reply, excluding queueing and sending.",
            ["outcome"],
            buckets=SECONDS,
            registry=registry,
        )
        states = {
            "runs_jobs": ("Whether this process runs the scheduled jobs.", leads),
            "database_writable": (
                "Whether the database is writable.",
                lambda: health.works("database"),
            ),
            "index_ready": ("Whether the index is complete.", lambda: health.works("index")),
        }
        for name, (meaning, holds) in states.items():
            Gauge(f"footnote_{name}", meaning, registry=registry).set_function(holds)

    def count(self, exchange: Exchange) -> None:
        self._questions.labels(exchange.platform, exchange.outcome).inc()
        self._seconds.labels(exchange.outcome).observe(exchange.ms / 1000)
        self._model_calls.inc(exchange.model_calls)
        self._tokens.inc(exchange.tokens)
        self._model_faults.inc(bool(exchange.model_fault))

    async def on_request(self, request: web.Request) -> web.Response:
        given = request.headers.get("Authorization", "")
        if self._token and not same_secret(given, f"Bearer {self._token.get_secret_value()}"):
            raise web.HTTPUnauthorized(headers={"WWW-Authenticate": "Bearer"})
        body = await asyncio.to_thread(generate_latest, self._registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})


class _DatabaseGauges(Collector):
    """Reads the gauges from the database at each scrape."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[Metric]:
        try:
            with self._database.read() as session:
                gauges = list(_gauges(session))
        except SQLAlchemyError:
            gauges = []
        gauges.append(("database_up", "Whether the database answered.", bool(gauges)))
        for name, meaning, value in gauges:
            yield GaugeMetricFamily(f"footnote_{name}", meaning, value)


def _gauges(session: Session) -> Iterator[tuple[str, str, float]]:
    for queue in (InboxEvent, OutboxMessage):
        name, (count, age) = queue.__tablename__, queue.backlog(session)
        yield f"{name}_waiting", f"Unfinished items in the {name}.", count
        yield f"{name}_oldest_seconds", "Age of the oldest unfinished item.", age.total_seconds()
    yield "documents", "Documents in all sources.", count_documents(session)
    yield "sources_failing", "Sources that fail to sync.", count_failing_sources(session)
    yield "tickets_waiting", "Tickets that wait for staff.", count_waiting_tickets(session)
