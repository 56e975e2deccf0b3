from db.analytics.filters import Filters
from pipelines.messages import Outcome
from tests.footnote.traffic import ask
from tests.footnote.web.helpers import texts

COTTAGE = (
    "Hi all! We bought an old stone cottage in Wales last autumn and have been doing it up room "
    "by room. The builders left on Friday, and my partner is delighted. Her parents are coming "
    "to stay, and we want the garden to look its best.\n```\n{}\n```\nAny ideas?"
)
SCHOOL = (
    "Dear team,\n\nI am the caretaker of a primary school with nine classrooms. The governors "
    "approved the purchase in May, and the children come back next week.\n\n"
    "{}\n\nWhat should I do?\n\nRegards,\nOmar"
)
ERROR = "Error: connect ECONNREFUSED 10.1.0.4:5432"
SAME = "Error: connect ECONNREFUSED 192.168.1.20:5432"
OTHER = "Error: connect ECONNREFUSED 10.1.0.4:1883"
ANSWER = "Start the database first."


def test_an_answer_under_the_prefilled_title_closes_the_gap_and_serves_the_next_post(visit, demo):
    assert ask(demo, COTTAGE.format(ERROR)).outcome is Outcome.DECLINED
    demo.analytics.refresh()
    [gap] = demo.analytics.gaps(Filters())
    visitor = visit(demo).log_in()
    [title] = texts(visitor.get(f"/gaps/{gap.id}"), "textarea[name=question]")
    assert title == ERROR

    visitor.submit(f"/gaps/{gap.id}/answer", question=title, answer=ANSWER, audience="public")

    assert demo.analytics.gaps(Filters()) == []
    assert [each.id for each in demo.analytics.gaps(Filters(), closed=True)] == [gap.id]
    assert ANSWER in ask(demo, SCHOOL.format(SAME), "omar").text
    assert ask(demo, COTTAGE.format(OTHER), "gwen").outcome is Outcome.DECLINED
