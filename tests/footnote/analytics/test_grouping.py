import random

import numpy as np
import pytest
from more_itertools import map_reduce

from db.analytics import topics
from db.analytics.figures import Filters
from db.conversations import Exchange
from footnote.analytics.grouping import group_by_meaning, query_of, question_vectors, title_of
from pipelines.messages import AttachedFile
from pipelines.retrieval.gist import gist_of, without_particulars
from tests.footnote.traffic import ask, publish, store

COTTAGE = (
    "Hi all! We bought an old stone cottage in Wales last autumn and have been doing it up room "
    "by room. The builders left on Friday, and my partner is delighted. {} Thanks a lot, Gwen"
)
SCHOOL = (
    "Dear team,\n\nI am the caretaker of a primary school with nine classrooms. The governors "
    "approved the purchase in May, and the children come back next week.\n\n{}\n\nRegards,\nOmar"
)
CARDS, OZONE = "Do you sell gift cards?", "Does the Breeze emit ozone?"
ERROR = "ERROR bridge handshake rejected: certificate has expired"


def log(line):
    routine = [f"2026-01-05 10:{n:02}:00 INFO polled 4 devices in {n} ms" for n in range(40)]
    return "\n".join([*routine[:25], f"2026-01-05 10:24:31 {line}", *routine[25:]])


def gaps(app):
    app.analytics.refresh()
    return sorted(gap.questions for gap in app.analytics.gaps(Filters()))


def test_long_messages_are_grouped_and_titled_by_the_question_not_the_story(make_app):
    app = make_app()
    for story in (COTTAGE, SCHOOL, "{}"):
        store(app, story.format(CARDS))
        store(app, story.format(OZONE))
    assert gaps(app) == [[CARDS] * 3, [OZONE] * 3]


def test_a_replay_groups_by_the_same_rule(make_app):
    texts = [story.format(asked) for story in (COTTAGE, SCHOOL) for asked in (CARDS, OZONE)]
    assert group_by_meaning(texts, make_app().knowledge.local_embedder, 0.65) == [0, 1, 0, 1]


def test_one_error_is_one_gap_whether_typed_pasted_or_attached(demo):
    other = "ERROR firmware image does not fit: no space left in partition"
    ask(demo, COTTAGE.format(f'The hub says "{ERROR}".'))
    ask(demo, SCHOOL.format(f"```\n{log(ERROR)}\n```\nWhat should I do?"))
    for text, line in (("Any ideas?", ERROR), ("", ERROR), ("Any ideas?", other)):
        ask(demo, text, files=(AttachedFile("hub.log", log(line).encode()),))
    demo.analytics.refresh()
    found = map_reduce(demo.analytics.topics(Filters()), lambda topic: topic.count)
    assert sorted(found) == [1, 4]
    assert set(found[4][0].questions) == {ERROR, f'The hub says "{ERROR}".'}
    assert found[1][0].questions == [other]


def test_a_title_keeps_the_askers_spelling_and_the_search_its_correction(demo):
    publish(demo, "account.md", "# Account\n\nYour password has twelve characters.\n")
    ask(demo, "Wie kann ich mein Passwort ändern?")
    demo.analytics.refresh()
    [topic] = demo.analytics.topics(Filters())
    assert topic.questions == ["Wie kann ich mein Passwort ändern?"]
    assert "password" in query_of(topic.examples[0])


@pytest.mark.parametrize(
    ("typed", "queries", "title"),
    [
        ("And the Hearth?", ["How do I reset the Hearth?"], "How do I reset the Hearth?"),
        ("is it loud", ["is it loud", "Is the Breeze loud?"], "Is the Breeze loud?"),
        ("is it waterprof", ["is it waterproof"], "is it waterprof"),
        ("lamp bulb size", ["lamp bulb size", "Which bulb fits the lamp?"], "lamp bulb size"),
        ("(attachment)", [], "(attachment)"),
    ],
)
def test_only_a_follow_up_is_titled_in_other_words(typed, queries, title):
    trace = {"queries": queries, "timings": {"rewrite": 1}}
    assert title_of(Exchange(question=typed, trace=trace)) == title


def test_the_query_of_a_message_with_files_is_never_its_words_alone():
    typed, rewrite = "The hub lost every device last night", "Why was the handshake rejected?"
    searched = f"{typed}\n```\n{ERROR}\n```"
    trace = {"attached": [{"key_lines": ERROR}], "timings": {"rewrite": 1}}
    for queries, query in (([searched, typed], searched), ([searched, typed, rewrite], rewrite)):
        assert query_of(Exchange(question=typed, trace=trace | {"queries": queries})) == query


def test_a_gap_is_searched_for_with_the_whole_message(demo, monkeypatch):
    searched = []
    monkeypatch.setattr(
        demo.analytics, "_best_passage", lambda q, _: searched.append(q) or (None, False)
    )
    store(demo, COTTAGE.format(CARDS))
    publish(demo, "showroom.md", "# Showroom\n\nIt opens at nine.\n")
    demo.analytics.refresh()
    assert searched == [COTTAGE.format(CARDS)]


def test_short_questions_keep_their_vectors_and_long_ones_join_earlier_topics(make_app):
    app = make_app()
    embedder = app.knowledge.local_embedder
    short = [CARDS, "Hi!\nGlow lamp here. How do I reset it? Thanks"]
    earlier = embedder.embed_queries(short)
    assert np.array_equal(question_vectors(short, embedder), earlier)
    with app.database.write() as session:
        topic_id = topics.add_topic(session, earlier[0].tobytes())
    store(app, SCHOOL.format("Can I buy a gift card?"))
    app.analytics.refresh()
    assert [gap.id for gap in app.analytics.gaps(Filters())] == [topic_id]


@pytest.mark.parametrize(
    ("message", "gist"),
    [
        (COTTAGE.format(CARDS).lower(), CARDS.lower()),
        (COTTAGE.format("I need to return a faulty dimmer."), "I need to return a faulty dimmer."),
        (
            COTTAGE.format("We chose the walnut shade. How do I get a refund for it?"),
            "We chose the walnut shade. How do I get a refund for it?",
        ),
        (f"Any ideas?\n{log(ERROR)}", ERROR),
        (
            "Guten Tag, wir haben im Herbst ein altes Haus gekauft und renovieren es seitdem. Die "
            "Handwerker sind endlich fertig. Wie kann ich mein Passwort ändern? Vielen Dank!",
            "Wie kann ich mein Passwort ändern?",
        ),
    ],
)
def test_the_gist(message, gist):
    assert gist_of(message) == gist


def test_paths_and_addresses_are_left_out_but_codes_stay():
    told = "E42 and/or 502 from 10.0.0.7:80 in '/srv/hub/a.db' C:\\hub\\a.db"
    assert without_particulars(told).split() == ["E42", "and/or", "502", "from", "in"]
    assert without_particulars("/srv/hub/a.db") == "/srv/hub/a.db"


def test_any_gist_is_one_short_line_of_the_messages_own_words():
    chance = random.Random(5)
    pieces = [
        "```",
        "\n",
        "\r\n",
        "?",
        "Why",
        "Passwort",
        "ERROR:",
        "10:24:31",
        "灯？",
        "🙂",
        "a/b",
    ]
    for _ in range(200):
        message = " ".join(chance.choices(pieces, k=chance.choice([0, 3, 40, 400])))
        gist = gist_of(message)
        assert len(gist) <= 601 and "\n" not in gist
        assert all(word.rstrip("…") in message for word in gist.split())
        assert bool(gist) == bool(message.strip())
