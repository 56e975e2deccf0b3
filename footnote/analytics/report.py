"""One period in brief, for `footnote report` and the weekly digest."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import tzinfo
from typing import Any

from db.analytics import figures
from db.analytics.figures import FeedbackTotals, Totals
from db.analytics.filters import Filters
from db.analytics.resolution import ANSWERED, Resolution, shares
from db.common.text import counted
from db.engine.base import now
from db.help_threads import BOT, PERSON, solved_counts
from db.tickets import Ticket, waiting_tickets
from footnote.analytics.topics import QuestionGroup
from footnote.app import App
from knowledge.catalog import SHORT_ID, SourceStatus
from knowledge.markdown.escaping import literal
from pipelines.messages import Outcome

_GAPS = 100
_LISTED = 5
_WIDTH = 160

MayShow = Callable[[list[str] | None], bool]
"""Whether the readers may see what came from a place with these audiences. None is all."""


@dataclass(frozen=True)
class Report:
    """The figures, top gaps, waiting tickets and failing sources of one period."""

    period: Filters
    totals: Totals
    feedback: FeedbackTotals
    gaps: list[QuestionGroup]
    waiting: list[Ticket]
    failing: list[SourceStatus]
    solved: dict[str, int]
    resolutions: Counter[str]

    @classmethod
    def of(cls, app: App, period: Filters) -> "Report":
        with app.database.read() as session:
            totals = figures.totals(session, period)
            feedback = figures.feedback(session, period, ANSWERED)
            ends = shares(session, period).resolutions
            waiting = waiting_tickets(session)
            solved = solved_counts(session, period)
        failing = [each for each in app.library.catalog.statuses() if each.failure]
        gaps = app.analytics.gaps(period, slice(_GAPS))
        return cls(period, totals, feedback, gaps, waiting, failing, solved, ends)

    def as_json(self) -> dict[str, Any]:
        return {
            "since": self.period.since and self.period.since.isoformat(),
            "questions": self.totals.questions,
            "outcomes": {each.value: self.totals.outcomes[each] for each in Outcome},
            "resolutions": {each.value: self.resolutions[each] for each in Resolution},
            "feedback": asdict(self.feedback),
            "help_threads": self.solved,
            "model_calls": self.totals.model_calls,
            "tokens": self.totals.tokens,
            "gaps": [
                {
                    "id": gap.id,
                    "count": gap.count,
                    "people": gap.people,
                    "questions": list(dict.fromkeys(gap.questions)),
                    "nearest": gap.nearest,
                }
                for gap in self.gaps
            ],
            "waiting_tickets": [ticket.id for ticket in self.waiting],
            "failing_sources": [
                {"location": each.location, "failure": each.failure} for each in self.failing
            ],
        }


@dataclass(frozen=True)
class ReportFormatter:
    """Formats a report as text. An item that its readers may not see is only an id and a link."""

    zone: tzinfo | None
    dashboard_url: str | None = None
    """If set, the text is Markdown with links. Otherwise it is plain."""
    may_show: MayShow = lambda _audiences: True

    def text(self, report: Report) -> str:
        blocks = [self._strong(self._title(report.period)), _volume(report.totals)]
        if report.resolutions:
            blocks.append(_resolutions(report.resolutions))
        blocks.append(_satisfaction(report.feedback))
        if threads := sum(report.solved.values()):
            by = f"{report.solved[BOT]:,} solved by the bot and {report.solved[PERSON]:,} by people"
            blocks.append(f"{counted(threads, 'help thread')}: {by}.")
        blocks += self._list("Top gaps", report.gaps, self._gap)
        blocks += self._list("Waiting tickets", report.waiting, self._ticket)
        blocks += self._list("Failing sources", report.failing, self._source)
        return "\n\n".join(blocks)

    def _title(self, period: Filters) -> str:
        if not period.since:
            return "Footnote, all time"
        ends = (each.astimezone(self.zone) for each in (period.since, period.until or now()))
        return "Footnote, " + " to ".join(f"{end.day} {end:%b %Y}" for end in ends)

    def _list(self, title: str, items: list[Any], line: Callable[[Any], str]) -> Iterator[str]:
        yield self._strong(title) + ("" if items else ": none.")
        if items:
            more = ["and more"] if len(items) > _LISTED else []
            yield "\n".join(f"- {each}" for each in [*map(line, items[:_LISTED]), *more])

    def _gap(self, gap: QuestionGroup) -> str:
        worded = zip(gap.questions, gap.examples, strict=True)
        shown = (question for question, example in worded if self.may_show(example.audiences))
        people = counted(gap.people, "person", "people")
        return self._line(f"Gap {gap.id}", f"/gaps/{gap.id}", people, next(shown, ""))

    def _ticket(self, ticket: Ticket) -> str:
        since = (ticket.waiting_since or ticket.created_at).astimezone(self.zone)
        summary = ticket.summary if self.may_show(ticket.audiences) else ""
        waited = f"since {since.day} {since:%b, %H:%M}"
        return self._line(ticket.id, f"/tickets/{ticket.id}", waited, summary)

    def _source(self, source: SourceStatus) -> str:
        told = (source.location, source.failure or "") if self.may_show([source.audience]) else ()
        return self._line(f"Source {source.id[:SHORT_ID]}", "/sources", *told)

    def _line(self, name: str, page: str, *details: str) -> str:
        brief: Iterable[str] = [_one_line(detail) for detail in details if detail]
        if self.dashboard_url:
            name, brief = f"[{name}]({self.dashboard_url}{page})", map(literal, brief)
        return " · ".join([name, *brief])

    def _strong(self, text: str) -> str:
        return f"**{text}**" if self.dashboard_url else text


def _one_line(text: str) -> str:
    """Shortens to one line, without control characters that a terminal would act on."""
    line = "".join(each for each in " ".join(text.split()) if each.isprintable())
    return line if len(line) <= _WIDTH else f"{line[: _WIDTH - 1]}…"


def _volume(totals: Totals) -> str:
    outcomes = ", ".join(f"{count:,} {name}" for name, count in totals.outcomes.most_common())
    return f"{counted(totals.questions, 'question')}: {outcomes}." if outcomes else "No questions."


def _resolutions(counts: Counter[str]) -> str:
    resolved, handed, unknown = (counts[each] for each in Resolution)
    return f"{resolved:,} resolved, {handed:,} handed to a person and {unknown:,} unknown."


def _satisfaction(feedback: FeedbackTotals) -> str:
    unrated = counted(feedback.unrated, "answer")
    if feedback.satisfaction is None:
        return f"No votes, and {unrated} unrated."
    votes = f"{feedback.up:,} 👍, {feedback.down:,} 👎"
    return f"{feedback.satisfaction:.0%} satisfied: {votes}, and {unrated} unrated."
