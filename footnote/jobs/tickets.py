from datetime import timedelta

from apscheduler.schedulers.base import BaseScheduler

from db.base import now
from db.database import Database
from db.outbox import purge_finished
from footnote.app import App
from pipelines.tickets.webhook import deliver_webhooks

# For this long, a key that was sent is not sent again.
OUTBOX_MEMORY = timedelta(days=90)


def schedule(scheduler: BaseScheduler, app: App) -> None:
    late_is_fine = {"trigger": "interval", "misfire_grace_time": None}
    scheduler.add_job(app.desk.remind_of_overdue, minutes=1, **late_is_fine)
    scheduler.add_job(_purge_outbox, args=(app.database,), hours=6, **late_is_fine)
    if app.settings.tickets.webhook_url:
        arguments = (app.database, app.settings.tickets)
        scheduler.add_job(deliver_webhooks, args=arguments, seconds=5, **late_is_fine)


def _purge_outbox(database: Database) -> None:
    with database.write() as session:
        purge_finished(session, now() - OUTBOX_MEMORY)
