import os

import pytest
from hypothesis import settings

from db.database import Database

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SETTINGS_PREFIXES = ("FOOTNOTE_", "SLACK_", "DISCORD_", "GEMINI_", "GOOGLE_", "OPENAI_")
os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps each test away from the developer's own settings, keys and data."""
    for name in [name for name in os.environ if name.startswith(SETTINGS_PREFIXES)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("FOOTNOTE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def database(tmp_path):
    database = Database(f"sqlite:///{tmp_path / 'state.db'}")
    yield database
    database.close()
