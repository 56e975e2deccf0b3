"""The whole product on PostgreSQL. `pytest --postgres` runs every other test there as well."""

import json
from importlib.resources import files

from typer.testing import CliRunner

from footnote.cli import build_cli
from knowledge.access import Scope
from pipelines.messages import Asker, Outcome, Place, Question

RECORDS = files("footnote.demo") / "company" / "records"


def run(*arguments):
    result = CliRunner().invoke(build_cli(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def ask(app, text):
    place = Place("slack", Scope(frozenset({"public"})), channel="D1", private=True)
    asker = Asker("U1", "Maya", "maya@example.com")
    return app.assistant.answer(Question(text, place, asker, conversation="D1"))


def test_a_company_moves_from_sqlite_and_carries_on(
    demo, make_app, postgres, monkeypatch, tmp_path
):
    assert ask(demo, "How long do the Glow lamp's LEDs last?").outcome is Outcome.ANSWERED
    run("backup", "state.zip")
    monkeypatch.setenv("FOOTNOTE_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("FOOTNOTE_DATABASE__URL", postgres.new_database())
    assert f"Indexed {demo.library.count_documents()} documents" in run("restore", "state.zip")
    app = make_app()
    assert app.database.engine.dialect.name == "postgresql"

    follow_up = ask(app, "How much does it weigh?")
    assert (follow_up.exchange_id, follow_up.sources[0].document) == (2, "manuals/glow-lamp.md")

    for kind in ("customers", "products", "orders"):
        run("records", "import", kind, RECORDS / f"{kind}.csv")
    assert "LD-10482" in ask(app, "Where is my order LD-10482?").text
    assert "T-1" in ask(app, "Please open a ticket: my lamp hums.").text
    run("tickets", "close", "T-1", "--reply", "Tighten the screw.")
    assert json.loads(run("tickets", "list", "--json"))[0]["status"] == "resolved"

    question = "Do you offer gift wrapping?"
    assert ask(app, question).outcome is Outcome.DECLINED
    report = json.loads(run("report", "--json"))
    assert (report["questions"], report["gaps"][0]["questions"]) == (5, [question])

    (tmp_path / "gifts.md").write_text("# Gifts\n\nWe offer gift wrapping for every order.\n")
    app.library.ingest(str(tmp_path / "gifts.md"), "public")
    assert ask(app, question).sources[0].document == "gifts.md"
    app.analytics.refresh()
    assert json.loads(run("report", "--json"))["gaps"] == []

    assert json.loads(run("forget", "maya@example.com", "--json"))["tickets"] == 1
    assert json.loads(run("report", "--json"))["questions"] == 0
