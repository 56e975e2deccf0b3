"""Changes the stored settings, as the dashboard of another process would."""

from db import stored_settings


def store(app, table, **values):
    with app.database.write() as session:
        stored_settings.save(session, table, values)
