"""Adds sources, brings them up to date and removes them."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from db.common.errors import FootnoteError
from db.engine.base import now
from db.engine.database import Database
from db.library.documents import (
    File,
    Source,
    count_chunks,
    count_documents,
    file_paths,
    files_by_path,
    remove_source,
    update_source,
)
from db.library.file_versions import delete_hidden
from db.library.summaries import drop_unused_summaries
from db.library.tasks import clear_progress
from db.library.vector_cache import drop_unused_vectors
from knowledge.access import Scope
from knowledge.activity import ProgressRecorder, RemovalRequestedError
from knowledge.catalog import Catalog, skipped_column
from knowledge.editor import SourceEditor
from knowledge.index_repair import IndexRepair
from knowledge.indexer import Indexer
from knowledge.ingestion import Ingester, SyncReport
from knowledge.parsing import FileParser
from knowledge.progress import OnProgress, ignore_progress
from knowledge.settings import KnowledgeSettings, SourceOptions, SyncSettings
from knowledge.sources.address import UPLOAD, SourceAddress
from knowledge.sources.confinement import Confinement
from knowledge.sources.kinds import source_kinds
from knowledge.sources.listing import Listing, SourceKind, SyncContext
from knowledge.throttle import SyncThrottle
from knowledge.workers.refusals import Refusals


class Library:
    """What the commands and the scheduler call to change the sources."""

    def __init__(
        self,
        database: Database,
        indexer: Indexer,
        throttle: SyncThrottle,
        folder: Path,
        knowledge: KnowledgeSettings,
        sync: SyncSettings,
        connectors: Mapping[str, SourceKind],
        confinement: Confinement,
    ) -> None:
        self._database = database
        self._indexer = indexer
        self._ingester = Ingester(database, indexer)
        self._throttle = throttle
        self._folder = folder
        self._knowledge = knowledge
        self._sync = sync
        self._confinement = confinement
        self.catalog = Catalog(database, indexer.name, knowledge, sync.schedule)
        self.repair = IndexRepair(database, indexer)
        self.kinds = source_kinds(database, self.catalog.widen, connectors)

    def editor(self, scope: Scope) -> SourceEditor:
        """For an admin of the dashboard who has these audiences."""
        return SourceEditor(self._database, self.catalog, self._confinement, scope)

    def register(
        self,
        addresses: Sequence[SourceAddress],
        audience: str | None = None,
        on_progress: OnProgress = ignore_progress,
        restricted_audience: str | None = None,
        **options: Any,
    ) -> None:
        """Adds or changes sources without visiting them. `options` are fields of SourceOptions.

        An empty `restricted_audience` deletes the restricted items, and leaves them out again.
        """
        for source in self.catalog.register(addresses, audience, options, restricted_audience):
            # Now, for the source may be slow, unreachable or in the middle of another sync.
            self.relabel(source, on_progress)
        for address in addresses if restricted_audience == "" else ():
            if part := self.catalog.restricted_part(self.catalog.find(address.location)):
                self.remove(part, on_progress)

    def relabel(self, source: Source, on_progress: OnProgress = ignore_progress) -> None:
        """Copies a new audience into the index. Until then, that audience does not find it."""
        self._indexer.mirror(source.id, on_progress)

    def ingest(
        self,
        location: str | SourceAddress,
        audience: str | None = None,
        on_progress: OnProgress = ignore_progress,
        **options: Any,
    ) -> SyncReport:
        address = self.catalog.locate(location) if isinstance(location, str) else location
        self.register([address], audience, on_progress, **options)
        source = self.catalog.find(address.location)
        self.forget_refusals(source)
        try:
            return self.sync(source, on_progress)
        except FootnoteError:
            if source.synced_at is None and source.kind != UPLOAD and not self._has_text(source):
                for part in self._parts(source):
                    self._forget(part)  # A mistyped location leaves nothing behind.
            raise

    def sync(self, source: Source, on_progress: OnProgress = ignore_progress) -> SyncReport:
        source = self.catalog.whole(source)
        with self._turn(source, on_progress):
            try:
                recorder = ProgressRecorder(self._database, source.id, on_progress)
                report = self._refresh(source, recorder)
            except RemovalRequestedError:
                raise FootnoteError(f"{source.location} is being removed.") from None
            except (FootnoteError, OSError) as error:
                self.note_failure(source, str(error))
                raise FootnoteError(str(error)) from error
            with self._database.write() as session:
                clear_progress(session, source.id)
                for each in filter(None, (report, report.restricted_part)):
                    ended = {"tried_at": now(), "synced_at": now(), "skipped": _skipped(each)}
                    update_source(session, each.source_id, failure=None, **ended)
        return report

    def forget_refusals(self, source: Source) -> None:
        """Has the next sync try at once the files that a scheduled one leaves for a day."""
        for part in self._parts(source):
            Refusals(self._folder / part.id).clear()

    def note_failure(self, source: Source, cause: str) -> None:
        parts = self._parts(source)
        with self._database.write() as session:
            clear_progress(session, source.id)
            for part in parts:
                update_source(session, part.id, tried_at=now(), failure=cause)

    def is_syncing(self, source: Source) -> bool:
        """In any process that shares the database."""
        with self._database.lock(source.id, wait=False) as free:
            return not free

    def index(self, source: Source, on_progress: OnProgress = ignore_progress) -> int:
        """Brings the index up to date without visiting the source. Returns what it embedded."""
        with self._turn(source, on_progress):
            return self._indexer.catch_up(source.id, on_progress)

    def reindex(self, on_progress: OnProgress = ignore_progress) -> int:
        """Builds the index anew from SQL. Returns how many texts had no cached vector."""
        # All sources are searchable again before any waits for an embedder.
        self.repair.rebuild(on_progress)
        self._prune_vectors()
        return sum(self.index(source, on_progress) for source in self.catalog.sources())

    def remove(self, source: Source, on_progress: OnProgress = ignore_progress) -> None:
        parts = self._parts(source)
        for part in parts:
            self._forget(part, on_progress)
        try:
            for part in parts:
                self._indexer.mirror(part.id)
        except FootnoteError as error:
            raise FootnoteError(
                f"{source.location} is removed and will not be cited, but is still in the index. "
                f"{error} Then run: footnote reindex"
            ) from error

    def count_documents(self, audience: str | None = None, source_id: str | None = None) -> int:
        with self._database.read() as session:
            return count_documents(session, audience=audience, source_id=source_id)

    def _parts(self, source: Source) -> list[Source]:
        """The source, after that of its restricted items if it has one."""
        return list(filter(None, (self.catalog.restricted_part(source), source)))

    def _refresh(self, source: Source, on_progress: OnProgress) -> SyncReport:
        current, known = self._stored(source)
        part = self.catalog.restricted_part(source)
        options = SourceOptions(**current.options)
        context = SyncContext(
            location=current.location,
            options=options,
            knowledge=self._knowledge,
            sync=self._sync,
            cache=self._folder / source.id,
            known=_links(known),
            on_progress=on_progress,
            known_restricted=_links(self._stored(part)[1]) if part else None,
            confinement=self._confinement.for_source(options.added_by),
        )
        listing = self.kinds[current.kind].listing(context)
        report = self._store(source, listing, on_progress)
        if part and listing.restricted:
            with self._turn(part, on_progress):
                report.restricted_part = self._store(part, listing.restricted, on_progress)
        self._check(source, listing, report)
        return report

    def _stored(self, source: Source) -> tuple[Source, Mapping[str, File]]:
        """The source as it is now, and its files by path."""
        with self._database.read() as session:
            if current := session.get(Source, source.id):
                return current, files_by_path(session, source.id)
        raise FootnoteError(f"{source.location} has just been removed.")

    def _store(self, source: Source, listing: Listing, on_progress: OnProgress) -> SyncReport:
        current, known = self._stored(source)
        report = SyncReport(source.id, current.location, current.audience)
        new_files = len(listing.files) - len(known)
        parser = FileParser(self._knowledge, self._throttle, self._folder / source.id, new_files)
        with closing(parser):
            self._ingester.store(listing, known, parser, report, on_progress)
        report.embedded = self._indexer.catch_up(source.id, on_progress)
        if report.changed or report.removed:
            self._prune_vectors(source)
        report.documents = self.count_documents(source_id=source.id)
        return report

    def _check(self, source: Source, listing: Listing, report: SyncReport) -> None:
        """Raises if the sync ended early, or left the source with nothing to answer from."""
        if failure := report.failure or (report.restricted_part and report.restricted_part.failure):
            raise FootnoteError(failure)
        causes = [f"{path}: {cause}" for path, cause in report.skipped.items()]
        if report.restricted:
            causes.insert(
                0,
                f"Drafts and restricted items ({report.restricted}) are left out. "
                "To read them, give --restricted-audience NAME.",
            )
        if (listing.files or causes or listing.passed_over) and not self._has_text(source):
            with self._database.write() as session:
                update_source(session, source.id, skipped=_skipped(report))
            causes.append("Its files are empty, in other formats, or pages that need JavaScript.")
            raise FootnoteError(f"{source.location} has no readable text. {causes[0]}")

    def _prune_vectors(self, finished: Source | None = None) -> None:
        """Not while a sync is under way: it deletes a renamed file before it stores it again."""
        others = (each for each in self.catalog.sources() if not finished or each.id != finished.id)
        if not any(each.indexed_as is None and self.is_syncing(each) for each in others):
            drop_unused_vectors(self._database)

    def _has_text(self, source: Source) -> bool:
        parts = self._parts(source)
        with self._database.read() as session:
            return any(count_chunks(session, part.id) for part in parts)

    def _forget(self, source: Source, on_progress: OnProgress = ignore_progress) -> None:
        with self._turn(source, on_progress):
            with self._database.read() as session:
                paths = file_paths(session, source.id)
            self._ingester.hide(source.id, paths)
            with suppress(FootnoteError):  # Now, or they crowd out other results meanwhile.
                self._indexer.mirror(source.id)
            delete_hidden(self._database, source.id)
            drop_unused_summaries(self._database, source.id)
            self._prune_vectors(source)
            with self._database.write() as session:
                remove_source(session, source.id)
            shutil.rmtree(self._folder / source.id, ignore_errors=True)
            Refusals(self._folder / source.id).clear()

    @contextmanager
    def _turn(self, source: Source, on_progress: OnProgress) -> Iterator[None]:
        """One writer for each source. The system frees the lock of a process that dies."""
        if self.is_syncing(source):
            on_progress("Waiting for another sync", 0, 1)
        self._folder.mkdir(exist_ok=True)
        with self._database.lock(source.id):
            yield


def _skipped(report: SyncReport) -> dict[str, Any]:
    return skipped_column(report.skipped, report.passed_over, report.restricted)


def _links(files: Mapping[str, File]) -> dict[str, str | None]:
    return {path: file.url for path, file in files.items()}
