"""Alembic migrations. `db.database.Database` applies them as it opens."""
