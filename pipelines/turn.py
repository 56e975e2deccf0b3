"""The state of one message in the pipeline. Each step returns a copy with its own results."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from time import perf_counter
from typing import Any, Self

from knowledge.provenance import Provenance
from knowledge.search import Passage
from pipelines.classifier.predictions import Classification, Prediction
from pipelines.messages import Progress, Question, Reply, Utterance

NO_TEXT = "(attachment)"
"""Stands for the text of a message that has only files."""


@dataclass(kw_only=True)
class Usage:
    """What a piece of work has cost in model calls."""

    model_calls: int = 0
    tokens: int = 0
    model_fault: str | None = None

    def __add__(self, later: Self) -> "Usage":
        return Usage(
            model_calls=self.model_calls + later.model_calls,
            tokens=self.tokens + later.tokens,
            model_fault=later.model_fault or self.model_fault,
        )


@dataclass(frozen=True)
class FileExcerpt:
    """The part of an attached file that matters, with its secrets masked."""

    name: str
    text: str
    key_lines: str
    """The few lines of it to search for."""


@dataclass(frozen=True)
class Trace:
    """A record of how a reply was produced, which is stored with the exchange."""

    route: str = ""
    route_confidence: float = 0.0
    attached: tuple[FileExcerpt, ...] = ()
    """What was read of the message's files. A follow-up recalls it from here."""
    queries: tuple[str, ...] = ()
    sections: tuple[dict[str, Any], ...] = ()
    grade: float | None = None
    declined_as: str = ""
    """The name of a decline's phrase, or `off_topic`."""
    tool_calls: tuple[dict[str, Any], ...] = ()
    removed: tuple[dict[str, str], ...] = ()
    timings: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Turn:
    """A question, its history, and all that the pipeline's steps have found out so far."""

    question: Question
    history: tuple[Utterance, ...] = ()
    on_progress: Progress | None = None
    was_asked_back: bool = False
    """The last reply was a model's clarifying question, which this message answers."""
    ticket_id: str | None = None
    """The ticket that the message was added to."""
    classification: Classification = field(default_factory=lambda: Classification(Prediction("")))
    """The classifier's result for the message."""
    small_talk_if_unanswered: str | None = None
    asks_for_code: bool = False
    tools: Mapping[str, str] = field(default_factory=dict)
    """What the answering model may hand the message over to: each name, and what it does."""
    handover: str | None = None
    """The one of them that it chose."""
    retrieved: tuple[str, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)
    """The sources and audiences that the reply draws on."""
    usage: Usage = field(default_factory=Usage)
    trace: Trace = field(default_factory=Trace)
    attached_earlier: tuple[FileExcerpt, ...] = ()
    """The files of the last message in the history that had any."""
    attached_a_secret: bool = False

    @property
    def typed(self) -> str:
        """The message's own words, which may be none."""
        return "" if self.question.text == NO_TEXT else self.question.text

    @property
    def attached(self) -> tuple[FileExcerpt, ...]:
        """The files that the message is about: its own, or else the conversation's latest."""
        return self.trace.attached or self.attached_earlier

    @property
    def may_call_model(self) -> bool:
        """A model that has just failed is not waited for a second time."""
        return self.question.use_model and not self.usage.model_fault

    @property
    def may_offer_person(self) -> bool:
        """Not where nobody asked the bot, nor where a person already has the message."""
        return self.question.may_act and not self.ticket_id

    @property
    def askers_words(self) -> str:
        """Their name and all that they wrote, which a reply may repeat but not rely on."""
        earlier = (each.text for each in self.history if each.role == "user")
        return "\n".join([self.question.asker.name, *earlier, self.question.text])

    def noting(self, **notes: Any) -> Self:
        """With these fields of the trace replaced."""
        return replace(self, trace=replace(self.trace, **notes))

    def recalling_files(self, stored_trace: Mapping[str, Any]) -> Self:
        """With the excerpts of an earlier exchange, if it had any."""
        excerpts = tuple(FileExcerpt(**each) for each in stored_trace.get("attached", ()))
        return replace(self, attached_earlier=excerpts or self.attached_earlier)

    def timed(self, **milliseconds: int) -> Self:
        timings = Counter(self.trace.timings)
        timings.update(milliseconds)
        return self.noting(timings=dict(timings))

    def spending(self, usage: Usage) -> Self:
        return replace(self, usage=self.usage + usage)

    def drawing_on(self, *parts: Provenance) -> Self:
        return replace(self, provenance=reduce(or_, parts, self.provenance))

    def shaped_by(self, passages: Iterable[Passage]) -> Self:
        return self.drawing_on(*(each.provenance for each in passages))

    def show_progress(self, text: str) -> None:
        if self.on_progress:
            self.on_progress(text, self.provenance)


@dataclass(frozen=True)
class Finished:
    """A turn with its reply: the pipeline's output."""

    turn: Turn
    reply: Reply


def ms_since(start: float) -> int:
    """Milliseconds since `start`, a value of `perf_counter`."""
    return round((perf_counter() - start) * 1000)
