import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.terms import terms, words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Flickering lamps", "the lamp flickers"),
        ("Café", "CAFE"),
        ("50,000", "50000"),
        ("Ｅ４７", "e47"),
    ],
)
def test_spellings_of_one_thing_match(one, other):
    assert set(terms(one)) == set(terms(other))


def test_languages_named_with_signs_stay_apart():
    assert len(set(terms("C C++ C#"))) == 3


def test_a_word_is_found_inside_text_without_spaces():
    assert set(terms("保修")) <= set(terms("本产品保修两年"))


@given(st.text())
def test_a_term_holds_nothing_that_a_query_could_take_for_syntax(text):
    assert not any(set(term) & set("\"'*():^- \n") for term in terms(text))


@given(st.text(st.sampled_from("aZ09 ,._+#-'\n"), max_size=40))
def test_ascii_text_is_split_as_any_other(text):
    assert [*words(text), "e"] == words(f"{text} é")
