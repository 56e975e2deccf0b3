"""Every table in one zip file, which either kind of database can take back.

It holds manifest.json, and for each table a JSON Lines file with one array for each row. A backup
is restored into the schema of its own release, and then migrated like any other database.
"""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from more_itertools import chunked
from pydantic import BaseModel
from sqlalchemy import JSON, Connection, Date, DateTime, LargeBinary, MetaData, Table, select
from sqlalchemy.exc import SQLAlchemyError

from db import sequences
from db.base import now
from db.database import Database, head_revision, is_known, migrate
from db.errors import FootnoteError
from db.leases import Lease
from db.schema import full_metadata

FORMAT = 1
MANIFEST = "manifest.json"
BATCH_ROWS = 500
_DECODERS: dict[type, Callable[[str], object]] = {
    DateTime: datetime.fromisoformat,
    Date: date.fromisoformat,
    LargeBinary: b64decode,
}


class Contents(BaseModel):
    columns: list[str]
    rows: int
    last_id: int | None
    """Deleted rows count too, or an old ticket's number would be given out again."""


class Manifest(BaseModel):
    format: int
    revision: str
    created_at: datetime
    tables: dict[str, Contents]

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


def back_up(database: Database, file: Path) -> Manifest:
    """One moment's state, while others go on writing. The file appears only when it is whole."""
    with _reported(f"Cannot write {file}"), TemporaryDirectory(dir=file.parent) as scratch:
        draft = Path(scratch, "backup")
        draft.touch(0o600)
        with (
            ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as zipped,
            database.read() as session,
        ):
            tables = {
                table.name: _dump(session.connection(), table, zipped)
                for table in full_metadata().sorted_tables
                if table.name != Lease.__tablename__
            }
            manifest = Manifest(
                format=FORMAT, revision=head_revision(), created_at=now(), tables=tables
            )
            zipped.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        draft.replace(file)
    return manifest


def restore(database: Database, file: Path, *, replace: bool) -> Manifest:
    """In one transaction, so that a damaged file changes nothing."""
    with _reported(f"Cannot restore {file}"), ZipFile(file) as zipped, database.write() as session:
        text = zipped.read(MANIFEST)
        if json.loads(text)["format"] > FORMAT or not is_known(json.loads(text)["revision"]):
            raise FootnoteError(f"{file} is from a newer release. Upgrade Footnote.")
        manifest, connection = Manifest.model_validate_json(text), session.connection()
        _make_room(connection, replace)
        migrate(connection, manifest.revision)
        schema = MetaData()
        schema.reflect(connection, only=list(manifest.tables))
        for table in schema.sorted_tables:
            _load(connection, table, manifest.tables[table.name], zipped)
        migrate(connection, "head")
    return manifest


def _dump(connection: Connection, table: Table, zipped: ZipFile) -> Contents:
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=BATCH_ROWS)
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


def _make_room(connection: Connection, replace: bool) -> None:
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
        for batch in chunked(map(row_of, lines), BATCH_ROWS):
            connection.execute(table.insert(), batch)
            missing -= len(batch)
    if missing:
        raise EOFError(table.name)
    if contents.last_id:
        sequences.continue_after(connection, table, contents.last_id)


@contextmanager
def _reported(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FootnoteError(f"{failure} ({error.strerror}). Check the path.") from error
    except SQLAlchemyError as error:
        cause = str(error).partition("\n")[0]
        raise FootnoteError(f"{failure} ({cause}). Nothing was changed.") from error
    except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise FootnoteError(
            f"{failure}: it is damaged, or no backup of Footnote's. Nothing was changed."
        ) from error
