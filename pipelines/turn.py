from dataclasses import dataclass, field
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


@dataclass
class Turn:
    """One question on its way through the pipeline, and the notes that each step leaves."""

    question: Question
    history: tuple[Utterance, ...] = ()
    on_progress: Progress | None = None
    trace: Trace = field(default_factory=Trace)
    retrieved: tuple[str, ...] = ()
    drew_on: set[str] = field(default_factory=set)
    model_calls: int = 0
    tokens: int = 0
    model_fault: str | None = None

    def __deepcopy__(self, _memo: object) -> Self:
        # Haystack copies each component's inputs, but all steps must write to the same turn.
        return self
