import re

from hypothesis import given
from hypothesis import strategies as st

from knowledge.markdown.blocks import blocks
from knowledge.markdown.packing import pack

HEADER = "| Part | Price |\n| --- | --- |"
FRAGMENTS = [
    "word",
    "wörd",
    "語",
    " ",
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "# ",
    "```\n",
    "| a | b |\n",
    "| - | - |\n",
    "> ",
    ". ",
    ":",
    "    ",
    "x" * 90,
]
markdown = st.lists(st.sampled_from(FRAGMENTS), max_size=150).map("".join)


def packed(text, budget):
    return pack(blocks(text), budget)


def test_a_block_that_fits_is_never_cut():
    table = HEADER + "".join(f"\n| part {n} | ${n} |" for n in range(8))
    pieces = packed(f"{'Some prose. ' * 12}\n\n{table}", 200)
    assert pieces[1:] == [table]


def test_a_long_table_is_cut_between_rows_under_its_header():
    rows = [f"| part {n} | ${n} |" for n in range(60)]
    pieces = packed("\n".join([HEADER, *rows]), 200)
    assert len(pieces) > 1
    assert all(piece.startswith(HEADER) for piece in pieces)
    assert [row for piece in pieces for row in piece.split("\n")[2:]] == rows


def test_a_long_list_is_cut_between_items_under_its_lead_in():
    items = [f"- Item {n}\n  with a second line" for n in range(30)]
    pieces = packed("You will need:\n\n" + "\n".join(items), 200)
    assert all(piece.startswith("You will need:\n\n- Item") for piece in pieces)
    assert all(sum(item in piece for piece in pieces) == 1 for item in items)


def test_long_code_is_fenced_again_in_each_piece():
    lines = [f"print({n})" for n in range(80)]
    pieces = packed("\n".join(["```python", *lines, "```"]), 200)
    assert all(piece.startswith("```python\n") and piece.endswith("\n```") for piece in pieces)
    assert [line for piece in pieces for line in piece.split("\n")[1:-1]] == lines


def test_a_lead_in_moves_on_with_the_list_that_it_introduces():
    pieces = packed(
        f"{'Some prose. ' * 14}\n\nTo reset it:\n\n1. Unplug it.\n2. Plug it in again.", 200
    )
    assert pieces[1] == "To reset it:\n\n1. Unplug it.\n2. Plug it in again."


@given(markdown, st.integers(100, 400))
def test_pieces_keep_to_the_budget_and_lose_no_word(text, budget):
    pieces = packed(text, budget)
    assert all(len(piece) <= budget for piece in pieces)
    for letter in "wö語x":
        assert "".join(pieces).count(letter) >= text.count(letter)


@given(markdown)
def test_blocks_are_literal_and_hold_all_of_the_text(text):
    found = [block.text for block in blocks(text)]
    assert all(each in text for each in found)
    assert re.sub(r"\s", "", "".join(found)) == re.sub(r"\s", "", text)
