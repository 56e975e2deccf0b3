"""The Overview page."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from typing import Any

from db.analytics import figures
from db.analytics.filters import Filters
from db.analytics.resolution import ANSWERED, REAL_QUESTIONS, shares
from db.analytics.selection import ExchangeSelection, count_listed
from db.analytics.ticket_lists import count_queued_tickets
from db.engine.base import now
from footnote.app import App
from footnote.web.context import PageContext
from footnote.web.pages.common import filtered_page
from footnote.web.pages.setup import remaining_steps
from footnote.web.routes import Routes, TemplatePage, page
from footnote.web.timeline import SERIES, timeline

_LISTED = slice(5)


def overview(context: PageContext) -> TemplatePage:
    app, filters = context.app, context.filters
    app.analytics.catch_up()
    # Ranking the groups is half of the work, and the database can do it meanwhile.
    with ThreadPoolExecutor(1) as background, app.database.read() as session:
        ranking = background.submit(_top_groups, app, filters)
        latencies = figures.latencies(session, filters, REAL_QUESTIONS)
        chart = timeline(session, filters, app.settings.analytics.timezone, now())
        counts = {
            "feedback": figures.feedback(session, filters, ANSWERED),
            "shares": shares(session, filters),
            "rated": {
                rating: count_listed(session, filters, ExchangeSelection(rating=rating))
                for rating in ("up", "down")
            },
            "waiting_tickets": count_queued_tickets(session, filters, waiting=True),
        }
        is_unused = figures.first_asked_at(session, context.unfiltered) is None
    totals, member = chart.totals, context.member
    sources = [
        each for each in app.library.catalog.statuses() if member.sees.admits([each.audience])
    ]
    may_set_up = member.is_admin and member.sees.is_unlimited
    return filtered_page(
        context,
        "overview",
        totals=totals,
        median=_percentile(latencies, 0.5),
        slow=_percentile(latencies, 0.95),
        chart=chart,
        series_of={outcome: name for name, outcomes in SERIES.items() for outcome in outcomes},
        waiting_answers=sum(each.is_waiting for each in app.curated_answers.answers(member.sees)),
        failing=sum(bool(each.failure) for each in sources),
        overdue=sum(each.overdue and not each.failure for each in sources),
        steps=remaining_steps(app) if may_set_up and (is_unused or not sources) else [],
        **counts,
        **ranking.result(),
    )


def _top_groups(app: App, filters: Filters) -> dict[str, Any]:
    topics = app.analytics.topics(filters, _LISTED)
    with app.database.read() as session:
        outcomes = figures.outcomes_by_topic(session, filters, [each.id for each in topics])
    return {"topics": topics, "outcomes": outcomes, "gaps": app.analytics.gaps(filters, _LISTED)}


def _percentile(counts: Counter[int], share: float) -> int | None:
    values, needed = sorted(counts), share * counts.total()
    running = zip(values, accumulate(counts[value] for value in values), strict=True)
    return next((value for value, so_far in running if so_far >= needed), None)


ROUTES: Routes = [page("/", overview, title="Overview")]
