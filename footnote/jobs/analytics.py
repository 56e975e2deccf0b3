"""Keeps topics and gaps fresh, and posts the digest."""

from apscheduler.schedulers.base import BaseScheduler

from db.engine.base import now
from footnote.analytics.digest import queue_digest
from footnote.app import App

_REFRESH_SECONDS = 15
# A few seconds' work, so that rechecking after a sync leaves the cores to people's questions.
_SEARCHES = 10


def schedule(scheduler: BaseScheduler, app: App) -> None:
    schedule_refresh(scheduler, app)
    if app.settings.analytics.digest:
        # Asking each minute what is due, unlike a weekly trigger, also catches up after downtime.
        scheduler.add_job(send_digest, "interval", (app,), minutes=1, next_run_time=now())


def send_digest(app: App) -> None:
    platforms = app.live_settings.current().platforms()
    if any(each.is_on and each.settings.staff_channel for each in platforms):
        queue_digest(app, now())


def schedule_refresh(scheduler: BaseScheduler, app: App) -> None:
    scheduler.add_job(app.analytics.refresh, "interval", (_SEARCHES,), seconds=_REFRESH_SECONDS)
