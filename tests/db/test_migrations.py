import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from db.database import Database
from db.errors import FootnoteError
from db.schema import full_metadata


def test_migrations_build_exactly_the_models(database):
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), full_metadata()) == []


def test_a_database_from_a_newer_release_is_refused(database):
    with database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(FootnoteError, match="newer release"):
        Database(str(database.engine.url))


@pytest.mark.parametrize("url", ["nonsense", "sqlite:////no/such/folder/state.db"])
def test_a_bad_url_names_its_setting(url):
    with pytest.raises(FootnoteError, match="FOOTNOTE_DATABASE__URL"):
        Database(url)
