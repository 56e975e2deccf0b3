from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from PIL import Image

from knowledge.formats import office, parse
from knowledge.formats.parsed import UnreadableError
from tests.knowledge.formats.samples import saved, word_file


def markdown(document):
    return parse("a.docx", saved(document))[0].parts[0].markdown


def test_a_word_file_keeps_its_structure():
    document = word_file(
        ("Handbook", "Title"),
        ("Leave", "Heading 2"),
        ("# of days: 25 <b>", None),
        ("Ask", "List Number"),
        ("Go", "List Number"),
    )
    document.sections[0].header.paragraphs[0].text = "Confidential"
    table = document.add_table(3, 3)
    for row, cells in enumerate(
        [("Kind", "Site", "Days"), ("Paid", "Oslo", "25"), ("", "Rome", "26")]
    ):
        for column, text in enumerate(cells):
            table.cell(row, column).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert parse("a.docx", saved(document))[0].title == "Handbook"
    assert markdown(document) == (
        "# Handbook\n\n## Leave\n\n\\# of days: 25 <b>\n\n1. Ask\n2. Go\n\n"
        "| Kind | Site | Days |\n| --- | --- | --- |\n| Paid | Oslo | 25 |\n| Paid | Rome | 26 |"
    )


def test_bold_lines_are_the_headings_of_a_file_without_any():
    document = word_file()
    document.add_paragraph().add_run("Returns").bold = True
    document.add_paragraph("Within ").add_run("30 days").bold = True
    assert markdown(document) == "## Returns\n\nWithin **30 days**"


def test_a_word_file_of_pictures_is_named_as_a_scan():
    picture = BytesIO()
    Image.new("L", (4, 4)).save(picture, "PNG")
    document = word_file()
    document.add_picture(picture)
    with pytest.raises(UnreadableError, match="OCR"):
        markdown(document)


@pytest.mark.parametrize("path", ["a.docx", "a.xlsx"])
def test_unreadable_office_files_are_named_with_their_cause(path, monkeypatch):
    with pytest.raises(UnreadableError, match="encrypted"):
        parse(path, bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600))
    with pytest.raises(UnreadableError, match="damaged"):
        parse(path, saved(word_file())[:-200])

    monkeypatch.setattr(office, "MAX_UNPACKED_MEGABYTES", 1)
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("large.xml", bytes(1_000_001))
    with pytest.raises(UnreadableError, match="unpacks to more than 1 MB"):
        parse(path, file.getvalue())
