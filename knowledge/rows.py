"""A parsed file as database rows, with ids that depend on its place and content alone."""

from collections.abc import Iterator
from dataclasses import replace

from db.base import Base
from db.documents import Chunk, Contact, Document, File, Section
from knowledge.contacts import contacts
from knowledge.formats.parsed import ParsedDocument
from knowledge.formats.text import title_from_path, without_export_id
from knowledge.ids import digest
from knowledge.sections import split_chunks, split_sections
from knowledge.settings import KnowledgeSettings


def document_rows(
    file: File, parsed: ParsedDocument, settings: KnowledgeSettings
) -> Iterator[Base]:
    sections = split_sections(parsed, settings.section_size)
    if parsed.name == file.path and not any(section.heading for section in sections):
        sections = [replace(each, heading=title_from_path(file.path)) for each in sections]
    document = Document(
        id=digest(file.id, parsed.name),
        file_id=file.id,
        name=parsed.name,
        url=parsed.url or (file.url if parsed.name == file.path else None),
    )
    yield document
    # Chunks name their folders, to whose names Notion adds an id.
    place = "/".join(map(without_export_id, parsed.name.split("/")))
    for position, section in enumerate(sections):
        section_id = digest(document.id, position, section.heading, section.text)
        yield Section(
            id=section_id,
            document_id=document.id,
            position=position,
            heading=section.heading,
            anchor=section.anchor,
            text=section.text,
            content_hash=digest(section.heading, section.text),
        )
        yield from (Contact(section_id=section_id, address=found) for found in contacts(section))
        for number, text in enumerate(split_chunks(place, section, settings.chunk_size)):
            yield chunk_row(section_id, number, text)


def chunk_row(section_id: str, position: int, text: str) -> Chunk:
    return Chunk(
        id=digest(section_id, position, text),
        section_id=section_id,
        position=position,
        text=text,
        content_hash=digest(text),
    )
