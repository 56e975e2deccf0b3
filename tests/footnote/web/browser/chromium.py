"""Fixtures that open the dashboard in real headless Chromium."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from footnote.web.auth.guard import COOKIE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, no other event loop can start on this thread."""
    if not CHROMIUM:
        pytest.skip("There is no chromium on PATH.")
    expect.set_options(timeout=30_000)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=[*OFFLINE, "--disable-gpu"])


@pytest.fixture
def enter(browser, visit):
    """Opens a page, logged in, in a browser profile of its own.

    Any script error or blocked resource fails the test, and so does a failed request whose status
    or error is not among those `expected`.
    """
    faults = []

    def open_page(app, path="/", name="Dana", expected=(), **options):
        def note(line):
            if line.type == "error" and not any(str(each) in line.text for each in expected):
                faults.append(line.text)

        page = profiles.enter_context(browser.new_context(**options)).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", note)
        page.visitor = visitor = visit(app)
        page.go = lambda path: page.goto(f"{visitor.base_url}{path}")
        cookie = visitor.submit("/login", name=name, password=visitor.PASSWORD).cookies[COOKIE]
        page.context.add_cookies([{"name": COOKIE, "value": cookie, "url": str(visitor.base_url)}])
        page.go(path)
        return page

    with ExitStack() as profiles:
        yield open_page
    assert faults == []
