"""The threads on which pages read the database, apart from those that answer questions."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_THREADS = 4


class PageThreads(ThreadPoolExecutor):
    def __init__(self) -> None:
        super().__init__(_THREADS, thread_name_prefix="page")

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self, work)
