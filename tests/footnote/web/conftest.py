import json
import re
from contextlib import ExitStack
from datetime import timedelta

import httpx
import pytest
from aiohttp import web

from footnote.web.auth.guard import COOKIE
from footnote.web.auth.logins import Logins
from footnote.web.auth.settings import MemberSettings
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

    def sign_in(self, role, audiences=("*",), queues=("*",)):
        """Logs in as Sam, as single sign-on would, with that role, those audiences and queues."""
        email = f"sam{len(self.members)}@example.com"
        self.members[email] = MemberSettings(
            role=role, emails=[email], audiences=audiences, queues=queues
        )
        claims = {"sub": email, "email": email, "email_verified": True, "name": "Sam"}
        cookie = Logins(self.app).with_claims(claims, timedelta(hours=1), "127.0.0.1")
        self.cookies.clear()
        self.cookies.set(COOKIE, cookie, domain="127.0.0.1")
        return self

    @property
    def members(self):
        return self.app.settings.web.members


@pytest.fixture
def visit(monkeypatch, home):
    """Serves an App's dashboard, and returns a visitor who has not logged in."""
    monkeypatch.setenv("FOOTNOTE_WEB__PASSWORD", Visitor.PASSWORD)
    # Nothing listens there. `sign_in` skips the provider, which test_oidc.py runs.
    provider = {"issuer": "http://127.0.0.1:1", "client_id": "footnote", "client_secret": "secret"}
    monkeypatch.setenv("FOOTNOTE_WEB__OIDC", json.dumps(provider))
    monkeypatch.setenv("FOOTNOTE_WEB__MEMBERS", "{}")
    with ExitStack() as stack:

        def start(app):
            site = web.Application()
            Dashboard(app).mount(site)
            url = stack.enter_context(serving(site))
            visitor = stack.enter_context(Visitor(base_url=url, trust_env=False, timeout=60))
            visitor.app = app
            return visitor

        yield start
