import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.markdown.sentences import sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["It weighs 1.1 kg. ", "Is that all? ", "Yes!"],
        ["Ask Dr. Lee, e.g. On Monday."],
        ["It is red. [1] ", "It is small [2, 3]."],
        ["这是灯。", "它很亮。"],
        ["Opening hours\n", "Monday to Friday"],
        ["This sentence is long enough to have been wrapped by an editor at\nLarkspur."],
    ],
)
def test_splits_where_a_reader_would(expected):
    assert sentences("".join(expected)) == expected


@given(st.text("ab A.!?。\n[1]", max_size=80))
def test_sentences_join_up_again(text):
    assert "".join(sentences(text)) == text
