"""What `footnote serve` does by the clock. Each module has a `schedule(scheduler, app)`."""

from apscheduler.schedulers.base import BaseScheduler

from footnote.app import App
from footnote.jobs import analytics, housekeeping, retention, sync, tickets


def schedule_jobs(scheduler: BaseScheduler, app: App) -> None:
    for module in (analytics, housekeeping, retention, sync, tickets):
        module.schedule(scheduler, app)
