"""What every kind of source is given, and what it gives back."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol

from knowledge.formats.parsed import Reader, UnreadableError
from knowledge.progress import OnProgress
from knowledge.settings import KnowledgeSettings, SourceOptions, SyncSettings
from knowledge.sources.confinement import Confinement
from knowledge.sources.selection import Selection
from knowledge.workers.pool import Result, WorkerPool

MEGABYTE = 2**20


def check_size(size: int, settings: KnowledgeSettings) -> None:
    if size > (limit := settings.max_file_mb) * MEGABYTE:
        raise UnreadableError(f"It is over {limit:g} MB. Raise knowledge.max_file_mb.")


@dataclass(frozen=True)
class SyncContext:
    """One sync of one source."""

    location: str
    options: SourceOptions
    knowledge: KnowledgeSettings
    sync: SyncSettings
    cache: Path
    """A folder of the source's own, beside those of the others. It may be lost between visits."""
    known: Mapping[str, str | None]
    """The link of each file from earlier visits, by path."""
    on_progress: OnProgress
    known_restricted: Mapping[str, str | None] | None = None
    """As `known`, for restricted items. None unless they have been given an audience."""
    confinement: Confinement | None = None
    """Set for a source that was added in the dashboard."""

    @cached_property
    def selection(self) -> Selection:
        return self.options.selection(self.knowledge)

    def check_size(self, size: int) -> None:
        check_size(size, self.knowledge)

    def in_worker(self, function: Callable[..., Result], *arguments: object) -> Result:
        """For parsing that a listing needs. Raises UnreadableError past the limits of a file."""
        with closing(WorkerPool(self.knowledge, self.cache)) as workers:
            return workers.run(function, *arguments)


@dataclass(frozen=True)
class SourceFile:
    """A file or page of a source, whose content is read on demand."""

    path: str
    read: Callable[[], bytes]
    """May raise UnreadableError."""
    url: str | None = None
    suffix: str = ""
    """Names the format, where the path does not."""
    version: str | None = None
    """Stands in for the content in telling whether it changed, which saves a download."""
    reader: Reader | None = None
    """Parses it, in place of its format's reader."""


@dataclass
class Listing:
    """A known path that is neither among `files` nor `kept` has been deleted."""

    files: list[SourceFile] = field(default_factory=list)
    kept: set[str] = field(default_factory=set)
    """Paths that could not be checked this time."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The cause, by the file or folder that it concerns."""
    passed_over: Counter[str] = field(default_factory=Counter)
    """How many files are in no format that is read, by suffix: ".py", or "" for none."""
    restricted: "Listing | None" = None
    """The drafts and restricted items, where they have been given an audience."""
    restricted_count: int = 0
    """How many such items are left out, where they have not."""
    failure: str | None = None
    """Why the listing is only partial. Its files are stored, and then the sync fails."""


class SourceKind(Protocol):
    """Lists the files of one kind of source."""

    def listing(self, context: SyncContext) -> Listing:
        """Raises FootnoteError if the source is unreachable, or empty and should not be."""
