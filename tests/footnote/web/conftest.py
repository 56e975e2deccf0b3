import re
from contextlib import ExitStack

import httpx
import pytest
from aiohttp import web

from footnote.web.dashboard import Dashboard
from tests.fakes.loopback import serving


class Visitor(httpx.Client):
    PASSWORD = "correct horse"

    def token(self):
        return re.search(r'name="token" value="(\w+)"', self.get("/login").text)[1]

    def submit(self, path, **fields):
        return self.post(path, data={"token": self.token(), **fields})

    def log_in(self):
        assert self.submit("/login", name="Dana", password=self.PASSWORD).status_code == 303
        return self


@pytest.fixture
def visit(monkeypatch, home):
    """Serves an App's dashboard, and returns a visitor who has not logged in."""
    monkeypatch.setenv("FOOTNOTE_WEB__PASSWORD", Visitor.PASSWORD)
    with ExitStack() as stack:

        def start(app):
            site = web.Application()
            Dashboard(app).mount(site)
            url = stack.enter_context(serving(site))
            return stack.enter_context(Visitor(base_url=url, trust_env=False, timeout=60))

        yield start
