"""Adds sources and brings them up to date."""

from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from more_itertools import chunked

from db.base import Base, now
from db.database import Database
from db.documents import File, Source, all_sources, count_documents, fingerprints, remove_files
from db.errors import FootnoteError
from knowledge.access import INTERNAL, audience_name
from knowledge.formats import parse
from knowledge.formats.parsed import UnreadableError
from knowledge.ids import digest
from knowledge.indexer import Indexer, OnProgress
from knowledge.rows import document_rows
from knowledge.settings import KnowledgeSettings
from knowledge.sources.folder import Folder

_FILES_PER_TRANSACTION = 50


@dataclass
class SyncReport:
    location: str
    audience: str
    documents: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    embedded: int = 0
    unreadable: dict[str, str] = field(default_factory=dict)


class Library:
    def __init__(self, database: Database, indexer: Indexer, settings: KnowledgeSettings) -> None:
        self._database = database
        self._indexer = indexer
        self._settings = settings

    def ingest(
        self,
        location: str,
        audience: str | None = None,
        on_progress: OnProgress = lambda *_: None,
    ) -> SyncReport:
        location = str(Path(location).expanduser().resolve())
        folder = Folder(location, self._settings.max_file_mb)
        paths = folder.paths()
        if not paths:
            raise FootnoteError(f"{location} holds no file that Footnote can read.")
        source = self._register(location, audience and audience_name(audience))
        report = SyncReport(location, source.audience)
        self._store_changes(source, folder, paths, report, on_progress)
        report.embedded = self._indexer.catch_up(source, on_progress)
        with self._database.write() as session:
            session.get_one(Source, source.id).synced_at = now()
            report.documents = count_documents(session, source_id=source.id)
        return report

    def count_documents(self, audience: str | None = None) -> int:
        with self._database.read() as session:
            return count_documents(session, audience=audience)

    def _register(self, location: str, audience: str | None) -> Source:
        with self._database.write() as session:
            source = session.get(Source, digest(location)) or Source(
                id=digest(location), location=location, kind="folder", audience=INTERNAL
            )
            audience = audience or source.audience
            for other in all_sources(session):
                if other is not source and other.audience != audience and _overlap(source, other):
                    raise FootnoteError(
                        f"{location} overlaps {other.location}, whose audience is "
                        f"{other.audience}. Give both one audience, or keep them apart."
                    )
            source.audience = audience
            session.add(source)
        return source

    def _store_changes(
        self,
        source: Source,
        folder: Folder,
        paths: list[str],
        report: SyncReport,
        on_progress: OnProgress,
    ) -> None:
        with self._database.write() as session:
            known = fingerprints(session, source.id)
            gone = known.keys() - set(paths)
            remove_files(session, source.id, gone)
        report.removed = len(gone)
        for batch in chunked(enumerate(paths, 1), _FILES_PER_TRANSACTION):
            changes: dict[str, list[Base]] = {}
            for done, path in batch:
                try:
                    if rows := self._rows(source, path, folder.read(path), known.get(path)):
                        changes[path] = rows
                    else:
                        report.unchanged += 1
                except UnreadableError as error:
                    report.unreadable[path] = str(error)
                on_progress("Reading", done, len(paths))
            with self._database.write() as session:
                remove_files(session, source.id, changes.keys() & known.keys())
                session.add_all(row for rows in changes.values() for row in rows)
            report.added += len(changes.keys() - known.keys())
            report.changed += len(changes.keys() & known.keys())

    def _rows(self, source: Source, path: str, content: bytes, known: str | None) -> list[Base]:
        settings = self._settings
        fingerprint = digest(sha256(content).digest(), settings.section_size, settings.chunk_size)
        if fingerprint == known:
            return []
        file = File(
            id=digest(source.id, path), source_id=source.id, path=path, fingerprint=fingerprint
        )
        documents = parse(path, content)
        return [file, *(row for each in documents for row in document_rows(file, each, settings))]


def _overlap(one: Source, other: Source) -> bool:
    first, second = Path(one.location), Path(other.location)
    return first.is_relative_to(second) or second.is_relative_to(first)
