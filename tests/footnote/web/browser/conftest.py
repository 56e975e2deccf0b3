import pytest

from pipelines.messages import Asker
from tests.footnote.traffic import store
from tests.footnote.web.browser.chromium import browser, enter  # noqa: F401


@pytest.fixture
def app(make_app):
    """An App with one gap, one ticket and one curated answer."""
    app = make_app()
    app.desk.open_from_exchange(store(app, "Do you sell gift cards?"), Asker("ann"))
    app.curated_answers.write("Do you sell hats?", "Yes.", "Dana")
    app.analytics.refresh()
    return app
