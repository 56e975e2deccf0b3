"""Runs tests marked `both_databases` on SQLite and on PostgreSQL, or all with `--postgres`."""

import pytest

from tests.postgres_server import PostgresServer, find_programs


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Run every test on PostgreSQL.")


def pytest_configure(config):
    config.addinivalue_line("markers", "both_databases: runs on SQLite and on PostgreSQL")


def pytest_generate_tests(metafunc):
    marked = metafunc.definition.get_closest_marker("both_databases")
    if marked and not metafunc.config.getoption("postgres"):
        metafunc.parametrize("database_url", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    if not (programs := find_programs()):
        pytest.skip("No PostgreSQL server is installed. On Debian: apt-get install postgresql")
    try:
        server = PostgresServer(programs)
    except OSError as error:
        pytest.skip(f"PostgreSQL will not run as root, and no other user can be used: {error}")
    try:
        server.create()
        yield server
    finally:
        server.destroy()


@pytest.fixture(autouse=True)
def database_url(request, home, monkeypatch):
    """This test's own PostgreSQL database, which the settings name too. None on SQLite."""
    if getattr(request, "param", None) != "postgres" and not request.config.getoption("postgres"):
        yield None
        return
    server = request.getfixturevalue("postgres")
    url = server.new_database()
    monkeypatch.setenv("FOOTNOTE_DATABASE__URL", url)
    yield url
    server.drop_database(url)
