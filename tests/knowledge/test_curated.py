import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from db.common.errors import FootnoteError
from db.conversations import Dialogue
from knowledge.access import Scope
from knowledge.curated import LONGEST_ANSWER, CuratedAnswerStore
from pipelines.messages import Asker, Place, Question
from pipelines.phrasebook import Phrasebook
from pipelines.settings import VoiceSettings
from pipelines.tickets.desk import TicketDesk
from pipelines.tickets.notices import Notifier
from pipelines.tickets.settings import TicketSettings

SAM = Asker("USAM", "Sam", is_staff=True)


@pytest.fixture
def curated_answers(database):
    return CuratedAnswerStore(database)


def test_a_reply_marked_for_reuse_is_kept_once_its_ticket_is_resolved(database, curated_answers):
    settings = TicketSettings()
    desk = TicketDesk(
        database,
        settings,
        Notifier(settings, "https://help.example", ["discord"]),
        Phrasebook(VoiceSettings()),
    )
    place = Place("discord", Scope(frozenset({"public"})))
    ticket = desk.open(Question("Do you wrap gifts?", place, Asker("101")), Dialogue()).ticket
    desk.reply(ticket.id, SAM, "Let me check.")
    desk.reply(ticket.id, SAM, "Yes, for $4.", reuse=True)
    assert curated_answers.answers() == []

    desk.resolve(ticket.id, SAM)
    desk.resolve(ticket.id, SAM)
    [kept] = curated_answers.answers()
    assert (kept.question, kept.answer, kept.author) == (
        "Do you wrap gifts?",
        "Yes, for $4.",
        "Sam",
    )
    assert (kept.link, kept.is_waiting) == ("https://help.example/tickets/T-1", True)

    desk.reply(ticket.id, SAM, "It is $5 now.", reuse=True)
    assert [each.answer for each in curated_answers.answers()] == ["It is $5 now.", "Yes, for $4."]


def test_bad_input_is_refused_and_changes_nothing(curated_answers):
    kept = curated_answers.write("Why?", "Because.", "Sam")
    for attempt, message in (
        (lambda: curated_answers.write(" ", "Because.", "Sam"), "question is empty"),
        (lambda: curated_answers.edit(kept.id, "How?", "x" * (LONGEST_ANSWER + 1)), "too long"),
        (lambda: curated_answers.publish(kept.id, "two words"), "no audience"),
        (lambda: curated_answers.remove(10**30), "no curated answer"),
    ):
        with pytest.raises(FootnoteError, match=message):
            attempt()
    [stored] = curated_answers.answers()
    assert (stored.question, stored.answer, stored.is_waiting) == ("Why?", "Because.", True)


def test_an_export_can_keep_to_what_an_audience_may_read(curated_answers):
    for audience in ("public", "internal", None):
        curated_answers.write(f"For {audience}?", "Yes.", "Sam", audience=audience)
    assert curated_answers.export().count("## For") == 3
    assert curated_answers.export(frozenset({"public"})).count("## For") == 1


def test_any_question_is_one_heading_in_its_own_words(curated_answers):
    written = curated_answers.write("Why?", "Because.", "Sam")
    curated_answers.write("Last?", "Yes.", "Sam")

    @given(st.text("ab #*_`[]()<>&\\\n!-", min_size=1).filter(str.strip))
    def check(question):
        curated_answers.edit(written.id, question, written.answer)
        tokens = MarkdownIt().parse(curated_answers.export())
        headings = [tokens[at + 1] for at, each in enumerate(tokens) if each.type == "heading_open"]
        shown = ["".join(part.content for part in each.children) for each in headings[1:]]
        assert shown == [" ".join(question.split()), "Last?"]

    check()


@pytest.mark.parametrize(
    "answer", ["Run:\n```\nls", "```ls```", "~~~\nls", "````\n```", "```\nls\n```"]
)
def test_code_in_one_answer_does_not_swallow_the_next(curated_answers, answer):
    curated_answers.write("How?", answer, "Sam")
    curated_answers.write("Last?", "Yes.", "Sam")
    assert "<h2>Last?</h2>" in MarkdownIt().render(curated_answers.export())
