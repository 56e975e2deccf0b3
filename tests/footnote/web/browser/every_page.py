"""Finds an address for each page in `ROUTES`, so that a new page is tested with no edit here."""

from collections import deque
from urllib.parse import urldefrag, urlsplit

from aiohttp import web
from bs4 import BeautifulSoup

from footnote.web.pages import ROUTES
from footnote.web.routes import PageRoute
from pipelines.messages import Asker
from tests.footnote.traffic import ask, store, vote
from tests.footnote.web.helpers import concrete, replayed, store_replay
from tests.footnote.web.settings_forms import form_at, learn_channels

PAGES = [
    each.path
    for each in ROUTES
    if isinstance(each, PageRoute) and "TemplatePage" in str(each.view.__annotations__["return"])
]


def fill(visitor):
    """Gives the demo company something for every page to show."""
    app = visitor.app
    vote(app, ask(app, "How long is the warranty?").exchange_id)
    declined = store(app, "Do you sell gift cards?", channel="help")
    for outcome in ("failed", "chatted"):
        store(app, "Hello", outcome)
    app.desk.open_from_exchange(declined, Asker("ann"))
    app.curated_answers.write("Do you sell hats?", "See [the shop](https://example.com).", "Dana")
    store_replay(app, replayed("Do you sell mugs?", "We do."))
    learn_channels(app, help={}, it={"is_private": True})
    form_at(visitor, "/staff/new-queue").save(
        name="it", staff_channel="slack:CIT", new_staff="U0123SAM", channels="CHELP"
    )
    app.analytics.refresh()


def addresses(visitor):
    """Follows links, and tries the id 1 for a page to which none leads."""
    patterns = {path: web.DynamicResource(path).get_info()["pattern"] for path in PAGES}
    found, waiting = {}, deque(path for path in PAGES if "{" not in path)
    guesses = deque(concrete(PAGES))
    while waiting or guesses:
        address = (waiting or guesses).popleft()
        path = urlsplit(address).path
        route = next((each for each in PAGES if patterns[each].fullmatch(path)), None)
        if route and route not in found and (response := visitor.get(address)).is_success:
            found[route] = address
            links = BeautifulSoup(response.text, "lxml").select("main a[href^='/']")
            waiting.extend(urldefrag(link["href"]).url for link in links)
    missing = [each for each in PAGES if each not in found]
    assert not missing, f"No link leads to {missing}. Give `fill` the data for them."
    return list(found.values())
