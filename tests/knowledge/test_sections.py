import re
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from knowledge.contacts import contacts
from knowledge.formats.parsed import ParsedDocument, Part
from knowledge.sections import SectionText, split_chunks, split_sections

# Each @ becomes a word that stands nowhere else.
BLOCKS = [
    "# @",
    "### @ @",
    "@ @.",
    "@ @:",
    "@ " * 12 + "@:",
    "**@ @**",
    "@ @ @. " * 30,
    "- @\n- @:\n  - @",
    "1. @:\n\n   **@**\n\n   " + "@ @. " * 40,
    "- @ @ @\n" * 30,
    "| @ | @ |\n| - | - |\n" + "| @ | @ |\n" * 20,
    "```\n" + "@ @\n" * 30 + "```",
    "> @ @:",
    "---",
]


def sections(markdown, title=""):
    return split_sections(ParsedDocument("a.md", (Part(markdown),), title), 3000)


def test_sections_carry_their_heading_path():
    found = sections(
        "Intro\n# Lamp\n## Care\n### Dust\nWipe it.\n## Specs\n9 W\n\nLamp 2\n===\nNew"
    )
    assert [(each.heading, each.text) for each in found] == [
        ("", "Intro"),
        ("Lamp > Care > Dust", "Wipe it."),
        ("Lamp > Specs", "9 W"),
        ("Lamp 2", "New"),
    ]


def test_a_hash_inside_code_is_no_heading():
    text = "```sh\n# install\nmake\n```\n\n    # indented\n\n~~~\n## other\n~~~"
    assert sections(f"# Setup\n{text}") == [SectionText("Setup", "setup", text)]


def test_the_title_leads_the_path_once():
    assert sections("# Lamp\n## Care\nWipe it.", "Lamp")[0].heading == "Lamp > Care"


def test_a_heading_with_nothing_under_it_is_still_found():
    assert sections("# Closed on Sundays")[0].text == "Closed on Sundays"


def test_anchors_are_the_pages_own():
    found = sections(
        '# Wi-Fi & more\na\n# Wi-Fi & more\nb\n# C {#own}\nc\n# D<a name="tag"></a>\nd'
    )
    assert [each.anchor for each in found] == ["wi-fi--more", "wi-fi--more-1", "own", "tag"]
    assert [each.heading for each in found[2:]] == ["C", "D"]


def test_every_chunk_says_where_it_is_from():
    section = SectionText("Lamp > Care", None, "\n\n".join(["Wipe it with a cloth. " * 4] * 5))
    chunks = split_chunks("user-manuals/lamp.md", section, 200)
    assert len(chunks) > 1
    assert all(chunk.startswith("user manuals > Lamp > Care\nWipe") for chunk in chunks)


def test_each_symptom_is_also_a_chunk_of_its_own():
    table = "| Problem | Fix |\n| - | - |\n| Hums | Tighten it |\n| Blinks | Replug it |"
    whole, *rows = split_chunks("a.md", SectionText("Help", None, table), 1000)
    assert "Hums" in whole and "Blinks" in whole
    assert rows == [
        "Help\nProblem | Fix\nHums | Tighten it",
        "Help\nProblem | Fix\nBlinks | Replug it",
    ]


def test_only_addresses_for_reaching_someone_are_contacts():
    assert contacts(SectionText("CV > Contact", None, "Mail ana@example.org.")) == [
        "ana@example.org"
    ]
    assert contacts(SectionText("Setup", None, "Log in as ana@example.org.")) == []
    assert contacts(SectionText("Claims", None, "Mail help@example.org.")) == ["help@example.org"]


def test_comments_are_no_part_of_a_section():
    example = "Write `<!-- this -->`.\n\n```html\n<!-- or this -->\n```"
    (found,) = sections(
        f"# A\n<!-- a\nsecret -->\n\n[//]: # (secret)\n\nIt<!-- secret --> is.\n\n{example}"
    )
    assert found.text == f"It is.\n\n{example}"


def test_a_lead_in_before_another_is_kept():
    text = "A reset erases all recordings:\n\n**On the camera**\n\n1. Hold the button."
    assert [each.text for each in sections(text)] == [text]


@given(st.lists(st.sampled_from(BLOCKS), max_size=15), st.integers(200, 900), st.integers(100, 400))
def test_no_word_is_missing_from_the_sections_or_the_chunks(shapes, section_size, chunk_size):
    numbers = count()
    markdown = re.sub("@", lambda _: f"w{next(numbers)}", "\n\n".join(shapes))
    found = split_sections(ParsedDocument("a.md", (Part(markdown),)), section_size)
    in_sections = " ".join(f"{each.heading} {each.text}" for each in found)
    in_chunks = " ".join(chunk for each in found for chunk in split_chunks("a", each, chunk_size))

    written = set(re.findall(r"w\d+", markdown))
    assert set(re.findall(r"w\d+", in_sections)) == written
    assert set(re.findall(r"w\d+", in_chunks)) == written
