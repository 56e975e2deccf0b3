"""The callback through which long-running work reports its progress."""

from collections.abc import Callable

OnProgress = Callable[[str, int, int], None]
"""Receives a stage's name, how much of it is done, and its total. It may raise to stop the work."""


class StoppedError(Exception):
    """Raised by an `OnProgress` when the process shuts down. The work resumes at the next start."""


def ignore_progress(_stage: str, _done: int, _total: int) -> None:
    """For work whose progress nobody follows."""
