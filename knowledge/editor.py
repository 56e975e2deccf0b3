"""Changes to the sources on behalf of an admin of the dashboard.

Each is one short transaction. What takes longer is left as a task for `knowledge.tasks`.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy.orm import Session

from db.common.errors import ConflictError, FootnoteError
from db.engine.database import Database
from db.library.documents import Source, all_sources
from db.library.tasks import Action, find_task, request_task
from db.library.uploads import delete_upload, hash_of, store_upload, uploaded_files
from knowledge.access import RESTRICTED_MARK, Scope, audience_name
from knowledge.catalog import Catalog, OverlapError, overlapping, same_place
from knowledge.settings import AddedBy
from knowledge.sources.address import UPLOAD, SourceAddress, as_repository, check_password_is_apart
from knowledge.sources.confinement import Confinement
from knowledge.sources.upload import upload_address

_LONGEST_ADDRESS = 2000
_BEYOND = "a source beyond your audiences. Ask an admin who has them"


@dataclass(frozen=True)
class TypedSource:
    """An address, and what was chosen with it. Empty values choose nothing."""

    address: str = field(repr=False)
    audience: str
    kind: str = ""
    branch: str = ""
    subfolder: str = ""
    restricted_audience: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Fields of SourceOptions."""


class SourceEditor:
    """Changes only the sources of `scope`, and adds only what `confinement` admits."""

    def __init__(
        self, database: Database, catalog: Catalog, confinement: Confinement, scope: Scope
    ) -> None:
        self._database = database
        self._catalog = catalog
        self._scope = scope
        self._added_by: AddedBy = "admin" if scope.audiences is None else "limited admin"
        self.confinement = confinement.for_source(self._added_by) or confinement

    def add(self, typed: TypedSource) -> tuple[Source, bool]:
        """Also returns whether it is new. One that exists takes the options, never the audience."""
        address, audience = self._locate(typed), self._own_audience(typed.audience)
        check_password_is_apart(address)
        options = {name: value for name, value in typed.options.items() if value}
        restricted = typed.restricted_audience or None
        with self._database.write() as session:
            known = self._known(session, address, audience)
            if not known:
                options["added_by"] = self._added_by
            elif options or address.credentials:
                self._check_may_configure(known)
            with self._explaining_overlaps():
                moved = self._catalog.register_in(session, [address], audience, options, restricted)
            for part in moved:
                request_task(session, part.id, Action.RELABEL)
            source = _stored(session, address)
            request_task(session, source.id, Action.SYNC)
        return source, not known

    def upload(self, title: str, audience: str, files: Mapping[str, bytes]) -> tuple[Source, bool]:
        """Also returns whether it is new, which it is not when the same form is sent again."""
        address, audience = upload_address(title), self._own_audience(audience)
        hashes = {(name, hash_of(content)) for name, content in files.items()}
        with self._database.write() as session:
            if known := self._known(session, address, audience):
                held = {
                    (each.name, each.content_hash) for each in uploaded_files(session, known.id)
                }
                if hashes <= held:
                    return known, False
                raise FootnoteError(
                    "A source has that title already. Choose another, or add files on its page."
                )
            options = {"added_by": self._added_by, "schedule": "off"}
            self._catalog.register_in(session, [address], audience, options)
            source = _stored(session, address)
            _store(session, source, files)
        return source, True

    def add_files(self, source_id: str, files: Mapping[str, bytes]) -> list[str]:
        """Returns the names of those that replaced a file."""
        with self._changing(source_id) as (session, source):
            if source.kind != UPLOAD:
                raise FootnoteError("Only a source of uploaded files takes more of them.")
            return _store(session, source, files)

    def remove_file(self, source_id: str, name: str) -> None:
        with self._changing(source_id) as (session, source):
            if not delete_upload(session, source.id, name):
                raise ConflictError("That file has been removed already.")
            request_task(session, source.id, Action.SYNC)

    def set_audience(
        self, source_id: str, audience: str, *, seen: str, with_overlapping: bool = False
    ) -> list[Source]:
        """`seen` is the audience that the admin was shown. Returns the sources that changed."""
        audience = self._own_audience(audience)
        with self._changing(source_id) as (session, source):
            if source.audience not in (seen, audience):
                raise ConflictError(f"Somebody has changed its audience to {source.audience}.")
            others = overlapping(source, all_sources(session))
            if others and not with_overlapping and audience != source.audience:
                raise FootnoteError("Sources that overlap share an audience. Change them together.")
            with self._explaining_overlaps():
                moved = self._catalog.relabel_in(session, [source, *others], audience)
            for each in moved:
                request_task(session, each.id, Action.RELABEL)
        return moved

    def sync(self, source_id: str) -> None:
        with self._changing(source_id) as (session, source):
            request_task(session, source.options.get("part_of") or source.id, Action.SYNC)

    def remove(self, source_id: str) -> None:
        with self._database.write() as session:
            request_task(session, self._own(session, source_id).id, Action.REMOVE)

    def may_change(self, source: Source, others: list[Source]) -> bool:
        """A source and its restricted items are synced and removed as one, so it takes both."""
        whole_id = source.options.get("part_of") or source.id
        parts = (each for each in others if whole_id in (each.id, each.options.get("part_of")))
        return all(self._scope.admits(each.audience) for each in (source, *parts))

    def _locate(self, typed: TypedSource) -> SourceAddress:
        text, kind = typed.address.strip(), typed.kind
        if len(text) > _LONGEST_ADDRESS or not text.isprintable():
            raise FootnoteError("The address is too long, or holds a character that is not text.")
        if kind == "git":
            text, kind = as_repository(text), ""
        address = self._catalog.locate(text, typed.branch, typed.subfolder, kind)
        if address.kind == UPLOAD or address.location.rstrip("/").endswith(RESTRICTED_MARK):
            raise FootnoteError("That is no address of a site, a repository or a folder.")
        self.confinement.check_address(address)
        return address

    def _own_audience(self, typed: str) -> str:
        if not self._scope.admits(audience := audience_name(typed)):
            raise FootnoteError(f"You do not have the audience {audience}.")
        return audience

    def _known(self, session: Session, address: SourceAddress, audience: str) -> Source | None:
        """The source at that address, if adding it again would leave it as it is."""
        sources = all_sources(session)
        if not (known := same_place(address, sources)):
            return None
        if not self.may_change(known, sources):
            raise FootnoteError(f"That belongs to {_BEYOND}.")
        _check_not_leaving(session, known)
        if known.audience != audience:
            raise FootnoteError(
                f"That is already a source, for the audience {known.audience}. "
                "Its own page changes that."
            )
        return known

    def _check_may_configure(self, source: Source) -> None:
        """Other patterns would read more with the access of whoever added it."""
        if self._added_by not in ("admin", source.options.get("added_by")):
            raise FootnoteError(
                "That is already a source. Only an admin who has every audience may change how it "
                "is read."
            )

    def _own(self, session: Session, source_id: str) -> Source:
        if not (source := session.get(Source, source_id)):
            raise ConflictError("That source has been removed.")
        if not self.may_change(source, all_sources(session)):
            raise FootnoteError(f"It is read together with {_BEYOND}.")
        return source

    @contextmanager
    def _changing(self, source_id: str) -> Iterator[tuple[Session, Source]]:
        with self._database.write() as session:
            source = self._own(session, source_id)
            _check_not_leaving(session, source)
            yield session, source

    @contextmanager
    def _explaining_overlaps(self) -> Iterator[None]:
        try:
            yield
        except OverlapError as error:
            if not self._scope.admits(error.audience):
                raise FootnoteError(f"That overlaps {_BEYOND}.") from None
            raise FootnoteError(
                f"That overlaps {error.location}, whose audience is {error.audience}. "
                "Sources that overlap share an audience."
            ) from None


def _stored(session: Session, address: SourceAddress) -> Source:
    source = same_place(address, all_sources(session))
    assert source, "It has just been registered."
    return source


def _store(session: Session, source: Source, files: Mapping[str, bytes]) -> list[str]:
    request_task(session, source.id, Action.SYNC)
    return [name for name in files if store_upload(session, source.id, name, files[name])]


def _check_not_leaving(session: Session, source: Source) -> None:
    if find_task(session, source.id, Action.REMOVE):
        raise ConflictError("That source is being removed.")
