from hypothesis import given
from hypothesis import strategies as st

from pipelines.verify.lines import lines

PIECES = ["word", "Word", " ", ". ", ":", "\n", "\n\n", "\n- ", "\n    ", "\n1. ", "|", "```", "{%"]


def read(markdown):
    return [(line.above, line.text) for line in lines(markdown)]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_each_line_stands_in_its_source(markdown):
    assert all(line.literal in markdown for line in lines(markdown))


def test_a_cell_is_named_by_its_row_and_its_column():
    assert read("| Plan | Seats | Price |\n|-|-|-|\n| Team | 25 | $49 |") == [
        ("Plan Team,", "Seats: 25"),
        ("Plan Team,", "Price: $49"),
    ]


def test_an_item_is_read_under_what_it_continues():
    assert read("Bring these:\n\n- For the night:\n  - a torch\n- A map")[1:] == [
        ("Bring these:", "For the night:"),
        ("For the night:", "a torch"),
        ("Bring these:", "A map"),
    ]


def test_wrapped_lines_are_joined_and_a_sites_own_syntax_is_left_out():
    markdown = "!!! note\n\n    {% raw %}See the [user\n    guide](/guide) for\n    `boil`."
    assert read(markdown) == [("", "See the user guide for boil.")]


def test_an_item_is_quoted_with_its_marker():
    assert [line.literal for line in lines("- Rinse it. Dry it.")] == ["- Rinse it.", "Dry it."]


def test_text_without_a_full_stop_is_cut_up():
    assert [len(text.split()) for _, text in read("word " * 130)] == [60, 60, 10]
