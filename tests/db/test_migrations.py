import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from db.database import Database
from db.errors import FootnoteError
from db.schema import full_metadata


@pytest.mark.both_databases
def test_migrations_build_exactly_the_models(database):
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), full_metadata()) == []


@pytest.mark.both_databases
def test_a_database_from_a_newer_release_is_refused(database):
    with database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(FootnoteError, match="newer release"):
        Database(database.engine.url.render_as_string(hide_password=False))
    with database.read() as session:
        assert session.scalar(text("SELECT version_num FROM alembic_version")) == "9999"


@pytest.mark.both_databases
def test_processes_that_start_together_all_open_a_new_database(request, database_url, tmp_path):
    url = f"sqlite:///{tmp_path / 'new.db'}"
    if database_url:
        url = request.getfixturevalue("postgres").new_database("template0")
    code = "import db.database as d, psycopg; print(flush=True); d.Database(input())"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    folder = request.config.rootpath
    starts = [subprocess.Popen([sys.executable, "-c", code], cwd=folder, **pipes) for _ in range(2)]
    for process in starts:
        process.stdout.readline()
    for process in starts:
        print(url, file=process.stdin, flush=True)
    for process in starts:
        process.communicate()
    assert [process.returncode for process in starts] == [0, 0]


def test_a_refused_password_is_not_repeated(postgres):
    url = postgres.new_database().replace("@", "-mistyped@")
    with pytest.raises(FootnoteError, match="password authentication failed") as refusal:
        Database(url)
    assert "mistyped" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    [
        "nonsense",
        "mysql://localhost/state",
        "postgresql://localhost:port/state",
        "sqlite:////no/such/folder/state.db",
    ],
)
def test_a_bad_url_names_its_setting(url):
    with pytest.raises(FootnoteError, match="FOOTNOTE_DATABASE__URL"):
        Database(url)
