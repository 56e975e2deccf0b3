from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine, create_engine, event
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from db.errors import FootnoteError

LOCK_WAIT_SECONDS = 60


class Database:
    """Transactions on a database that is migrated to this release as it opens."""

    def __init__(self, url: str) -> None:
        try:
            self.engine = connect(url)
            self._writer = self.engine.execution_options(writes=True)
            self._migrate()
        except (SQLAlchemyError, ImportError) as error:
            cause = str(error).partition("\n")[0]
            raise FootnoteError(
                f"Cannot open the database ({cause}). Check FOOTNOTE_DATABASE__URL."
            ) from error

    @contextmanager
    def read(self) -> Iterator[Session]:
        with Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction. SQLite has a single writer, so keep it short and never nest it."""
        with Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def empty_log(self) -> None:
        """SQLite's write-ahead log holds earlier versions of rows, deleted ones too."""
        if self.engine.dialect.name == "sqlite":
            with closing(self.engine.raw_connection()) as connection:
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        config = migration_config()
        scripts = ScriptDirectory.from_config(config)
        with self.engine.connect() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
        if current == scripts.get_current_head():
            return
        if current and current not in {script.revision for script in scripts.walk_revisions()}:
            raise FootnoteError("The database is from a newer release. Upgrade Footnote.")
        with self._writer.begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def migration_config() -> Config:
    config = Config()
    config.set_main_option("script_location", "migrations:")
    return config


def connect(url: str) -> Engine:
    # Parameters hold people's messages, which must stay out of errors and logs.
    engine = create_engine(url, hide_parameters=True, pool_pre_ping=True, max_overflow=60)
    if engine.dialect.name == "sqlite":
        event.listen(engine, "connect", _configure_sqlite)
        event.listen(engine, "begin", _begin_sqlite)
    return engine


def _configure_sqlite(connection: Any, _record: Any) -> None:
    connection.isolation_level = None
    connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
    # Deleted words would otherwise stay readable in the file.
    connection.execute("PRAGMA secure_delete = ON")


def _begin_sqlite(connection: Connection) -> None:
    # A reader that turns writer fails at once if another process wrote meanwhile.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
