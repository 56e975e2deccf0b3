"""How much is done for an answer, counted in characters parsed and pairs judged."""

import pytest

from pipelines.verify import draft
from pipelines.verify.verifier import Verifier
from tests.pipelines.verify.helpers import SOURCES, TRUE, Recorder, evidence

REWORDED = "The Glass kettle comes with a 12-month warranty [1]. Repairs cost $39 each [1]. "


@pytest.fixture
def recorder(judge):
    return Recorder(judge)


def stream(verifier, text):
    return [verifier.verify(text[:end], finished=False).text for end in range(0, len(text), 4)]


@pytest.mark.parametrize(
    ("start", "repeated"),
    [("", f"{TRUE} "), ("", f"- {TRUE}\n"), ("```\n", "print(kettles)\n"), ("", "on and ")],
    ids=["paragraph", "list", "code", "one sentence"],
)
def test_a_stream_is_parsed_a_bounded_number_of_times(judge, monkeypatch, start, repeated):
    parsed = []
    ends = draft._ends
    monkeypatch.setattr(draft, "_ends", lambda text: parsed.append(len(text)) or ends(text))
    text = start + repeated * (6000 // len(repeated))
    stream(Verifier(evidence(SOURCES), judge), text)
    assert len(text) < sum(parsed) < 15 * len(text)


def test_a_stream_shows_only_starts_of_the_final_answer(recorder):
    verifier = Verifier(evidence(SOURCES), recorder)
    text = f"{REWORDED}Limescale damage is covered [1]. {TRUE}"
    shown = stream(verifier, text)
    judged = len(recorder.batches)
    final = verifier.verify(text).text
    assert (shown[-1], final) == (REWORDED.strip(), REWORDED + TRUE)
    assert all(map(final.startswith, shown))
    assert len(recorder.batches) == judged


def test_a_retried_stream_starts_over(judge):
    verifier = Verifier(evidence(SOURCES), judge)
    stream(verifier, REWORDED * 2)
    assert stream(verifier, f"{TRUE} And the next sentence")[-1] == TRUE


def test_a_finished_draft_is_judged_in_one_batch(recorder):
    Verifier(evidence(SOURCES), recorder).verify(REWORDED)
    assert len(recorder.batches) == 1


def test_a_sentence_of_the_source_needs_no_judge(recorder):
    assert Verifier(evidence(SOURCES), recorder).verify(TRUE).is_enough
    assert recorder.batches == []


def test_sections_that_are_not_cited_are_not_parsed(judge):
    cited, *others = evidence(SOURCES)
    Verifier([cited, *others], judge).verify("The Glass kettle's warranty is 12 months [1].")
    assert [vars(each).keys() for each in others] == [{"text", "heading", "passage"}] * 3


def test_an_uncited_lie_is_not_tried_against_every_section(recorder):
    sources = {f"Page {name}": f"The {name} kettle is not for a dishwasher." for name in "BCEFGHJK"}
    assert Verifier(evidence(sources), recorder).verify("Wash it in a dishwasher.").removed
    assert sum(map(len, recorder.batches)) == 1
