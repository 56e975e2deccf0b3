"""A database and a backup that commit 20c521b wrote, about a made-up kettle shop.

They stand for what users have stored, so they are never made again or edited.
"""

import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import func, select

from bots.platforms.terminal import terminal_question
from db.analytics.readable import readable
from db.conversations import Exchange
from db.engine.backup import restore
from db.visibility import Visibility
from tests.postgres_server import copy_database

STORED = Path(__file__).with_name("release_20c521b")


def assert_holds_every_stored_value(file, *, but=()):
    """Tables, columns and rows that later migrations add make no difference."""
    with (
        closing(sqlite3.connect(f"{STORED.as_uri()}/footnote.db?immutable=1", uri=True)) as then,
        closing(sqlite3.connect(file)) as today,
    ):
        names = then.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        tables = {name for (name,) in names} - {"alembic_version", "sqlite_sequence"}
        assert len(tables) == 33
        for table in tables.difference(but):
            rows = then.execute(f"SELECT * FROM {table}")
            # With the table's name, or SQLite would read a lost column's name as a string.
            columns = ", ".join(f'{table}."{name}"' for name, *_ in rows.description)
            stored = Counter(rows)
            assert stored, table
            assert not stored - Counter(today.execute(f"SELECT {columns} FROM {table}")), table


def assert_carries_on(app):
    def ask(text, audience="public", email=None):
        return app.assistant.answer(terminal_question(text, [audience], email))

    # Its nine exchanges were asked in a place with both audiences.
    with app.database.read() as session:
        for audiences, count in (({"public"}, 0), ({"public", "internal"}, 9)):
            shown = select(func.count(Exchange.id)).where(readable(Visibility(audiences)))
            assert session.scalar(shown) == count
    app.library.reindex()
    reply = ask("How often should I descale the Wren kettle?")
    assert "every six weeks" in reply.text and reply.sources[0].document == "kettle.md"
    assert reply.exchange_id == 10
    assert "35%" in ask("What is the staff discount?", "internal").text
    assert "35%" not in ask("What is the staff discount?").text
    assert "online only" in ask("Is there a shop in Bergen?").text
    assert "WR-1002" in ask("Where is my order?", email="zoe@example.com").text
    assert "T-3" in ask("I want to talk to a person").text


def test_the_database_opens_whole(home, make_app):
    home.mkdir()
    shutil.copy(STORED / "footnote.db", home)
    app = make_app()
    assert_holds_every_stored_value(home / "footnote.db")
    assert_carries_on(app)


@pytest.mark.both_databases
def test_the_backup_restores_whole(home, make_app, database_url, tmp_path):
    app = make_app()
    restore(app.database, STORED / "backup.zip", replace=False)
    if database_url:
        copy_database(database_url, f"sqlite:///{home / 'footnote.db'}", tmp_path)
    assert_holds_every_stored_value(home / "footnote.db", but=["leases"])
    assert_carries_on(app)
