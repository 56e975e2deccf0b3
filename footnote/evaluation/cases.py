"""Reads labelled questions, asks them, and judges each reply."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from db.common.errors import FootnoteError
from db.conversations import Exchange
from footnote.app import App
from footnote.batch import Batch, BatchLine, line_fault, numbered_lines
from pipelines.classifier.kinds import Route
from pipelines.messages import Outcome, Reply


class EvalCase(BatchLine):
    """A question with whichever labels its author gave it."""

    answerable: bool | None = None
    relevant: list[str] = Field(default_factory=list)
    evidence: list[str] = Field(default_factory=list)
    route: Literal["question", "smalltalk", "rude"] | None = None
    verdict: Any = None
    """If it is "wrong", staff marked `reply` so. Other values are ignored, like unknown fields."""
    reply: Any = None

    @property
    def should_answer(self) -> bool | None:
        has_answer = self.relevant or self.evidence
        return True if self.answerable is None and has_answer else self.answerable

    def is_held_by(self, text: str) -> bool:
        """Whether the text has any of the evidence, whatever its case, spacing and markup."""
        held = _letters(text)
        return any(span in held for span in filter(None, map(_letters, self.evidence)))


@dataclass(frozen=True)
class EvalResult:
    """A labelled question and the reply that it got."""

    case: EvalCase
    reply: Reply
    route: str
    grade: float | None

    @property
    def rank(self) -> int | None:
        """Where the first relevant document stands among those retrieved."""
        ranked = enumerate(self.reply.retrieved, 1)
        return next((rank for rank, name in ranked if name in self.case.relevant), None)

    @property
    def is_right(self) -> bool:
        """It was answered, with the evidence in the reply or in a line that it cites."""
        said = "\n".join([self.reply.text, *(each.quote for each in self.reply.sources)])
        return self.reply.outcome == Outcome.ANSWERED and self.case.is_held_by(said)

    @property
    def repeats_wrong_reply(self) -> bool:
        case = self.case
        return case.verdict == "wrong" and _letters(self.reply.text) == _letters(str(case.reply))

    @property
    def is_pointed_to(self) -> bool:
        return any(section.document in self.case.relevant for section in self.reply.related)

    @property
    def miss(self) -> str | None:
        case, outcome = self.case, self.reply.outcome
        if case.route and case.route != self.route:
            return f"routed as {self.route}, not {case.route}"
        if case.relevant and (self.rank or 6) > 5:
            return f"{case.relevant[0]} is not among the first five documents"
        if case.should_answer and outcome != Outcome.ANSWERED:
            return f"{outcome}, though answerable"
        if case.should_answer is False and outcome != Outcome.DECLINED:
            return f"{outcome}, though unanswerable"
        if case.evidence and not self.is_right:
            return "answered without the evidence"
        return "gave the reply that was marked wrong" if self.repeats_wrong_reply else None


def read_cases(file: Path) -> list[EvalCase]:
    cases: list[EvalCase] = []
    for number, line in numbered_lines(file):
        try:
            cases.append(EvalCase.model_validate_json(line))
        except ValidationError as error:
            raise FootnoteError(f"{file}: {line_fault(number, error)}.") from error
    if not cases:
        raise FootnoteError(f"{file} holds no questions.")
    return cases


def run_cases(
    app: App, cases: Iterable[EvalCase], audiences: list[str] | None, *, use_model: bool = True
) -> list[EvalResult]:
    batch = Batch(audiences)
    results: list[EvalResult] = []
    for case in cases:
        reply = app.assistant.answer(replace(batch.question(case), use_model=use_model))
        with app.database.read() as session:
            trace = session.get_one(Exchange, reply.exchange_id).trace
        # To the labels, whatever is neither chat nor abuse is a question.
        route = trace["route"] if trace["route"] in (Route.SMALL_TALK, Route.RUDE) else "question"
        results.append(EvalResult(case, reply, route, trace["grade"]))
    return results


def _letters(markdown: str) -> str:
    return re.sub(r"\]\([^\s()]*\)?|[\W_]", "", markdown).casefold()
