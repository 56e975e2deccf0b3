import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.verify.facts import facts, known_facts


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        ("50,000 units", "50.000 units"),
        ("50 000 units", "50000 units"),
        ("1.234,50 €", "€1,234.5"),
        ("٣٦ months", "36 months"),
        ("twelve seats for one year", "12 seats for 1 year"),
        ("from 9:00 to 5 p.m.", "from 9 to 17:00"),
        ("on 2027-05-03", "on May 3rd, 2027"),
        ("on Mondays", "every Monday"),
        ("since version 2.4", "since v2.4"),
        ("since 2.4.0", "since 2.4"),
        ("the kettle-x200-steel", "the X200"),
        ("https://www.Kettle.example/help/", "kettle.example/help, on kettle.example"),
    ],
)
def test_a_fact_is_known_in_another_spelling(source, reply):
    assert set() < facts(reply) <= known_facts(source)


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        ("1.5 litres", "15 litres"),
        ("0.500 litres", "500 litres"),
        ("until 5 p.m.", "17 seats"),
        ("at 10.0.3.4", "at 10.0.3.40"),
        ("You may wait 3 days.", "until 3 May"),
        ("https://kettle.example/Help", "https://kettle.example/help"),
    ],
)
def test_a_similar_fact_is_not_known(source, reply):
    assert not facts(reply) <= known_facts(source)


@given(st.text("0139.,:-/ $%apmMvh\n", max_size=30))
def test_a_text_vouches_for_itself(text):
    assert facts(text) <= known_facts(text)
