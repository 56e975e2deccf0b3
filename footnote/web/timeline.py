"""The data for the chart of questions by hour, day or week, in the operator's time zone."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta, tzinfo
from itertools import count, pairwise, takewhile

from sqlalchemy.orm import Session

from db.analytics import figures
from db.analytics.figures import Totals
from db.analytics.filters import Filters
from pipelines.messages import Outcome

SERIES = {
    "answered": (Outcome.ANSWERED, Outcome.ACTED),
    "declined": (Outcome.DECLINED,),
    "failed": (Outcome.FAILED,),
    "other": (Outcome.CLARIFIED, Outcome.CHATTED, Outcome.MODERATED, Outcome.LIMITED),
}
_MOST_BARS = 53
_LABELS = 5


@dataclass(frozen=True)
class Bar:
    """The totals of one hour, day or week."""

    label: str
    totals: Totals

    @property
    def series(self) -> dict[str, int]:
        outcomes = self.totals.outcomes
        return {name: sum(outcomes[each] for each in kinds) for name, kinds in SERIES.items()}


@dataclass(frozen=True)
class Timeline:
    """The bars of the chart, and the name of the period that each covers."""

    step: str
    bars: list[Bar]

    @property
    def totals(self) -> Totals:
        return sum((bar.totals for bar in self.bars), Totals())

    @property
    def ceiling(self) -> int:
        """The top of the axis: a round number that no bar exceeds, and even so that it halves."""
        tallest = max([2, *(bar.totals.questions for bar in self.bars)])
        unit = 10 ** (len(str(tallest)) - 1)
        return int(math.ceil(tallest / unit / 2) * unit * 2)

    @property
    def label_every(self) -> int:
        return math.ceil(len(self.bars) / _LABELS)


def timeline(session: Session, filters: Filters, zone: tzinfo | None, now: datetime) -> Timeline:
    first = filters.since or figures.first_asked_at(session, filters) or now
    first_day = first.astimezone(zone).date()
    name, step, label = _step((now.astimezone(zone).date() - first_day).days + 1)
    midnight = datetime.combine(first_day, time(), zone)
    # Adding to the clock's time keeps a day a day when summer time begins.
    clock_times = (midnight + step * index for index in count())
    starts = [*takewhile(lambda each: each.astimezone(UTC) <= now, clock_times)]
    bars = []
    for start, end in pairwise([*starts, midnight + step * len(starts)]):
        during = replace(filters, since=start.astimezone(UTC), until=end.astimezone(UTC))
        bars.append(Bar(label.format(start), figures.totals(session, during)))
    return Timeline(name, bars)


def _step(days: int) -> tuple[str, timedelta, str]:
    if days == 1:
        return "hour", timedelta(hours=1), "{0:%H:%M}"
    if days <= _MOST_BARS:
        return "day", timedelta(days=1), "{0.day} {0:%b}"
    weeks = math.ceil(days / 7 / _MOST_BARS)
    if weeks == 1:
        return "week", timedelta(weeks=1), "{0.day} {0:%b}"
    return f"{weeks} weeks", timedelta(weeks=weeks), "{0:%b %Y}"
