"""The Sources pages in Chromium."""

import threading

from playwright.sync_api import expect

from tests.footnote.web.browser.actions import follow, press
from tests.knowledge.dashboard_work import tasks, work
from tests.knowledge.formats.samples import saved, word_file
from tests.knowledge.helpers import write
from tests.knowledge.test_editor import Stalling


def test_a_new_admin_uploads_files_on_a_phone_and_removes_them(enter, make_app, tmp_path):
    app = make_app(web={"upload_megabytes": 1})
    write(
        tmp_path, {"lamp.docx": saved(word_file(("It glows.", "Normal"))), "big.txt": "x" * 2**21}
    )
    tab = enter(app)
    tab.set_viewport_size({"width": 360, "height": 740})
    follow(tab, "Add a source")
    follow(tab, "Upload files")
    tab.get_by_label("Title").fill("Manuals")
    files = tab.get_by_label("Files")
    files.set_input_files(tmp_path / "big.txt")
    assert "over 1 MB" in files.evaluate("input => input.validationMessage")
    files.set_input_files(tmp_path / "lamp.docx")
    press(tab, "Upload")
    expect(tab.locator("#state")).to_contain_text("Waiting to sync")
    work(app)
    expect(tab.locator("#state .badge")).to_have_text("ok")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360

    # This button came with a refresh, after the page's scripts had run.
    tab.once("dialog", lambda dialog: dialog.dismiss())
    with tab.expect_event("dialog"):
        press(tab, "Remove lamp.docx")
    assert tasks(app) == []

    follow(tab, "Remove…")
    press(tab, "Remove source")
    expect(tab.locator("#sources")).to_contain_text("Removing")
    work(app)
    expect(tab.locator("#sources")).to_have_text("There are no sources yet.")


def test_progress_arrives_without_taking_focus_or_typed_text(enter, make_app, monkeypatch):
    app = make_app()
    slow = Stalling(app, monkeypatch)
    tab = enter(app, f"/sources/{slow.source.id}")
    typed = tab.get_by_label("Or a new audience")
    typed.fill("sal")
    worker = threading.Thread(target=work, args=[app])
    worker.start()
    try:
        expect(tab.locator("#state")).to_contain_text("Fetching: 3 of 8")
        expect(typed).to_be_focused()
        tab.get_by_role("link", name="Skipped").focus()
    finally:
        slow.release.set()
        worker.join()
    expect(tab.locator("#lists")).to_contain_text("slow.md")
    expect(tab.get_by_role("link", name="Skipped")).to_be_focused()
    expect(typed).to_have_value("sal")
