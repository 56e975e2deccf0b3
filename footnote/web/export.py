"""Exchanges and the audit log as CSV files that a spreadsheet reads as text."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, tzinfo

from more_itertools import chunked

from db.analytics.figures import votes_on
from db.analytics.filters import Filters
from db.analytics.selection import ExchangeSelection, listed_ids
from db.analytics.topics import exchanges_by_id
from db.dashboard.audit import entries_after
from db.engine.base import Base
from db.engine.database import Database
from db.feedback import DOWN, UP

CSV = "text/csv; charset=utf-8"
_EXCHANGE_COLUMNS = (
    *("id", "created_at", "platform", "channel", "user", "user_name", "question", "reply"),
    *("outcome", "ms", "model_calls", "tokens"),
)
_AUDIT_COLUMNS = ("id", "at", "kind", "what", "name", "account", "address")
_BATCH = 500


def exchanges_csv(
    database: Database, filters: Filters, selection: ExchangeSelection, zone: tzinfo | None
) -> Iterator[bytes]:
    with database.read() as session:
        ids = listed_ids(session, filters, selection)
    yield _header(*_EXCHANGE_COLUMNS, "up", "down", "documents")
    for batch in chunked(ids, _BATCH):
        with database.read() as session:
            exchanges, votes = exchanges_by_id(session, batch), votes_on(session, batch)
        yield _lines(
            (
                *_values(each, _EXCHANGE_COLUMNS, zone),
                *(votes[each.id, value] for value in (UP, DOWN)),
                "\n".join(dict.fromkeys(source["document"] for source in each.sources)),
            )
            for each in filter(None, map(exchanges.get, batch))
        ).encode()


def audit_csv(database: Database, kind: str, zone: tzinfo | None) -> Iterator[bytes]:
    yield _header(*_AUDIT_COLUMNS)
    last_id = 0
    while True:
        with database.read() as session:
            entries = entries_after(session, kind, last_id, _BATCH)
        if not entries:
            return
        yield _lines(_values(each, _AUDIT_COLUMNS, zone) for each in entries).encode()
        last_id = entries[-1].id


def cell(value: object) -> str:
    """An apostrophe goes before whatever a spreadsheet could take for a formula."""
    text = str(value)
    first = next((each for each in text if each.isprintable() and not each.isspace()), "")
    is_formula = unicodedata.normalize("NFKC", first) in ("=", "+", "-", "@")
    return f"'{text}" if is_formula or text.startswith(("\t", "\r")) else text


def _lines(rows: Iterable[Sequence[object]]) -> str:
    stream = io.StringIO()
    # Unquoted, "a;=1+1" would hold a formula wherever the separator is a semicolon.
    csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(map(cell, row) for row in rows)
    return stream.getvalue()


def _header(*columns: str) -> bytes:
    # Excel takes a file for UTF-8 only with the byte order mark.
    return _lines([columns]).encode("utf-8-sig")


def _values(row: Base, columns: Iterable[str], zone: tzinfo | None) -> list[object]:
    values = (getattr(row, column) for column in columns)
    return [each.astimezone(zone) if isinstance(each, datetime) else each for each in values]
