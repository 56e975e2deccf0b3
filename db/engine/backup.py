"""Backs up every table to one zip file, which restores into SQLite or PostgreSQL.

It holds manifest.json, and for each table a JSON Lines file with one array for each row. A backup
is restored into the schema of its own release, and then migrated like any other database.
"""

import json
import os
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from more_itertools import constrained_batches
from pydantic import BaseModel
from sqlalchemy import JSON, Connection, Date, DateTime, LargeBinary, MetaData, Table, select
from sqlalchemy.exc import SQLAlchemyError

from db.common.atomic_write import replacing
from db.common.errors import FootnoteError
from db.engine import sequences
from db.engine.base import full_metadata, now
from db.engine.database import Database, head_revision, is_known, migrate
from db.engine.leases import LeaseRow

FORMAT = 1
MANIFEST = "manifest.json"
BATCH_ROWS = 500
BATCH_BYTES = 20_000_000
# Each row may hold many megabytes.
_OF_FILES = ("uploaded_files", "ticket_files")
# Their ids only grow for as long as a database lives, whatever is deleted from it.
_NUMBERED = ("exchanges", "tickets", "curated_answers")
# The operator fills these, and no job of Footnote's empties them.
_SUPPLIED = ("documents", "customers", "products", "orders")
_DAMAGED_FILE_ERRORS = (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError)
_DECODERS: dict[type, Callable[[str], object]] = {
    DateTime: datetime.fromisoformat,
    Date: date.fromisoformat,
    LargeBinary: b64decode,
}


class Contents(BaseModel):
    """The manifest's entry for one table."""

    columns: list[str]
    rows: int
    last_id: int | None
    """The highest id ever used. Without it, a deleted ticket's number could be reused."""


class Manifest(BaseModel):
    """A backup's manifest.json."""

    format: int
    revision: str
    created_at: datetime
    tables: dict[str, Contents]

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


def back_up(database: Database, file: Path, *, replace: bool = False) -> Manifest:
    """Writes a consistent snapshot while others go on writing. The file appears atomically.

    Without `replace`, it overwrites only an earlier backup of the same database.
    """
    target = Path(os.path.realpath(file))
    if os.path.lexists(target) and not target.is_file():
        raise FootnoteError(
            f"{file} is not an ordinary file. Give a file name, such as footnote.zip."
        )
    # Other databases may be backed up into the same folder meanwhile.
    writer = f"footnote-{zlib.crc32(str(database.engine.url).encode()):08x}"
    with (
        _reporting_errors(f"Cannot write {file}"),
        database.lock("backup"),
        replacing(target, writer) as content,
        ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as zipped,
        database.read() as session,
    ):
        tables = {
            table.name: _dump(session.connection(), table, zipped)
            for table in full_metadata().sorted_tables
            if table.name != LeaseRow.__tablename__
        }
        manifest = Manifest(
            format=FORMAT, revision=head_revision(), created_at=now(), tables=tables
        )
        if not manifest.rows:
            raise FootnoteError(
                "The database is empty, so no backup was written. "
                "Check FOOTNOTE_HOME and FOOTNOTE_DATABASE__URL."
            )
        if not replace and (loss := _loss_by_overwriting(target, manifest)):
            raise FootnoteError(f"{file} {loss}. Name another file, or add --replace.")
        zipped.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def verify(file: Path) -> None:
    """Raises for a file that `restore` would refuse, as far as that shows without a database."""
    with _reporting_errors(f"Cannot restore {file}"), ZipFile(file) as zipped:
        _restorable(zipped)
        if zipped.testzip():
            raise BadZipFile


def restore(database: Database, file: Path, *, replace: bool) -> Manifest:
    """Restores in one transaction, so that a damaged file changes nothing."""
    with (
        _reporting_errors(f"Cannot restore {file}"),
        ZipFile(file) as zipped,
        database.write() as session,
    ):
        manifest, connection = _restorable(zipped), session.connection()
        _drop_tables(connection, replace)
        migrate(connection, manifest.revision)
        schema = MetaData()
        schema.reflect(connection, only=list(manifest.tables))
        for table in schema.sorted_tables:
            _load(connection, table, manifest.tables[table.name], zipped)
        migrate(connection, "head")
    return manifest


def _loss_by_overwriting(file: Path, new: Manifest) -> str | None:
    if not (file.exists() and file.stat().st_size):
        return None
    try:
        with ZipFile(file) as zipped:
            old = Manifest.model_validate_json(zipped.read(MANIFEST))
    except _DAMAGED_FILE_ERRORS:
        return "is damaged, or not a Footnote backup"
    for name, before in old.tables.items():
        if not (after := new.tables.get(name)):
            continue
        emptied = name in _SUPPLIED and before.rows and not after.rows
        rewound = name in _NUMBERED and (after.last_id or 0) < (before.last_id or 0)
        if emptied or rewound:
            return f"holds {name.replace('_', ' ')} that this database lacks"
    return None


def _restorable(zipped: ZipFile) -> Manifest:
    fields = json.loads(zipped.read(MANIFEST))
    if fields["format"] > FORMAT or not is_known(fields["revision"]):
        raise FootnoteError(f"{zipped.filename} is from a newer release. Upgrade Footnote.")
    manifest = Manifest.model_validate(fields)
    if not manifest.rows:
        raise FootnoteError(f"{zipped.filename} is a backup of an empty database. Name another.")
    return manifest


def _dump(connection: Connection, table: Table, zipped: ZipFile) -> Contents:
    at_a_time = 1 if table.name in _OF_FILES else BATCH_ROWS
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=at_a_time)
    count = 0
    with zipped.open(f"{table.name}.jsonl", "w", force_zip64=True) as lines:
        for row in connection.execute(query):
            lines.write(json.dumps(tuple(row), default=_as_text).encode() + b"\n")
            count += 1
    last_id = sequences.last_id(connection, table)
    return Contents(columns=table.columns.keys(), rows=count, last_id=last_id)


def _as_text(value: bytes | date) -> str:
    if isinstance(value, datetime):
        value = value.replace(tzinfo=None)  # As it is stored: in UTC, with no zone.
    return b64encode(value).decode() if isinstance(value, bytes) else value.isoformat()


def _drop_tables(connection: Connection, replace: bool) -> None:
    schema = full_metadata()
    for table in schema.sorted_tables:
        if not replace and connection.execute(select(table).limit(1)).first():
            raise FootnoteError(
                f"The database is not empty (it has {table.name}). To discard it, add --replace."
            )
    schema.drop_all(connection)
    connection.exec_driver_sql("DROP TABLE alembic_version")


def _load(connection: Connection, table: Table, contents: Contents, zipped: ZipFile) -> None:
    decoders = {}
    for column in table.columns:
        if isinstance(column.type, JSON):
            column.type.none_as_null = True
        for kind, decode in _DECODERS.items():
            if isinstance(column.type, kind):
                decoders[column.name] = decode

    def row_of(line: bytes) -> dict[str, Any]:
        row = dict(zip(contents.columns, json.loads(line), strict=True))
        return row | {name: decoders[name](row[name]) for name in decoders if row[name] is not None}

    missing = contents.rows
    with zipped.open(f"{table.name}.jsonl") as lines:
        for batch in constrained_batches(lines, BATCH_BYTES, BATCH_ROWS, strict=False):
            connection.execute(table.insert(), [row_of(line) for line in batch])
            missing -= len(batch)
    if missing:
        raise EOFError(table.name)
    if contents.last_id:
        sequences.continue_after(connection, table, contents.last_id)


@contextmanager
def _reporting_errors(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FootnoteError(f"{failure} ({error.strerror}). Check the path.") from error
    except SQLAlchemyError as error:
        cause = str(error).partition("\n")[0]
        raise FootnoteError(f"{failure} ({cause}). Nothing was changed.") from error
    except _DAMAGED_FILE_ERRORS as error:
        raise FootnoteError(
            f"{failure}: it is damaged, or not a Footnote backup. Nothing was changed."
        ) from error
