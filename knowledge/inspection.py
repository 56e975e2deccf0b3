"""A document as Footnote holds it."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from db.database import Database
from db.documents import (
    SUMMARY_POSITION,
    Chunk,
    Document,
    Section,
    Source,
    document_outline,
    documents_ending_with,
)
from db.errors import FootnoteError
from knowledge.search import section_link
from knowledge.sources.address import locate


@dataclass(frozen=True)
class SectionView:
    heading: str
    url: str | None
    text: str
    summary: str | None
    chunks: list[str]


@dataclass(frozen=True)
class DocumentView:
    document: str
    source: str
    audience: str
    sections: list[SectionView]


def inspect_documents(database: Database, name: str) -> list[DocumentView]:
    """Those of that name or path, or else those whose name ends with it."""
    path = locate(name).location
    with database.read() as session:
        candidates = documents_ending_with(session, PurePosixPath(name).name)
        found = [
            (document, source)
            for document, source in candidates
            if name == document.name or path in _paths(document, source)
        ] or [
            each for each in candidates if f"/{each[0].name}".lower().endswith(f"/{name.lower()}")
        ]
        if not found:
            raise FootnoteError("No document has that name. Give it as an answer cites it.")
        return [
            DocumentView(
                document.name,
                source.location,
                source.audience,
                [
                    _section_view(document, section, chunks)
                    for section, chunks in document_outline(session, document.id).items()
                ],
            )
            for document, source in found
        ]


def _paths(document: Document, source: Source) -> tuple[str | None, ...]:
    return document.url, source.location, f"{source.location}/{document.name}"


def _section_view(document: Document, section: Section, chunks: list[Chunk]) -> SectionView:
    texts = {chunk.position: chunk.text for chunk in chunks}
    summary = texts.pop(SUMMARY_POSITION, "").partition("\n")[2] or None
    link = section_link(document, section)
    return SectionView(section.heading, link, section.text, summary, list(texts.values()))
