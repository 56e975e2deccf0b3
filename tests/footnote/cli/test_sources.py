import json
import shutil
from datetime import timedelta

import pytest
from typer.testing import CliRunner

from db.common.errors import FootnoteError
from db.engine.base import now
from db.library.documents import update_source
from footnote.cli import build_cli
from tests.knowledge.helpers import status, write

FILES = {"guide/lamp.md": "# Lamp\n\n## Care\n\nDust the [red] shade.", "scan.pdf": "Not a PDF."}


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(build_cli(), arguments, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


@pytest.fixture
def docs(tmp_path):
    return write(tmp_path / "docs", FILES)


def test_a_source_is_ingested_listed_and_removed(docs):
    assert "no sources yet" in run("sources")
    options = ("--audience", "public", "--schedule", "0 3 * * *", "--exclude", "drafts/")
    output = run("ingest", "docs", *options)
    assert "Skipped scan.pdf: It is damaged" in output
    assert f"{docs} (public): 1 document. Files: 1 added" in output
    (source,) = json.loads(run("sources", "--json"))
    expected = {"location": docs, "state": "ok", "schedule": "0 3 * * *", "exclude": ["drafts/"]}
    assert source.items() >= expected.items()
    assert "T03:00:00" in source["next_sync_at"]
    run("ingest", "docs", "--schedule", "", "--exclude", "")
    (source,) = json.loads(run("sources", "--json"))
    assert (source["audience"], source["schedule"], source["exclude"]) == ("public", "1h", [])
    assert "Indexed 1 document. 0 chunks embedded." in run("reindex")
    assert "Deleted 0 vectors of other models." in run("reindex", "--prune")
    assert "Removed" in run("sources", "remove", run("sources").split()[0])
    assert json.loads(run("sources", "list", "--json")) == []
    with pytest.raises(FootnoteError, match="is not a source"):
        run("sources", "remove", "docs")


def test_one_failing_source_stops_no_other_and_fails_the_command(docs, tmp_path):
    write(tmp_path / "more", {"fan.md": "It spins."})
    assert "typo does not exist" in run("ingest", "typo", "docs", "more", exit_code=1)
    shutil.rmtree(docs)
    write(tmp_path / "more", {"fan.md": "It rattles."})
    assert "1 changed" in run("sync", exit_code=1)
    assert f"failing: {docs} does not exist." in run("sources")
    assert "1 unchanged" in run("sync", "more")


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--schedule", "often"),
        ("--base-url", "example.com"),
        ("--exclude", "trailing\\"),
        ("--schedule", "0 0 31 2 *"),
        ("--base-url", "https://example.com/\udcff"),
    ],
)
def test_a_bad_option_is_named_and_adds_nothing(docs, flag, value):
    with pytest.raises(FootnoteError, match=f"Bad {flag}"):
        run("ingest", docs, flag, value)
    assert json.loads(run("sources", "--json")) == []


def test_inspect_finds_a_document_by_name_link_or_path(docs):
    run("ingest", docs, "--base-url", "https://example.com")
    shown = run("inspect", "guide/lamp.md")
    assert "Section 1 of 1: Lamp > Care\nhttps://example.com/guide/lamp#care" in shown
    assert "    guide > Lamp > Care\n    Dust the [red] shade." in shown
    assert run("inspect", "LAMP.md") == run("inspect", "docs/guide/lamp.md") == shown
    assert run("inspect", "https://example.com/guide/lamp#care") == shown
    for name in ("amp.md", "\udcff"):
        with pytest.raises(FootnoteError, match="No document"):
            run("inspect", name)


def test_no_document_or_file_name_steers_the_terminal(tmp_path):
    retitle = "\x1b]0;title\x9c"
    lamp = f"# Lamp{retitle}\n\nDust{retitle} the shade."
    write(tmp_path / "docs", {f"lamp{retitle}.md": lamp, f"scan{retitle}.pdf": "Not a PDF."})
    for command in ("ingest docs", "sources", f"inspect lamp{retitle}.md", "search shade"):
        shown = run(*command.split())
        assert "]0;title" in shown and "\x1b" not in shown and "\x9c" not in shown


def test_overlapping_sources_change_their_audience_together_or_not_at_all(docs):
    def audiences():
        return {source["audience"] for source in json.loads(run("sources", "--json"))}

    nested = "docs", "docs/guide", "docs/guide/lamp.md"
    run("ingest", *nested, "--audience", "public")
    with pytest.raises(FootnoteError, match="in one command"):
        run("ingest", *nested[:2], "--audience", "hr")
    assert audiences() == {"public"}
    run("ingest", *nested, "--audience", "hr")
    assert audiences() == {"hr"}


def test_summaries_need_a_model(docs):
    run("ingest", docs)
    with pytest.raises(FootnoteError, match="GEMINI_API_KEY"):
        run("summarize")


def test_a_setting_has_each_ingest_summarize(docs, model, monkeypatch):
    monkeypatch.setenv("FOOTNOTE_SUMMARIES__AFTER_SYNC", "true")
    model.will(lambda r: {"summaries": [{"id": r.text.split('id="')[1][:8], "summary": "Upkeep"}]})
    assert "1 summary written" in run("ingest", docs)
    (document,) = json.loads(run("inspect", "lamp.md", "--json"))
    assert document["sections"][0]["summary"] == "Upkeep"
    assert "0 summaries written" in run("summarize")


def test_what_was_not_read_shows_in_the_report_and_the_state(docs, tmp_path):
    write(tmp_path / "docs", {"a.py": "", "b.PY": "", "Makefile": ""})
    counts = "3 files in other formats: 2 .py, 1 without a suffix"
    assert f"Did not read {counts}" in run("ingest", "docs")
    assert all(each in run("sources") for each in ("ok, but incomplete", counts))
    (source,) = json.loads(run("sources", "--json"))
    assert (source["state"], source["incomplete"]) == ("ok", True)
    assert (source["passed_over"], list(source["skipped"])) == ({".py": 2, "": 1}, ["scan.pdf"])
    run("ingest", "docs", "--exclude", "*.pdf")
    assert "ok, except for files in other formats" in run("sources")


def test_an_overdue_source_is_a_warning_in_the_list_and_in_doctor(docs, make_app):
    run("ingest", docs)
    assert "ok    sync" in run("doctor")
    app, long_ago = make_app(), now() - timedelta(weeks=3)
    with app.database.write() as session:
        update_source(session, status(app).id, synced_at=long_ago, tried_at=long_ago)
    assert "\n  overdue: " in run("sources")
    [listed] = json.loads(run("sources", "--json"))
    assert (listed["state"], listed["overdue"], listed["name"]) == ("ok", True, "docs")
    assert "WARN  sync       1 source is overdue. docs was last synced" in run("doctor")
