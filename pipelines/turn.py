from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, Self

from pipelines.messages import Progress, Question, Utterance


@dataclass
class Trace:
    """How a reply came about. It is stored with the exchange."""

    route: str = ""
    route_confidence: float = 0.0
    queries: list[str] = field(default_factory=list)
    sections: list[dict[str, Any]] = field(default_factory=list)
    grade: float | None = None
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    removed: list[dict[str, str]] = field(default_factory=list)
    timings: dict[str, int] = field(default_factory=dict)


@dataclass(kw_only=True)
class Usage:
    """What a piece of work has cost in model calls."""

    model_calls: int = 0
    tokens: int = 0
    model_fault: str | None = None


@dataclass
class Turn(Usage):
    """One question on its way through the pipeline, and the notes that each step leaves."""

    question: Question
    history: tuple[Utterance, ...] = ()
    on_progress: Progress | None = None
    trace: Trace = field(default_factory=Trace)
    retrieved: tuple[str, ...] = ()
    drew_on: set[str] = field(default_factory=set)
    ticket_id: str | None = None
    """The ticket that the message was added to."""
    small_talk_if_unanswered: str | None = None

    @property
    def may_call_model(self) -> bool:
        """A model that has just failed is not waited for a second time."""
        return self.question.use_model and not self.model_fault

    @contextmanager
    def timed(self, step: str) -> Iterator[None]:
        start = perf_counter()
        yield
        elapsed = round((perf_counter() - start) * 1000)
        self.trace.timings[step] = self.trace.timings.get(step, 0) + elapsed

    def __deepcopy__(self, _memo: object) -> Self:
        # Haystack copies each component's inputs, but all steps must write to the same turn.
        return self
