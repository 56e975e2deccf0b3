import pytest

from pipelines.assistant import LONGEST_QUESTION
from tests.pipelines.asking import ask


def test_the_same_key_gets_the_stored_reply(model, demo):
    model.will("The Glow lamp has a lifespan of 50,000 hours [1].")
    first = ask(demo, "What is the lifespan of the Glow lamp?", key="once")
    assert ask(demo, "What is the lifespan of the Glow lamp?", key="once") == first
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "text",
    [
        '"lamp" AND (NEAR *',
        "C++ {{ 7*7 }} {% raw",
        "灯 لمبة лампа",
        "a\0b \ud800 lamp",
        "?",
        "'; --",
    ],
)
def test_any_text_gets_a_reply(demo, text):
    assert ask(demo, text).outcome in ("answered", "declined", "chatted")


def test_an_endless_message_is_refused_before_any_search(demo):
    reply = ask(demo, "lamp " * LONGEST_QUESTION)
    assert (reply.outcome, reply.retrieved) == ("limited", ())


def test_a_fault_gives_an_honest_reply_and_logs_no_text(demo, caplog):
    demo.warm_up()
    with demo.database.engine.begin() as connection:
        connection.exec_driver_sql("ALTER TABLE chunks RENAME TO lost")
    assert ask(demo, "How bright is the zebra lamp?").outcome == "failed"
    assert "OperationalError" in caplog.text
    assert "zebra" not in caplog.text
