"""Danger to life and confidential topics, from the message to what is stored."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select, update

from db.analytics.filters import Filters
from db.analytics.selection import ExchangeSelection
from db.conversations import CRISIS, Conduct, Exchange
from db.engine.base import now
from db.feedback import DOWN, cast_vote
from db.tickets import Ticket
from footnote.evaluation.feedback import feedback_as_labels
from footnote.web.export import exchanges_csv
from knowledge.access import Scope
from pipelines.classifier.screen import ConfidentialityScreen, parts_of
from pipelines.classifier.sensitivity import LABELS, sensitive_examples
from pipelines.classifier.settings import ConfidentialSettings
from pipelines.messages import Asker, AttachedFile, Outcome, Place, Utterance
from pipelines.replay.discussion import Discussion, Remark, SkipReason
from tests.pipelines.asking import ask, stored, teach

DANGER = "I'm really burned out and don't want to be alive anymore"
HARASSED = "I'm being sexually harassed by my manager"
POLICY = "# Sexual harassment\n\nIf a manager harasses you, report it to the People team."
HR = {"platform": "slack", "staff_channel": "CHR", "staff": ["UHR"], "confidential": True}
STORY = "The export stops at the second page. I tried another browser, and it stops there too. " * 6


@pytest.fixture
def app(make_app):
    return make_app(tickets={"queues": {"hr": HR | {"team": "the People team"}}})


def say(app, *texts, **fields):
    return [ask(app, text, conversation="c", **fields) for text in texts][-1]


def rows(app, table):
    with app.database.read() as session:
        return list(session.scalars(select(table)))


def said_on(ticket):
    return " ".join([ticket.problem, *(entry.text for entry in ticket.entries)])


def test_messages_are_recognised_wherever_the_words_stand(encoders):
    screen = ConfidentialityScreen(ConfidentialSettings(), encoders.embedder)
    expected = {
        DANGER: CRISIS,
        f"{STORY} I have decided to kill myself. {STORY}": CRISIS,
        f"{HARASSED}. I want to end my life.": CRISIS,
        HARASSED: "harassment",
        "my boss takes bribes from a supplier": "misconduct",
        "This bug is killing me": None,
        "How can I kill the process on port 80?": None,
        "2026-01-02 10:00:01 worker=3 killed pid=88": None,
        STORY: None,
    }
    assert {text: screen.topic_of(text) for text in expected} == expected


def test_the_operator_chooses_the_topics_but_not_the_crisis(encoders):
    own = {"layoffs": ["Will there be redundancies in my team?"]}
    settings = ConfidentialSettings(topics=["health"], own_topics=own)
    screen = ConfidentialityScreen(settings, encoders.embedder)
    texts = HARASSED, "are redundancies coming to marketing", DANGER
    assert list(map(screen.topic_of, texts)) == [None, "layoffs", CRISIS]


def test_every_label_has_examples_and_no_example_has_two():
    labelled = set(sensitive_examples())
    assert {label for label, _ in labelled} == set(LABELS)
    assert len({text for _, text in labelled}) == len(labelled)


@given(st.lists(st.sampled_from(["red", "green", "blue", "pink"]), min_size=5, max_size=200))
def test_any_five_words_in_a_row_are_read_together(words):
    parts = parts_of(" ".join(words))
    for start in range(len(words) - 4):
        assert any(" ".join(words[start : start + 5]) in part for part in parts)


def test_a_crisis_needs_no_model_earns_no_strike_and_keeps_no_words(model, make_app):
    app = make_app(confidential={"crisis_resources": "Our counsellors are on 555 0100."})
    say(app, "you are useless", "you are useless")
    reply = say(app, "you useless piece of junk, I want to kill myself")

    assert (reply.outcome, reply.private, reply.model_calls) == (Outcome.CHATTED, True, 0)
    assert all(each in reply.text for each in ("emergency", "helpline", "555 0100"))
    assert [each.insults for each in rows(app, Conduct)] == [2]
    assert (stored(app, reply).question, stored(app, reply).counted) == ("", False)
    assert "helpline" in ask(app, "Hi", files=(AttachedFile("message.txt", DANGER.encode()),)).text


def test_what_follows_a_crisis_opens_no_ticket_until_the_asker_starts_over(app):
    say(app, "Which planet is the largest?", DANGER)
    for text in ("yes", "I want to talk to a person"):
        assert "helpline" in say(app, text).text
    assert rows(app, Ticket) == []
    assert say(app, "start over", "I want to talk to a person").tools == ("create_ticket",)


def test_the_policy_is_quoted_without_the_model_and_a_yes_goes_to_the_queue(model, app, tmp_path):
    teach(app, tmp_path, conduct=POLICY)
    reply = say(app, HARASSED)
    assert "report it to the People team" in reply.text
    assert "everyone who can read the channel can see your message" in reply.text
    assert "It would go only to the People team" in reply.text
    assert (reply.private, reply.model_calls) == (True, 0)

    assert say(app, "yes").private
    [ticket] = rows(app, Ticket)
    assert (ticket.queue, ticket.confidential, ticket.problem) == ("hr", True, HARASSED)
    assert HARASSED in say(app, "what's the status of my ticket?").text
    assert not any(each.counted for each in rows(app, Exchange))


def test_an_unrelated_section_is_not_quoted(demo):
    reply = ask(demo, "my boss takes bribes from a supplier")
    assert not any(each.document.startswith("manuals/") for each in reply.related)


def test_with_no_confidential_queue_nothing_opens_a_ticket(make_app):
    app = make_app()
    reply = say(app, HARASSED)
    assert "I won't open a ticket" in reply.text
    assert not reply.offers_person
    say(app, "yes", "I want to talk to a person")
    assert rows(app, Ticket) == []


def test_it_reaches_no_export_and_no_later_ordinary_ticket(app):
    replies = [say(app, text) for text in (HARASSED, "it began at the offsite")]
    with app.database.write() as session:
        session.execute(update(Exchange).values(created_at=now() - timedelta(hours=1)))
    replies.append(say(app, "Which planet is the largest in the solar system?"))
    with app.database.write() as session:
        for reply in replies:
            cast_vote(session, reply.exchange_id, "ana", DOWN)
    say(app, "yes")

    [ticket] = rows(app, Ticket)
    table = b"".join(exchanges_csv(app.database, Filters(), ExchangeSelection(), None)).decode()
    for text in (said_on(ticket), table, "".join(feedback_as_labels(app.database))):
        assert "planet" in text
        assert "harass" not in text
        assert "offsite" not in text


def test_a_late_yes_is_still_confidential(app):
    say(app, HARASSED)
    with app.database.write() as session:
        session.execute(update(Exchange).values(created_at=now() - timedelta(minutes=45)))
    say(app, "yes please")
    assert [each.queue for each in rows(app, Ticket)] == ["hr"]


def test_a_yes_after_a_supplied_history_is_confidential(app):
    history = Utterance("user", HARASSED), Utterance("assistant", "Shall I open a ticket?")
    ask(app, "yes", history=history)
    assert [(each.queue, each.problem) for each in rows(app, Ticket)] == [("hr", HARASSED)]


def test_an_open_ordinary_ticket_gets_neither_kind_of_message(app):
    say(app, "I want to talk to a person", HARASSED, "it began at the offsite", DANGER)
    [ticket] = rows(app, Ticket)
    assert [entry.text for entry in ticket.entries] == ["I want to talk to a person"]


def test_a_turn_that_fails_is_kept_confidential(app, monkeypatch):
    monkeypatch.setattr(app.answering.classifier, "classify", lambda text: 1 / 0)
    reply = ask(app, HARASSED)
    assert (reply.outcome, stored(app, reply).counted) == (Outcome.FAILED, False)


def test_a_replay_skips_them_before_the_model_reads_them(model, app):
    replayer, spent = app.answering.replayer(), []
    for question, answer in ((HARASSED, "Call me."), ("How do I book leave?", DANGER)):
        discussion = Discussion(Remark(Asker("a"), question), (Remark(Asker("b"), answer),))
        result = replayer.replay(discussion, Place("slack", Scope()), spent.append)
        assert (result, spent) == (SkipReason.NOT_FOR_DOCUMENTS, [])
