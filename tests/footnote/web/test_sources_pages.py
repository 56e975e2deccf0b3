"""The Sources and Setup pages."""

import threading
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

from db.dashboard.audit import AuditKind, entries
from db.engine.base import now
from db.library.check_results import begin_checks
from db.library.documents import documents_in, update_source
from footnote import doctor
from footnote.jobs import checks
from footnote.web.pages.setup import remaining_steps
from knowledge.sources.address import SourceAddress
from knowledge.sources.credentials import basic_authorization
from tests.fakes.loopback import serving
from tests.fakes.polling import wait_until
from tests.fakes.site import FakeSite, page
from tests.footnote.web.helpers import texts
from tests.knowledge.dashboard_work import LOOPBACK, editor, tasks, work
from tests.knowledge.helpers import commit, documents, status, write

LAMP = {"lamp.md": b"# Lamp\n\nIt glows."}


@pytest.fixture
def app(make_app, tmp_path):
    web = {"folder_roots": [tmp_path / "root"], "upload_megabytes": 2}
    return make_app(web=web, sync=LOOPBACK)


@pytest.fixture
def admin(visit, request):
    return visit(request.getfixturevalue("app")).log_in()


def send(visitor, path, files, **fields):
    parts = [("files", each) for each in files.items()]
    return visitor.post(path, data={"token": visitor.token(), **fields}, files=parts)


def then(visitor, response):
    assert response.status_code == 303, response.text
    return visitor.get(response.headers["location"])


def fault(response, status_code=400):
    assert response.status_code == status_code
    return BeautifulSoup(response.text, "lxml").select_one("[role=alert]").text


def changes(app):
    with app.database.read() as session:
        return [each.what for each in entries(session, AuditKind.CHANGE, slice(0, 99))][::-1]


def test_an_upload_is_added_changed_and_removed_with_each_step_audited(admin):
    app, files = admin.app, LAMP | {"old.doc": b"x", "<i>bad.pdf": b"Not a PDF."}
    for _ in range(2):
        added = then(admin, send(admin, "/sources/upload", files, title="<b>Help", audience="hr"))
    assert "old.doc was not taken: This format is not read." in texts(added, ".notice")[0]
    assert texts(added, "h1, .progress") == ["<b>Help", "Waiting to sync"]
    work(app)
    here = f"/sources/{status(app).id}"
    assert texts(admin.get(f"{here}?list=skipped"), "#lists li")[0].startswith("<i>bad.pdfIt is")

    replaced = then(admin, send(admin, f"{here}/files", {"lamp.md": b"Hum.", "fan.md": b"Spin."}))
    assert texts(replaced, ".notice") == ["Added 1 file. Replaced 1 file."]
    then(admin, admin.submit(f"{here}/files/remove", name="lamp.md"))
    then(admin, admin.submit(f"{here}/audience", seen="hr", audience="hr", new_audience=" Sales"))
    then(admin, admin.submit(f"{here}/sync"))
    work(app)
    assert (documents(app), status(app).audience) == ({"fan.md"}, "sales")
    stale = admin.submit(f"{here}/audience", seen="hr", audience="public")
    assert "changed its audience to sales" in fault(stale, 409)

    assert "Confirm" in fault(admin.submit(f"{here}/remove"))
    assert tasks(app) == []
    listed = then(admin, admin.submit(f"{here}/remove", confirmed=status(app).id))
    assert texts(listed, ".progress") == ["Removing"]
    work(app)
    assert admin.get(here).status_code == 404
    verbs = [each.split()[0] for each in changes(app)]
    assert verbs == ["Added", "Added", "In", "In", "Changed", "Asked", "Removed"]


@pytest.mark.parametrize(
    ("files", "title", "cause"),
    [
        ({"a.exe": b"x"}, "Help", "a.exe was not taken"),
        (LAMP, " ", "Give the files a title"),
        (LAMP, "Help (restricted)", "cannot end in"),
    ],
)
def test_a_bad_upload_adds_nothing(admin, files, title, cause):
    assert cause in fault(send(admin, "/sources/upload", files, title=title, audience="hr"))
    assert admin.app.library.catalog.sources() == []


def test_a_site_is_added_once_and_its_password_is_never_shown(admin):
    app, site = admin.app, FakeSite()
    site.pages["/"], site.authorization = page("Help", "Hi."), basic_authorization("me:s3cret")
    with serving(site.app) as url:
        form = {"address": url.replace("://", "://me:s3cret@"), "audience": "public"}
        refused = admin.submit("/sources/new", **form, schedule="often", exclude="drafts/")
        assert fault(refused).startswith("Schedule: write an interval")
        assert "drafts/" in refused.text
        shown = [refused, *(then(admin, admin.submit("/sources/new", **form)) for _ in range(2))]
        work(app)
    assert (status(app).documents, status(app).audience) == (1, "public")
    shown += [admin.get(path) for path in ("/sources", f"/sources/{status(app).id}", "/audit")]
    assert not any("s3cret" in each.text for each in shown)


def test_the_kind_chooses_between_a_folder_and_its_repository(admin, tmp_path):
    folder = tmp_path / "root" / "help"
    commit(folder, LAMP)
    write(folder, {"draft.md": "Not committed."})
    then(admin, admin.submit("/sources/new", address=str(folder), kind="git", audience="hr"))
    work(admin.app)
    assert (status(admin.app).kind, documents(admin.app)) == ("git", {"lamp.md"})
    outside = admin.submit("/sources/new", address=str(tmp_path), kind="git", audience="hr")
    assert "folder_roots" in fault(outside)


def test_a_source_lists_its_documents_by_the_page(admin):
    files = {f"page {number:02}.md": b"Text %d." % number for number in range(27)}
    source, _ = editor(admin.app).upload("Help", "hr", files)
    work(admin.app)
    second = admin.get(f"/sources/{source.id}?page=2")
    assert texts(second, "#lists li, .total") == [
        "page 25.md",
        "page 26.md",
        "26–27 of 27 documents",
    ]
    with admin.app.database.read() as session:
        [last] = documents_in(session, source.id, slice(26, 27))
    assert f'href="/documents/{last.id}"' in second.text


def test_members_see_and_change_only_what_their_role_and_audiences_allow(admin):
    app = admin.app
    hr, _ = editor(app).upload("Leave", "hr", LAMP)
    finance, _ = editor(app).upload("Salaries", "finance", LAMP)
    work(app)
    forms = ("sync", "audience", "files", "files/remove", "remove")

    viewer = admin.sign_in("agent", ["hr"])
    assert texts(viewer.get("/sources"), "main .title, main .button") == ["Leave"]
    assert texts(viewer.get(f"/sources/{hr.id}"), "main form") == []
    for path in ("new", "upload", *(f"{hr.id}/{each}" for each in forms)):
        assert viewer.submit(f"/sources/{path}").status_code == 403

    limited = admin.sign_in("admin", ["hr"])
    assert limited.get(f"/sources/{finance.id}").status_code == 404
    for each in forms:
        sent = limited.submit(f"/sources/{finance.id}/{each}", confirmed=finance.id, audience="hr")
        assert sent.status_code == 404
    assert limited.submit(f"/sources/{hr.id}/audience", audience="public").status_code == 403
    assert send(limited, "/sources/upload", LAMP, title="A", audience="public").status_code == 403
    assert "beyond" in fault(
        send(limited, "/sources/upload", LAMP, title="Salaries", audience="hr")
    )
    assert "root" not in texts(limited.get("/sources/new"), "main")[0]
    assert limited.get("/setup").status_code == limited.submit("/setup/checks").status_code == 403
    assert (tasks(app), changes(app)) == ([], [])
    then(limited, send(limited, "/sources/upload", LAMP, title="Mine", audience="hr"))


def test_an_overdue_source_is_a_warning_on_every_page(admin, tmp_path):
    report = admin.app.library.ingest(write(tmp_path / "docs", LAMP))
    assert texts(admin.get("/sources"), ".badge.ok") == ["ok"]
    with admin.app.database.write() as session:
        long_ago = now() - timedelta(weeks=3)
        update_source(session, report.source_id, synced_at=long_ago, tried_at=long_ago)
    for path in ("/sources", f"/sources/{report.source_id}"):
        assert texts(admin.get(path), "main .badge") == ["overdue"]
    assert "1 source is overdue" in texts(admin.get("/setup"), "#steps")[0]


def test_the_steps_shrink_as_parts_are_set_up_and_load_nothing(make_app, monkeypatch):
    def titles():
        app = make_app()
        del app.answering
        steps = remaining_steps(app)
        assert "answering" not in vars(app)
        return [(step.title, step.link) for step in steps]

    off = [("Language model", ""), ("Slack", ""), ("Discord", "")]
    assert titles() == [("Documents", "/sources/new"), *off]
    app = make_app()
    editor(app).upload("Help", "internal", LAMP)
    work(app)
    monkeypatch.setenv("GEMINI_API_KEY", "unused")
    monkeypatch.setenv("DISCORD_TOKEN", "unused")
    assert titles() == [("Documents", "/sources")], "Discord has no public document."


def test_an_empty_installation_leads_to_its_first_source(admin):
    for path in ("/", "/setup"):
        assert texts(admin.get(path), "#steps a[href='/sources/new']") == ["Add a source"]


def test_a_check_that_hangs_holds_up_no_page_and_shows_on_every_replica(
    admin, visit, make_app, monkeypatch
):
    release, other = threading.Event(), visit(make_app()).log_in()
    monkeypatch.setitem(doctor.CHECKS, "encoders", lambda _: release.wait(60) and "loaded")
    monkeypatch.setitem(doctor.CHECKS, "index", lambda _: 1 / 0)
    try:
        then(admin, admin.submit("/setup/checks"))
        then(other, other.submit("/setup/checks"))
        assert "Local models waiting" in texts(other.get("/setup"), "#checks[data-busy] li")
    finally:
        release.set()
    wait_until(lambda: not checks.last_run(admin.app).is_running)
    found = texts(other.get("/setup"), "#checks li")
    assert len(found) == len(doctor.CHECKS)
    assert "Local models ok loaded" in found
    assert any(each.startswith("Search index failed ZeroDivisionError.") for each in found)


def test_checks_that_a_crash_cut_off_say_so(admin):
    with admin.app.database.write() as session:
        begin_checks(session, ["database"])
    assert texts(admin.get("/setup"), "#checks:not([data-busy]) li") == ["Database interrupted"]


def test_restricted_items_beyond_an_admin_keep_the_whole_from_them(admin):
    address = SourceAddress("confluence", "https://wiki.test/spaces/HR")
    admin.app.library.register([address], "internal", restricted_audience="hr")
    whole = admin.app.library.catalog.find(address.location)
    limited = admin.sign_in("admin", ["internal"])
    assert texts(limited.get(f"/sources/{whole.id}"), "main form") == []
    assert limited.get(f"/sources/{whole.id}/remove").status_code == 403


@pytest.mark.parametrize(
    "typed", [{"address": "http://bob:1234/hunter2@127.0.0.1:1/docs/"}, {"include": "[z-a]"}]
)
def test_a_misplaced_password_or_a_bad_pattern_adds_nothing(admin, typed):
    form = {"address": "http://127.0.0.1:1/docs/", "audience": "public"} | typed
    refused = admin.submit("/sources/new", **form)
    assert (refused.status_code, admin.app.library.catalog.sources()) == (400, [])
    assert "%2F" in refused.text or "character range" in refused.text
    assert "hunter2" not in refused.text
