"""The list of sources: adding one, finding one, and the state of each."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote, urljoin

from pydantic import ValidationError
from sqlalchemy.orm import Session

from db.common.errors import FootnoteError
from db.engine.base import now
from db.engine.database import Database
from db.library.documents import Source, all_sources, count_documents, file_paths
from db.library.file_versions import hide_files
from knowledge.access import INTERNAL, PUBLIC, RESTRICTED_MARK, audience_name
from knowledge.ids import digest
from knowledge.schedule import next_time
from knowledge.settings import KnowledgeSettings, SourceOptions
from knowledge.sources.address import UPLOAD, SourceAddress, locate, overlap
from knowledge.sources.connectors import CONNECTOR_NAMES
from knowledge.sources.connectors.address import locate_service
from knowledge.sources.names import short_name
from knowledge.sources.site.selection import SiteSelection

SHORT_ID = 8
# A sync may wait for others, and then take a while itself.
OVERDUE_AFTER = timedelta(hours=1)
# In Source.skipped, the key that no path can be holds what is only counted.
_COUNTS = ""
_NOT_ON_DISK = (UPLOAD, *CONNECTOR_NAMES)
_KIND_NAMES = {"site": "a site", "git": "a repository"}


@dataclass(frozen=True)
class SourceStatus:
    """The state of a source. All of it is safe to show."""

    id: str
    location: str
    kind: str
    audience: str
    state: str
    """ok, failing, unfinished (it is not wholly indexed) or outdated (it needs reindexing)."""
    documents: int
    failure: str | None
    skipped: dict[str, str]
    schedule: str
    synced_at: datetime | None
    changed_at: datetime | None
    next_sync_at: datetime | None
    base_url: str
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    incomplete: bool
    """Whether its last sync skipped something. Scripts rely on `state`, which stays ok."""
    passed_over: dict[str, int]
    """How many files are in a format that is not read, by suffix."""
    restricted: int
    """How many drafts and restricted items were left out."""

    @property
    def name(self) -> str:
        return short_name(self.kind, self.location)

    @property
    def overdue(self) -> bool:
        """Whether a scheduled sync should have succeeded well before now."""
        due = self.synced_at and next_time(self.schedule, self.synced_at)
        return due is not None and due + OVERDUE_AFTER < now()

    @property
    def condition(self) -> str:
        """The one word for people: `state`, unless it is ok but overdue or incomplete."""
        if self.state != "ok":
            return self.state
        return "overdue" if self.overdue else "incomplete" if self.incomplete else "ok"


class OverlapError(FootnoteError):
    """A source would overlap the one at `location`, which has another `audience`."""

    def __init__(self, source: Source, other: Source) -> None:
        super().__init__(
            f"{source.location} overlaps {other.location}, whose audience is {other.audience}. "
            "Ingest both in one command with one --audience, or remove one."
        )
        self.location, self.audience = other.location, other.audience


class OptionError(FootnoteError):
    """A source was given a bad value for `option`, a field of SourceOptions."""

    def __init__(self, option: str, cause: str) -> None:
        super().__init__(f"Bad --{option.replace('_', '-')}: {cause}.")
        self.option, self.cause = option, cause


def skipped_column(
    causes: Mapping[str, str], passed_over: Mapping[str, int], restricted: int
) -> dict[str, Any]:
    """What a sync left out, as Source.skipped holds it."""
    counts = {"passed_over": dict(passed_over), "restricted": restricted}
    return {**causes, _COUNTS: counts} if passed_over or restricted else dict(causes)


class Catalog:
    """The rows of the sources, with the rule that overlapping ones share an audience."""

    def __init__(
        self,
        database: Database,
        index_name: str,
        knowledge: KnowledgeSettings,
        default_schedule: str,
    ) -> None:
        self._database = database
        self._index_name = index_name
        self._knowledge = knowledge
        self._default_schedule = default_schedule

    def sources(self) -> list[Source]:
        with self._database.read() as session:
            return all_sources(session)

    def find(self, name: str) -> Source:
        """By its location, or by its id, whole or as `footnote sources` shortens it."""
        sources = self.sources()
        for source in sources:
            if name in (source.location, source.id, source.id[:SHORT_ID]):
                return source
        location = self.locate(name).location
        for source in sources:
            if _key(source.location) == _key(location):
                return source
        raise FootnoteError(f"{location} is not a source. For the list, run: footnote sources")

    def locate(
        self, text: str, branch: str = "", subfolder: str = "", kind: str = ""
    ) -> SourceAddress:
        """What a typed location means. Without `kind`, a source stays of the kind that it is."""
        kinds = {_key(source.location): source.kind for source in self.sources()}
        if kinds.get(_key(text)) == UPLOAD:
            return SourceAddress(UPLOAD, text)
        if text.endswith(RESTRICTED_MARK) and kinds.get(text) in CONNECTOR_NAMES:
            whole = text.removesuffix(RESTRICTED_MARK)
            raise FootnoteError(f"Run: footnote ingest {whole} --restricted-audience NAME")
        if kind not in ("", "site") and (named := locate_service(text, kind)):
            return named
        address = locate(text, branch, subfolder)
        if kind and address.kind != kind:
            raise FootnoteError(f"{address.location} cannot be read as a site.")
        if kind or branch or subfolder or kinds.get(_key(address.location)) == "site":
            return address
        for name in CONNECTOR_NAMES if address.kind == "site" else ():
            with suppress(FootnoteError):  # An address that was once given with --kind.
                if (found := locate_service(text, name)) and kinds.get(found.location) == name:
                    return found
        return locate_service(text) or address

    def whole(self, source: Source) -> Source:
        """The source whose restricted items it holds, or else itself."""
        whole_id = source.options.get("part_of")
        return self.find(whole_id) if whole_id else source

    def restricted_part(self, source: Source) -> Source | None:
        with self._database.read() as session:
            part = session.get(Source, digest(source.location + RESTRICTED_MARK))
        return part if part and part.options.get("part_of") == source.id else None

    def register(
        self,
        addresses: Sequence[SourceAddress],
        audience: str | None,
        options: Mapping[str, Any],
        restricted_audience: str | None = None,
    ) -> list[Source]:
        """All of them or none. Returns the sources whose audience this has changed."""
        with self._database.write() as session:
            return self.register_in(session, addresses, audience, options, restricted_audience)

    def register_in(
        self,
        session: Session,
        addresses: Sequence[SourceAddress],
        audience: str | None,
        options: Mapping[str, Any],
        restricted_audience: str | None = None,
    ) -> list[Source]:
        """`register`, as part of the caller's transaction."""
        audience = None if audience is None else audience_name(audience)
        restricted = _restricted_audience(restricted_audience, addresses)
        sources = {_key(source.location): source for source in all_sources(session)}
        given: list[tuple[Source, str | None]] = []
        for address in addresses:
            source = sources.setdefault(_key(address.location), _new_source(address, audience))
            _check_kind(source, address)
            credentials = {"credentials": address.credentials} if address.credentials else {}
            source.options = _checked({**source.options, **options, **credentials})
            given.append((source, audience))
            part = SourceAddress(source.kind, source.location + RESTRICTED_MARK)
            if restricted:
                sources.setdefault(part.location, _new_source(part, restricted))
            if source.kind in CONNECTOR_NAMES and part.location in sources:
                sources[part.location].options = {**source.options, "part_of": source.id}
                given.append((sources[part.location], restricted))
        moved = [source for source, name in given if self._move(session, source, name)]
        for source, _ in given:
            session.add(source)
            _check_overlaps(source, sources.values())
        return moved

    def relabel_in(self, session: Session, sources: list[Source], audience: str) -> list[Source]:
        """Gives stored sources an audience. Returns those that had another."""
        if any(source.options.get("part_of") for source in sources):
            _check_not_public(audience)
        moved = [source for source in sources if self._move(session, source, audience)]
        for source in moved:
            _check_overlaps(source, all_sources(session))
        return moved

    def widen(self, location: str, folder: str) -> bool:
        """Lets a site read `folder`, before its first sync and if no other audience is in it."""
        with self._database.write() as session:
            sources = all_sources(session)
            source = next(each for each in sources if each.location == location)
            if source.synced_at or _rival(_reach(source, folder), source.audience, sources):
                return False
            source.options = {**source.options, "site_folder": folder}
        return True

    def is_outdated(self, source: Source) -> bool:
        """Whether it was indexed for another back end, embedding model or set of languages."""
        return source.indexed_as not in (None, self._index_name)

    def next_sync(self, source: Source) -> datetime | None:
        schedule = self._schedule(source)
        if source.options.get("part_of"):
            return None
        parts = filter(None, (source, self.restricted_part(source)))
        is_unfinished = any(part.indexed_as != self._index_name for part in parts)
        # Uploads have no schedule because they change only here, not to spare a server.
        is_automatic = schedule != "off" or source.kind == UPLOAD
        if is_automatic and is_unfinished and not source.failure:
            return now()
        return next_time(schedule, source.tried_at or now())

    def statuses(self) -> list[SourceStatus]:
        return [self.status(source) for source in self.sources()]

    def status(self, source: Source) -> SourceStatus:
        options = SourceOptions(**source.options)
        with self._database.read() as session:
            documents = count_documents(session, source_id=source.id)
        skipped = dict(source.skipped)
        counts = skipped.pop(_COUNTS, {})
        return SourceStatus(
            id=source.id,
            location=source.location,
            kind=source.kind,
            audience=source.audience,
            state=self._state(source),
            documents=documents,
            failure=source.failure,
            skipped=skipped,
            schedule=self._schedule(source),
            synced_at=source.synced_at,
            changed_at=source.changed_at,
            next_sync_at=self.next_sync(source),
            base_url=options.base_url,
            include=options.include,
            exclude=options.exclude,
            incomplete=bool(skipped),
            passed_over=counts.get("passed_over", {}),
            restricted=counts.get("restricted", 0),
        )

    def _move(self, session: Session, source: Source, audience: str | None) -> bool:
        if not audience or audience == source.audience:
            return False
        source.audience, source.changed_at = audience, now()
        self._drop_excluded(session, source)
        return True

    def _drop_excluded(self, session: Session, source: Source) -> None:
        """A new audience must not read, until a sync succeeds, what the patterns keep from it."""
        options = SourceOptions(**source.options)
        selection = (
            SiteSelection(options, self._knowledge)
            if source.kind == "site"
            else options.selection(self._knowledge, is_disk=source.kind not in _NOT_ON_DISK)
        )
        excluded = [path for path in file_paths(session, source.id) if not selection.takes(path)]
        if excluded:
            hide_files(session, source.id, excluded)

    def _state(self, source: Source) -> str:
        if source.failure:
            return "failing"
        if self.is_outdated(source):
            return "outdated"
        return "ok" if source.indexed_as else "unfinished"

    def _schedule(self, source: Source) -> str:
        return source.options.get("schedule") or self._default_schedule


def same_place(address: SourceAddress, sources: Iterable[Source]) -> Source | None:
    return next((each for each in sources if _key(each.location) == _key(address.location)), None)


def overlapping(source: Source, sources: Iterable[Source]) -> list[Source]:
    """Those that must share its audience: all that it overlaps, all that they do, and so on."""
    group, others = [source], [each for each in sources if each.id != source.id]
    for member in group:
        group += [each for each in others if overlap(_reach(member), _reach(each))]
        others = [each for each in others if each not in group]
    return group[1:]


def _key(location: str) -> str:
    """A server may answer only one of /docs and /docs/, but they are the same source."""
    return location.rstrip("/")


def _new_source(address: SourceAddress, audience: str | None) -> Source:
    return Source(
        id=digest(address.location),
        location=address.location,
        kind=address.kind,
        audience=audience or INTERNAL,
        options={},
        changed_at=now(),
    )


def _check_kind(source: Source, address: SourceAddress) -> None:
    # A repository that was named with git+ or --branch may be given again as a plain address.
    if source.kind != address.kind and (source.kind, address.kind) != ("git", "site"):
        old, new = (_KIND_NAMES.get(kind, kind) for kind in (source.kind, address.kind))
        raise FootnoteError(
            f"{source.location} is read as {old}. To read it as {new}, first "
            f"run: footnote sources remove {source.id[:SHORT_ID]}"
        )


def _restricted_audience(name: str | None, addresses: Sequence[SourceAddress]) -> str | None:
    if not name:
        return None
    if other := next((each for each in addresses if each.kind not in CONNECTOR_NAMES), None):
        raise FootnoteError(
            f"{other.location} has no restricted items. "
            f"--restricted-audience is for {', '.join(CONNECTOR_NAMES)}."
        )
    _check_not_public(audience_name(name))
    return audience_name(name)


def _check_not_public(restricted_audience: str) -> None:
    if restricted_audience == PUBLIC:
        raise FootnoteError("Drafts and restricted items cannot be public. Name another audience.")


def _reach(source: Source, folder: str | None = None) -> SourceAddress:
    """What it reads, which for a site that starts at one page is the folder above."""
    folder = folder or source.options.get("site_folder")
    location = urljoin(source.location, quote(folder)) if folder else source.location
    return SourceAddress(source.kind, location)


def _rival(address: SourceAddress, audience: str, sources: Iterable[Source]) -> Source | None:
    others = (each for each in sources if each.audience != audience)
    return next((each for each in others if overlap(address, _reach(each))), None)


def _check_overlaps(source: Source, others: Iterable[Source]) -> None:
    if other := _rival(_reach(source), source.audience, others):
        raise OverlapError(source, other)


def _checked(options: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return SourceOptions(**options).model_dump(mode="json", exclude_defaults=True)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        raise OptionError(str(first["loc"][0]), cause) from error
