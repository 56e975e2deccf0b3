"""The weekly report for the staff channel."""

from datetime import UTC, datetime, timedelta
from typing import get_args

from bots.delivery.notices import StaffNote, queue_staff_note
from db.analytics.figures import first_asked_at
from db.analytics.filters import Filters
from db.delivery import outbox
from db.engine.base import now
from db.privacy import erasure_guard
from footnote.analytics.report import Report, ReportFormatter
from footnote.analytics.settings import AnalyticsSettings, Weekday
from footnote.app import App
from knowledge.access import PUBLIC

_WEEK = timedelta(weeks=1)
_SEARCHES = 100


def latest_week(settings: AnalyticsSettings, moment: datetime) -> tuple[datetime, datetime]:
    """The start and end of the last week that is due, in local time across daylight saving."""
    today = moment.astimezone(settings.timezone).date()
    day = today - timedelta((today.weekday() - get_args(Weekday).index(settings.digest_day)) % 7)
    # With no zone set these are naive, which astimezone takes for the machine's time.
    due = datetime.combine(day, settings.digest_time, settings.timezone)
    if due.astimezone(UTC) > moment:
        due -= _WEEK
    return (due - _WEEK).astimezone(UTC), due.astimezone(UTC)


def queue_digest(app: App, moment: datetime) -> None:
    """Queues the latest digest that is due, unless it was queued before."""
    since, until = latest_week(app.settings.analytics, moment)
    key = f"{outbox.DIGEST_PREFIX}{until.astimezone(app.settings.analytics.timezone):%G-%V}"
    with app.database.read() as session:
        first = first_asked_at(session)
        if outbox.was_queued(session, key) or first is None or first >= until:
            return
    app.analytics.refresh(_SEARCHES)
    started = now()
    note = _note(app, Report.of(app, Filters(since, until)))
    with app.database.write() as session:
        if not erasure_guard.any_since(session, started):
            queue_staff_note(session, key, note)


def _note(app: App, report: Report) -> StaffNote:
    needed: set[str] = set()

    def show_and_note(audiences: list[str] | None) -> bool:
        # The terminal reads every audience, which no channel does.
        needed.update(audiences or ())
        return audiences is not None

    def show_if_public(audiences: list[str] | None) -> bool:
        return audiences == [PUBLIC]

    zone, url = app.settings.analytics.timezone, app.settings.web.public_url
    text = ReportFormatter(zone, url, show_and_note).text(report)
    # OutboxSender adds a link to `otherwise`, which should not run on from its last line.
    otherwise = (
        ReportFormatter(zone, url, show_if_public).text(report) + "\n\nThe dashboard has the rest."
    )
    return StaffNote(text, tuple(sorted(needed)), otherwise)
