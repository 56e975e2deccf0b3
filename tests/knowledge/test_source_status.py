from datetime import timedelta

import pytest

from db.engine.base import now
from db.library.documents import update_source
from knowledge.sources.names import short_name
from tests.knowledge.helpers import status, write


@pytest.mark.parametrize(
    ("schedule", "age", "condition"),
    [
        ("1h", timedelta(weeks=3), "overdue"),
        ("0 3 * * *", timedelta(weeks=3), "overdue"),
        ("1w", timedelta(days=8), "overdue"),
        ("1h", timedelta(minutes=90), "ok"),
        ("4w", timedelta(weeks=3), "ok"),
        ("off", timedelta(weeks=3), "ok"),
    ],
)
def test_a_source_is_overdue_well_after_its_schedule(app, docs, schedule, age, condition):
    report = app.library.ingest(write(docs, {"a.md": "Lamps glow."}), schedule=schedule)
    with app.database.write() as session:
        update_source(session, report.source_id, synced_at=now() - age, tried_at=now() - age)
    found = status(app)
    assert (found.state, found.condition) == ("ok", condition)
    assert found.overdue is (condition == "overdue")


@pytest.mark.parametrize(
    ("kind", "location", "name"),
    [
        ("folder", "/srv/docs/handbook", "handbook"),
        ("folder", "/", "/"),
        ("upload", "upload:Prices: 2026", "Prices: 2026"),
        ("site", "https://www.example.com/", "example.com"),
        ("site", "https://example.com/caf%C3%A9/", "example.com/café"),
        ("git", "git@example.com:acme/lamp.git#v2:docs", "lamp/docs (v2)"),
        ("git", "file:///srv/lamp/.git", "lamp"),
        ("github", "https://github.com/acme/lamp/issues", "acme/lamp/issues"),
        ("confluence", "https://a.example/spaces/HR (restricted)", "Confluence HR (restricted)"),
        ("notion", f"https://app.notion.com/p/{'ab' * 16}", "Notion abababab…"),
    ],
)
def test_a_source_has_a_short_name(kind, location, name):
    assert short_name(kind, location) == name
