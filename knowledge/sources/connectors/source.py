"""Turns a connector's items into a listing: what is read, kept, left out and deleted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

from db.common.errors import FootnoteError
from db.common.text import counted
from knowledge.formats import READERS, ocr, parse
from knowledge.formats.parsed import ParsedDocument, UnreadableError
from knowledge.sources.confinement import Confinement
from knowledge.sources.connectors.base import (
    Connector,
    ConnectorContext,
    Item,
    ItemAccess,
    Unlisted,
)
from knowledge.sources.connectors.errors import UNEXPECTED_REPLY
from knowledge.sources.connectors.naming import folder_path, plain_path, unique_paths
from knowledge.sources.connectors.settings import ConnectorSettings
from knowledge.sources.listing import Listing, SourceFile, SyncContext


@dataclass
class _Found:
    """All that a connector listed, as far as it got."""

    items: dict[str, Item] = field(default_factory=dict)
    """By link."""
    unlisted: list[Unlisted] = field(default_factory=list)
    failure: str | None = None


class ConnectorSource:
    """The kind of source that one connector reads."""

    def __init__(
        self, connector: type[Connector], settings: ConnectorSettings, variables: Mapping[str, str]
    ) -> None:
        self._connector = connector
        self._settings = settings
        self._variables = variables

    @property
    def has_credentials(self) -> bool:
        return bool(self._variables)

    def check(self, location: str | None, confinement: Confinement | None = None) -> str:
        # An operator is waiting, so a rate limit is reported at once.
        settings = self._settings.model_copy(update={"max_wait_seconds": 0, "retry_seconds": 0})
        network = confinement.network if confinement else None
        context = ConnectorContext(settings, self._variables, network=network)
        try:
            return self._connector(context).check(location)
        except UNEXPECTED_REPLY as error:
            raise FootnoteError(self._unexpected(error)) from error

    def listing(self, context: SyncContext) -> Listing:
        found = self._list(context)
        if not found.items:
            cause = found.failure or next((each.cause for each in found.unlisted), None)
            raise FootnoteError(
                cause
                or f"{self._connector.title} lists nothing at {context.location}. "
                "Check the address, and that the credentials may read it."
            )
        listing = self._part(found, ItemAccess.OPEN, context.known, context)
        listing.failure = found.failure
        restricted = self._part(
            found, ItemAccess.RESTRICTED, context.known_restricted or {}, context
        )
        if context.known_restricted is None:
            listing.restricted_count = len(restricted.files)
        else:
            listing.restricted = restricted
        if unknown := len(_chosen(found.items.values(), ItemAccess.UNKNOWN, context)):
            listing.skipped[counted(unknown, "item")] = (
                f"The read permissions are unknown. {self._connector.unknown_access_advice}"
            ).strip()
        return listing

    def _list(self, context: SyncContext) -> _Found:
        given = self._settings, self._variables, context.on_progress, context.check_size
        network = context.confinement.network if context.confinement else None
        connector = self._connector(ConnectorContext(*given, context.cache, network))
        found = _Found()
        try:
            for each in connector.items(context.location):
                context.on_progress("Listing", 0, 1)
                if isinstance(each, Unlisted):
                    found.unlisted.append(each)
                # One that moves during the listing comes twice. The stricter access holds.
                elif each.url not in found.items or each.access is not ItemAccess.OPEN:
                    found.items[each.url] = each
        except FootnoteError as error:
            found.failure = str(error)
        except UNEXPECTED_REPLY as error:
            found.failure = self._unexpected(error)
        if found.failure and found.items:
            found.failure = f"The listing broke off, so nothing was deleted. {found.failure}"
        return found

    def _part(
        self,
        found: _Found,
        access: ItemAccess,
        known: Mapping[str, str | None],
        context: SyncContext,
    ) -> Listing:
        """The listing of the items that have this access."""
        listing = Listing()
        # An open folder may hold restricted items, but not the other way round.
        unlisted = [each for each in found.unlisted if each.access in (ItemAccess.OPEN, access)]
        folders = ("",) if found.failure else tuple(folder_path(each.path) for each in unlisted)
        # What lies below an item that has lost this access may have lost it too.
        withdrawn = tuple(
            f"{path}/"
            for path, url in known.items()
            if url in found.items and found.items[url].access is not access
        )
        listing.kept = {
            path
            for path, url in known.items()
            if url not in found.items
            and path.startswith(folders)
            and not path.startswith(withdrawn)
        }
        for each in unlisted:
            if each.access is access:
                listing.skipped[folder_path(each.path) or "/"] = each.cause
        readable = []
        for item in _chosen(found.items.values(), access, context):
            if _is_readable(item):
                readable.append(item)
            else:
                listing.passed_over[item.suffix] += 1
        for path, item in unique_paths(readable, known, listing.kept).items():
            read = partial(self._read, item, context)
            reader = item.reader or (_read_if_api if READERS[item.suffix] == "openapi" else None)
            listing.files.append(
                SourceFile(path, read, item.url, item.suffix, item.version, reader)
            )
        return listing

    def _read(self, item: Item, context: SyncContext) -> bytes:
        context.check_size(item.size)
        try:
            content = item.read()
        except UNEXPECTED_REPLY as error:
            raise UnreadableError(self._unexpected(error)) from error
        context.check_size(len(content))
        return content

    def _unexpected(self, error: Exception) -> str:
        return f"{self._connector.title} sent a reply of an unknown form ({type(error).__name__})."


def _chosen(items: Iterable[Item], access: ItemAccess, context: SyncContext) -> list[Item]:
    takes = context.options.selection(context.knowledge, is_disk=False).takes
    return [item for item in items if item.access is access and takes(plain_path(item))]


def _is_readable(item: Item) -> bool:
    format_name = READERS.get(item.suffix)
    return bool(item.reader or (ocr.is_installed() if format_name == "picture" else format_name))


def _read_if_api(path: str, content: bytes) -> list[ParsedDocument]:
    """Other JSON and YAML is stored as empty, so that it is not downloaded again."""
    from knowledge.formats.openapi import looks_like_api

    return parse(path, content) if looks_like_api(content) else []
