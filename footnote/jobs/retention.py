"""Deletes data that is older than `privacy.retention_days` or `web.audit_days`."""

from datetime import timedelta

from apscheduler.schedulers.base import BaseScheduler

from db.dashboard.audit import expire_entries
from db.dashboard.logins import expire_logins
from db.engine.base import now
from db.privacy import erasure, erasure_guard
from footnote.app import App

# SQLite has one writer, and questions should not wait while years are deleted.
BATCH = 500


def schedule(scheduler: BaseScheduler, app: App) -> None:
    scheduler.add_job(apply_retention, "interval", args=(app,), hours=1, next_run_time=now())
    scheduler.add_job(expire_audit_log, "interval", args=(app,), hours=1, next_run_time=now())
    scheduler.add_job(erasure_guard.overwrite_erased, "interval", (app.database,), seconds=10)


def apply_retention(app: App) -> None:
    if not (days := app.settings.privacy.retention_days):
        return
    before, deleted = now() - timedelta(days=days), BATCH
    while deleted == BATCH:
        with app.database.write() as session:
            deleted = erasure.expire_exchanges(session, before, BATCH)
    with app.database.write() as session:
        erasure.expire_the_rest(session, before)
    app.database.empty_log()


def expire_audit_log(app: App) -> None:
    with app.database.write() as session:
        expire_logins(session)
        if days := app.settings.web.audit_days:
            expire_entries(session, now() - timedelta(days=days))
