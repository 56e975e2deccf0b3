"""Work on sources that the dashboard requested, under the real commands."""

import asyncio
import json
import threading

import pytest

from knowledge.activity import activities
from tests.bots.harness import Process
from tests.fakes.loopback import serving
from tests.fakes.polling import wait_until
from tests.fakes.site import FakeSite, html, page
from tests.knowledge.dashboard_work import LOOPBACK, add, tasks
from tests.knowledge.helpers import documents, status


@pytest.mark.parametrize("command", ["dashboard", "serve"])
async def test_both_commands_do_the_work_and_resume_it_after_a_kill(home, make_app, command):
    app, site, release = make_app(sync=LOOPBACK), FakeSite(), threading.Event()

    async def stall(_request):
        await asyncio.to_thread(release.wait, 120)
        return html(page("Help", "Welcome."))

    site.pages["/"] = stall
    environment = {"FOOTNOTE_SYNC": json.dumps(LOOPBACK | {"schedule": "off"})}
    process = Process(home, environment, ("-m", "footnote", command))
    with serving(site.app) as url:
        try:
            await process.start()
            source = add(app, url)
            await asyncio.to_thread(wait_until, lambda: "/" in [r.path for r in site.requests])
            await process.kill()
            assert activities(app.database)[source.id].stage.startswith("Interrupted")
            release.set()
            await process.start()
            await asyncio.to_thread(wait_until, lambda: not tasks(app))
        finally:
            release.set()
            await process.kill()
    assert (documents(app), status(app).state) == ({"index.html"}, "ok")
