"""Changes from the dashboard, and the background work that they leave."""

import threading
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.common.errors import ConflictError, FootnoteError
from db.engine.backup import back_up, restore
from db.library.uploads import count_uploaded_files
from knowledge import activity
from knowledge.activity import Activity, activities
from knowledge.progress import StoppedError
from knowledge.settings import KnowledgeSettings
from knowledge.sources.address import SourceAddress, may_hold_credentials
from knowledge.sources.listing import Listing, SourceFile
from knowledge.sources.upload import sort_files
from knowledge.tasks import MOST_ATTEMPTS, TaskRunner
from tests.fakes.polling import wait_until
from tests.knowledge.dashboard_work import add, editor, tasks, work
from tests.knowledge.helpers import PUBLIC, documents, found, status, write

LAMP = {"lamp.md": b"# Lamp\n\nIt glows."}
WIKI = SourceAddress("confluence", "https://wiki.test/spaces/HR")


def upload(app, files=LAMP, title="Manuals", audience="internal"):
    return editor(app).upload(title, audience, files)[0]


@pytest.mark.both_databases
def test_uploaded_files_are_added_replaced_and_removed(app):
    source = upload(app)
    assert activities(app.database) == {source.id: Activity("Waiting to sync")}
    work(app)
    assert (status(app).name, status(app).condition) == ("Manuals", "ok")
    assert activities(app.database) == {}

    files = {"lamp.md": b"It hums.", "fan.md": b"It spins."}
    assert editor(app).add_files(source.id, files) == ["lamp.md"]
    work(app)
    assert (found(app, "glows"), found(app, "hums")) == ([], ["lamp.md"])

    for name, left in (("lamp.md", {"fan.md"}), ("fan.md", set())):
        editor(app).remove_file(source.id, name)
        work(app)
        assert (documents(app), status(app).failure) == (left, None)


@pytest.mark.both_databases
def test_an_upload_that_is_still_waiting_survives_a_backup(app, tmp_path):
    source = upload(app)
    back_up(app.database, tmp_path / "backup.zip")
    editor(app).remove(source.id)
    work(app)
    with app.database.read() as session:
        assert count_uploaded_files(session, source.id) == 0
    restore(app.database, tmp_path / "backup.zip", replace=True)
    work(app)
    assert found(app, "glows") == ["lamp.md"]


def test_each_unreadable_file_is_named_even_if_none_can_be_read(app):
    upload(app, {"a.pdf": b"Not a PDF.", "b.docx": b"Not a document."})
    work(app)
    assert status(app).state == "failing"
    assert status(app).skipped.keys() == {"a.pdf", "b.docx"}
    with pytest.raises(FootnoteError):
        app.library.ingest("upload:Manuals", "public")
    assert status(app).audience == "public"


def test_files_are_refused_by_name_and_cause():
    files = [
        ("C:\\Users\\me\\Cafe\u0301.MD", b"Coffee."),
        ("../../Café.MD", b"Tea."),
        ("old.doc", b"x"),
        ("run.exe", b"x"),
        ("blank.txt", b" \n"),
        ("package.json", b"{}"),
        ("big.txt", b"x" * 2000),
    ]
    streams = [(name, BytesIO(content)) for name, content in files]
    result = sort_files(streams, KnowledgeSettings(max_file_mb=0.001))
    assert result.accepted == {"Café.MD": b"Coffee."}
    assert result.refused == {
        "Café.MD": "Two files have this name, and only the first was kept.",
        "old.doc": "This format is not read. Save it as DOCX.",
        "run.exe": "This format is not read.",
        "blank.txt": "It is empty.",
        "package.json": "JSON and YAML are read only if they are OpenAPI.",
        "big.txt": "It is over 0.001 MB. Raise knowledge.max_file_mb.",
    }


@given(st.text())
def test_any_file_name_becomes_one_printable_name_that_stays_the_same(claimed):
    def names(name):
        result = sort_files([(name, BytesIO(b"Text."))], KnowledgeSettings())
        return list(result.accepted)

    for name in names(f"{claimed}.md"):
        assert name.isprintable() and not set(name) & set("/\\")
        assert names(name) == [name]


@given(st.sampled_from(["https://", "git+http://", "ssh://", "htp:/", ""]), st.text())
def test_an_address_with_a_password_is_never_taken_for_harmless(scheme, password):
    assert may_hold_credentials(f"{scheme}me:{password}@example.com/docs")
    assert not may_hold_credentials("git@example.com:acme/lamp.git")


@pytest.mark.both_databases
def test_the_same_form_sent_at_once_adds_one_source(app):
    with ThreadPoolExecutor(4) as threads:
        added = list(threads.map(lambda _: editor(app).upload("A", "hr", LAMP)[1], range(4)))
    assert sorted(added) == [False, False, False, True]
    with pytest.raises(FootnoteError, match="has that title already"):
        editor(app).upload(" A ", "hr", {"lamp.md": b"Another."})


def test_titles_that_begin_alike_do_not_overlap(app):
    upload(app, title="Help", audience="public")
    assert upload(app, title="Help/staff").audience == "internal"


def test_a_new_audience_holds_at_once_and_is_searchable_after_its_task(app):
    source = upload(app, audience="public")
    work(app)
    editor(app).set_audience(source.id, " HR ", seen="public")
    assert found(app, "glows", PUBLIC) == []
    with pytest.raises(ConflictError, match="changed its audience to hr"):
        editor(app).set_audience(source.id, "internal", seen="public")
    work(app)
    editor(app).set_audience(source.id, "public", seen="hr")
    work(app)
    assert found(app, "glows", PUBLIC) == ["lamp.md"]


def test_overlapping_sources_change_their_audience_only_together(app, docs):
    folders = [SourceAddress("folder", str(docs / name)) for name in ("", "a", "b")]
    app.library.register(folders)
    source = app.library.catalog.find(folders[1].location)
    with pytest.raises(FootnoteError, match="Change them together"):
        editor(app).set_audience(source.id, "hr", seen="internal")
    assert (
        len(editor(app).set_audience(source.id, "hr", seen="internal", with_overlapping=True)) == 3
    )


def test_a_limited_admin_cannot_reach_a_source_of_another_audience(app):
    app.library.register([SourceAddress("site", "https://docs.test/pay/2026/")], "finance")
    theirs = upload(app, audience="finance")
    before = app.library.catalog.statuses()
    hr = editor(app, "hr")
    for change in (
        lambda: add(app, "https://me:word@docs.test/pay/2026", "hr", limited=True),
        lambda: add(app, "https://docs.test/", "hr", limited=True),
        lambda: hr.upload("Manuals", "hr", LAMP),
        lambda: hr.set_audience(theirs.id, "hr", seen="finance"),
        lambda: hr.add_files(theirs.id, LAMP),
        lambda: hr.remove_file(theirs.id, "lamp.md"),
        lambda: hr.sync(theirs.id),
        lambda: hr.remove(theirs.id),
    ):
        with pytest.raises(FootnoteError, match="beyond your audiences") as raised:
            change()
        assert "finance" not in str(raised.value) and "2026" not in str(raised.value)
    after = app.library.catalog.statuses()
    assert [(each.id, each.audience) for each in after] == [(e.id, e.audience) for e in before]
    assert "credentials" not in app.library.catalog.sources()[0].options


def test_adding_an_address_again_never_changes_its_audience_or_anothers_patterns(app):
    app.library.register([SourceAddress("site", "https://docs.test/")], "hr", exclude=["pay/"])
    with pytest.raises(FootnoteError, match="already a source, for the audience hr"):
        add(app, "https://docs.test", "public")
    with pytest.raises(FootnoteError, match="may change how it is read"):
        add(app, "https://docs.test", "hr", limited=True, options={"exclude": ["x"]})
    add(app, "https://me:new@docs.test", "hr")
    (source,) = app.library.catalog.sources()
    assert source.options == {"exclude": ["pay/"], "credentials": "me:new"}


def test_restricted_items_cannot_be_claimed_removed_or_made_public(app):
    app.library.register([WIKI], "internal")
    with pytest.raises(FootnoteError, match="no address"):
        add(app, f"{WIKI.location} (restricted)", "sales", limited=True, kind="site")
    app.library.register([WIKI], restricted_audience="hr")
    whole, part = app.library.catalog.sources()
    with pytest.raises(FootnoteError, match="beyond your audiences"):
        editor(app, "internal").remove(whole.id)
    with pytest.raises(FootnoteError, match="cannot be public"):
        editor(app).set_audience(part.id, "public", seen="hr")


class Stalling:
    """A kind of source whose listing lasts until it is released."""

    def __init__(self, app, monkeypatch):
        monkeypatch.setattr(activity, "RECORD_SECONDS", 0)
        self.release, self.listings = threading.Event(), 0
        app.library.kinds["slow"] = self
        app.library.register([SourceAddress("slow", "slow")])
        self.source = app.library.catalog.find("slow")
        editor(app).sync(self.source.id)

    def listing(self, context):
        self.listings += 1
        while not self.release.wait(0.02):
            context.on_progress("Fetching", 3, 8)
        return Listing([SourceFile("slow.md", lambda: b"Snails.")])


@pytest.mark.both_databases
def test_another_replica_sees_the_progress_and_does_not_repeat_the_work(open_library, monkeypatch):
    app, other = open_library(), open_library()
    slow = Stalling(app, monkeypatch)
    with ThreadPoolExecutor(1) as background:
        background.submit(work, app)
        try:
            wait_until(
                lambda: activities(other.database)[slow.source.id] == Activity("Fetching", 3, 8)
            )
            work(other)
            editor(other).sync(slow.source.id)
        finally:
            slow.release.set()
    assert (slow.listings, documents(other), status(other).failure) == (1, {"slow.md"}, None)
    assert len(tasks(other)) == 1, "A request during a sync asks for another."


def test_a_removal_ends_a_sync_that_is_under_way(app, monkeypatch):
    slow = Stalling(app, monkeypatch)
    with ThreadPoolExecutor(1) as background:
        syncing = background.submit(app.library.sync, slow.source)
        try:
            wait_until(lambda: slow.listings)
            editor(app).remove(slow.source.id)
            assert "being removed" in str(syncing.exception(30))
        finally:
            slow.release.set()
    work(app)
    assert (app.library.catalog.sources(), tasks(app)) == ([], [])


def cut_off(app, error):
    def interrupt(*_):
        raise error

    with pytest.raises(error):
        TaskRunner(app.database, app.library).run(tasks(app)[0], interrupt)


def test_work_resumes_after_a_crash_and_after_any_number_of_shutdowns(app):
    source = upload(app)
    for _ in range(MOST_ATTEMPTS):
        cut_off(app, StoppedError)
    cut_off(app, SystemExit)
    assert activities(app.database)[source.id].stage.startswith("Interrupted")
    work(app)
    assert found(app, "glows") == ["lamp.md"]


def test_work_that_keeps_crashing_is_reported_and_dropped(app):
    upload(app)
    for _ in range(MOST_ATTEMPTS):
        cut_off(app, SystemExit)
    work(app)
    assert "cut off 3 times" in status(app).failure
    assert (tasks(app), status(app).next_sync_at) == ([], None)


def test_an_unexpected_error_is_reported_without_its_message(app, docs):
    source = app.library.catalog.find(app.library.ingest(write(docs, LAMP)).source_id)
    editor(app).sync(source.id)
    cut_off(app, ZeroDivisionError)
    assert (status(app).failure, tasks(app)) == ("ZeroDivisionError. See the server's log.", [])
