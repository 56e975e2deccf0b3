"""Queues questions that arrive over HTTP, under the same rate limits and model budget as chat."""

import asyncio
import logging
import math
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

from bots.limits import Limits
from db.common.text import counted
from footnote.app import App
from pipelines.messages import Place, Progress, Question, Reply

log = logging.getLogger(__name__)

MOST_WAITING = 200

T = TypeVar("T")


class TooManyQuestionsError(Exception):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class QuestionQueue:
    """Admits HTTP questions, and answers them on a thread pool."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._limits = Limits(app.settings.limits, app.phrases.phrase)
        # Threads of their own, so that a slow model holds up no page and no refusal.
        self._workers = ThreadPoolExecutor(app.settings.chat.workers, thread_name_prefix="ask")
        self._admitting = ThreadPoolExecutor(1, thread_name_prefix="admit")
        self._waiting: set[asyncio.Future[Any]] = set()
        self._had_budget = True

    async def submit(
        self, question: Question, person: str | None, on_progress: Progress | None = None
    ) -> asyncio.Future[Reply]:
        """Admits a question and returns its future reply. All without `person` share one limit."""
        await self._admit(question.place, person)
        return self._start(self._workers, lambda: self._answer(question, on_progress))

    async def run(self, place: Place, work: Callable[[], T]) -> T:
        """Admits other work, such as a search, as a question with no person, and awaits it."""
        await self._admit(place, None)
        return await self._start(self._workers, work)

    def close(self) -> None:
        for threads in (self._admitting, self._workers):
            threads.shutdown(wait=False, cancel_futures=True)

    async def _admit(self, place: Place, person: str | None) -> None:
        if len(self._waiting) >= MOST_WAITING:
            raise TooManyQuestionsError("Too many questions are waiting. Try again shortly.", 5)
        await self._start(self._admitting, lambda: self._count(place, person))

    def _start(self, threads: Executor, work: Callable[[], T]) -> asyncio.Future[T]:
        result = asyncio.get_running_loop().run_in_executor(threads, work)
        self._waiting.add(result)
        result.add_done_callback(self._waiting.discard)
        return result

    def _count(self, place: Place, person: str | None) -> None:
        channel = f"{place.platform}:{place.channel}"
        with self._app.database.write() as session:
            limited = self._limits.admit_request(session, f"{channel}:{person or ''}", channel)
        if limited:
            seconds = math.ceil(limited.wait.total_seconds())
            minutes = counted(math.ceil(seconds / 60), "minute")
            message = f"Too many questions ({limited.setting}). Try again in {minutes}."
            raise TooManyQuestionsError(message, seconds)

    def _answer(self, question: Question, on_progress: Progress | None) -> Reply:
        # Not at admission: the questions ahead of this one may have spent it since.
        with self._app.database.read() as session:
            has_budget = self._limits.has_budget(session)
        if self._had_budget and not has_budget:
            log.warning("limits.daily_model_calls is used up, so the API and Try it now quote.")
        self._had_budget = has_budget
        return self._app.assistant.answer(replace(question, use_model=has_budget), on_progress)
