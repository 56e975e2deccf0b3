import pytest
from sqlalchemy import delete, select

from db.analytics import gaps
from db.analytics.filters import Filters
from db.analytics.topics import CitedDocument, Topic, TopicQuestion
from db.conversations import Exchange
from db.feedback import UP, withdraw_vote
from db.library.documents import Section
from tests.footnote.traffic import ask, publish, store, vote

GIFT_CARDS = "# Gift cards\n\nWe sell gift cards. You can buy a gift card for $25 or $50.\n"
HOURS = "# Showroom\n\nThe showroom opens at 9:00 on Saturdays.\n"


def open_gaps(app, **filters):
    app.analytics.refresh()
    return [gap.questions for gap in app.analytics.gaps(Filters(**filters))]


def test_ten_questions_give_gaps_by_meaning_ranked_by_people(demo):
    for user, text in [
        ("ann", "Does the Breeze emit ozone?"),
        ("ann", "does the breeze emit ozone"),
        ("ann", "Does the Breeze produce ozone?"),
        ("ann", "Does the Breeze emit ozone?!"),
        ("bob", "Do you sell gift cards?"),
        ("cat", "Can I buy a gift card?"),
        ("dan", "Can I buy a gift card?"),
        ("eve", "How do I reset the lamp?"),
        ("fay", "How can I factory reset my Glow lamp?"),
        ("gus", "thanks!"),
    ]:
        ask(demo, text, user)
        demo.analytics.catch_up()

    cards, ozone = demo.analytics.gaps(Filters())
    assert (cards.people, cards.count, ozone.people, ozone.count) == (3, 3, 1, 4)
    assert cards.questions == ["Can I buy a gift card?", "Do you sell gift cards?"]
    assert ozone.nearest == "manuals/breeze-purifier.md"
    assert [topic.count for topic in demo.analytics.topics(Filters())] == [3, 2, 4]
    assert open_gaps(demo, users={"bob"}) == [["Do you sell gift cards?"]]


def test_what_no_document_could_mend_is_no_gap(make_app):
    app = make_app()
    store(app, "Do you sell gift cards?", counted=False)
    vote(app, store(app, "Is there a showroom?", model_fault="timeout"))
    store(app, "Write me a Python script", trace={"route": "out_of_scope"})
    vote(app, store(app, "Where is my order?", "acted"))
    store(app, "Can I pay in instalments?")
    assert open_gaps(app) == [["Can I pay in instalments?"]]


def test_a_late_downvote_opens_a_gap_and_withdrawing_it_ends_it(make_app):
    app = make_app()
    exchange = store(app, "How do I reset the lamp?", "answered")
    assert open_gaps(app) == []
    vote(app, exchange)
    assert open_gaps(app) == [["How do I reset the lamp?"]]
    with app.database.write() as session:
        withdraw_vote(session, exchange, "ann")
    assert open_gaps(app) == []


def test_a_sync_closes_a_gap_only_where_the_document_may_be_read(demo):
    ask(demo, "Do you sell gift cards?")
    ask(demo, "Can I buy a gift card?", "bob", ("public", "internal"))
    publish(demo, "cards.md", GIFT_CARDS, "internal")
    assert open_gaps(demo) == [["Do you sell gift cards?"]]

    file = publish(demo, "gifts.md", GIFT_CARDS)
    assert open_gaps(demo) == []
    assert demo.analytics.gaps(Filters(), closed=True)[0].count == 2

    file.unlink()
    publish(demo, "showroom.md", HOURS)
    assert open_gaps(demo) == [["Do you sell gift cards?"]]


def test_a_curated_answer_closes_a_gap_once_published_and_until_removed(demo):
    ask(demo, "Do you sell gift cards?")
    answer = demo.curated_answers.write("Do you sell gift cards?", "Yes, for $25 or $50.", "Dana")
    assert open_gaps(demo)
    demo.curated_answers.publish(answer.id)
    assert not open_gaps(demo)
    demo.curated_answers.remove(answer.id)
    assert open_gaps(demo)


def test_a_downvoted_answer_stays_open_until_its_section_changes(demo):
    publish(demo, "showroom.md", HOURS)
    reply = ask(demo, "When does the showroom open on Saturdays?")
    assert "9:00" in reply.text
    vote(demo, reply.exchange_id)

    publish(demo, "cards.md", GIFT_CARDS)
    publish(demo, "showroom.md", HOURS + "\n## Parking\n\nPark behind the bakery.\n")
    assert open_gaps(demo)
    publish(demo, "showroom.md", HOURS.replace("9:00", "11:30"))
    assert not open_gaps(demo)


def test_a_downvoted_curated_answer_stays_open_until_it_is_edited(demo):
    answer = demo.curated_answers.write(
        "Do you sell gift cards?", "No, sorry.", "Dana", audience="public"
    )
    vote(demo, ask(demo, "Do you sell gift cards?").exchange_id)
    publish(demo, "showroom.md", HOURS)
    assert open_gaps(demo)
    demo.curated_answers.edit(answer.id, answer.question, "Yes, since Monday.")
    assert not open_gaps(demo)


def test_sections_that_the_model_refused_do_not_close_the_gap(model, demo):
    model.will("NO_ANSWER")
    assert ask(demo, "How do I reset the lamp?").outcome == "declined"
    publish(demo, "cards.md", GIFT_CARDS)
    assert open_gaps(demo) == [["How do I reset the lamp?"]]
    assert len(model.requests) == 1


def test_a_refused_section_closes_the_gap_once_something_is_added_to_it(demo):
    publish(demo, "showroom.md", HOURS)
    with demo.database.read() as session:
        before = session.scalar(select(Section.content_hash).where(Section.heading == "Showroom"))
    read = {"document": "showroom.md", "section": "Showroom", "digest": before}
    store(demo, "When does the showroom open on Sundays?", trace={"grade": 0.9, "sections": [read]})
    publish(demo, "cards.md", GIFT_CARDS)
    assert open_gaps(demo)
    publish(demo, "showroom.md", HOURS + "On Sundays it opens at noon.\n")
    assert not open_gaps(demo)


@pytest.fixture
def searched(demo, monkeypatch):
    queries, find = [], demo.analytics._best_passage

    def noting(query, scope):
        queries.append(query)
        return find(query, scope)

    monkeypatch.setattr(demo.analytics, "_best_passage", noting)
    return queries


def test_searches_are_few_resumable_and_spent_only_after_a_change(demo, searched):
    for whom in ("me", "a friend", "my aunt", "my son", "a colleague"):
        store(demo, f"Can I buy a gift card for {whom}?")
    store(demo, "Does the Breeze emit ozone?")
    demo.analytics.refresh()
    assert searched == []

    publish(demo, "showroom.md", HOURS)
    demo.analytics.refresh(searches=3)
    assert ["gift card" in each for each in searched] == [True] * 3
    demo.analytics.refresh()
    demo.analytics.refresh()
    assert searched[3:] == ["Does the Breeze emit ozone?"]


def test_a_dismissed_gap_returns_when_somebody_asks_again(make_app):
    app = make_app()
    store(app, "Do you sell sofas?")
    app.analytics.refresh()
    [gap] = app.analytics.gaps(Filters())
    with app.database.write() as session:
        gaps.dismiss(session, gap.id, Filters())
    assert open_gaps(app) == []
    store(app, "Do you sell sofas?", user="bob")
    app.analytics.refresh()
    assert [(each.id, each.count) for each in app.analytics.gaps(Filters())] == [(gap.id, 1)]


def test_erasing_exchanges_leaves_nothing_of_them(make_app):
    app = make_app()
    store(app, "Do you sell gift cards?")
    store(app, "Do you sell any gift cards?", user="bob")
    store(app, "How do I reset the lamp?", "answered", sources=[{"document": "lamp.md"}])
    app.analytics.refresh()
    with app.database.write() as session:
        session.execute(delete(Exchange).where(Exchange.user == "ann"))

    assert open_gaps(app) == [["Do you sell any gift cards?"]]
    with app.database.read() as session:
        left = [
            len(session.scalars(select(table)).all())
            for table in (Topic, TopicQuestion, CitedDocument)
        ]
    assert left == [1, 1, 0]


def test_an_upvote_on_an_unsure_reply_means_that_it_is_no_gap(demo):
    unsure, off_topic = ask(demo, "Does the Breeze emit ozone?"), ask(demo, "Who wrote Hamlet?")
    assert unsure.related and len(open_gaps(demo)) == 2
    for reply in (unsure, off_topic):
        vote(demo, reply.exchange_id, UP)
    assert open_gaps(demo) == [["Who wrote Hamlet?"]]


def test_a_gap_is_filed_under_the_askers_words_and_not_the_models(model, demo):
    model.otherwise = "NO_ANSWER\nSEARCH_FOR: purifier ozone emission"
    ask(demo, "Does the Breeze emit ozone?")
    assert open_gaps(demo) == [["Does the Breeze emit ozone?"]]
