"""Files that were uploaded to the dashboard, as a source."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from db.common.errors import FootnoteError
from db.engine.database import Database
from db.library.uploads import UploadedFile, uploaded_content, uploaded_files
from knowledge.access import RESTRICTED_MARK
from knowledge.formats import READERS, SAVE_AS, ocr
from knowledge.formats.openapi import looks_like_api
from knowledge.formats.parsed import UnreadableError
from knowledge.ids import digest
from knowledge.settings import KnowledgeSettings
from knowledge.sources.address import UPLOAD, SourceAddress
from knowledge.sources.links import file_link
from knowledge.sources.listing import Listing, SourceFile, SyncContext, check_size

LONGEST_TITLE = 80
_LONGEST_NAME = 255


class Uploads:
    """Lists a source's files from SQL."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def listing(self, context: SyncContext) -> Listing:
        with self._database.read() as session:
            files = uploaded_files(session, digest(context.location))
        listing = Listing()
        selection = context.options.selection(context.knowledge, is_disk=False)
        for file in files:
            if selection.takes(file.name):
                link = file_link(context.options.base_url, file.name)
                read = partial(self._read, file)
                listing.files.append(SourceFile(file.name, read, link, version=file.content_hash))
            else:
                listing.skipped[file.name] = "An include or exclude pattern leaves it out."
        return listing

    def _read(self, file: UploadedFile) -> bytes:
        with self._database.read() as session:
            content = uploaded_content(session, file.source_id, file.name, file.content_hash)
        if content is None:
            raise UnreadableError("It was replaced or removed during the sync.")
        return content


@dataclass
class SortedFiles:
    """The files of one upload, by name."""

    accepted: dict[str, bytes] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    """The cause for each."""


def upload_address(title: str) -> SourceAddress:
    title = _tidy(title)
    if not title.strip("/"):
        raise FootnoteError("Give the files a title, such as Product manuals.")
    if len(title) > LONGEST_TITLE:
        raise FootnoteError(f"The title is over {LONGEST_TITLE} characters. Shorten it.")
    if title.rstrip("/").endswith(RESTRICTED_MARK):
        raise FootnoteError(f"A title cannot end in{RESTRICTED_MARK}. Choose another.")
    return SourceAddress(UPLOAD, f"{UPLOAD}:{title}")


def sort_files(files: Iterable[tuple[str, IO[bytes]]], settings: KnowledgeSettings) -> SortedFiles:
    """Refuses what can be told without parsing. Each name is as a browser claimed it."""
    result = SortedFiles()
    for claimed, stream in files:
        name = _tidy(claimed.replace("\\", "/").rpartition("/")[2])
        content = stream.read()
        try:
            _check_file(name, content, settings)
            if result.accepted.setdefault(name, content) != content:
                raise UnreadableError("Two files have this name, and only the first was kept.")
        except UnreadableError as error:
            result.refused[name[:_LONGEST_NAME] or "A file with no name"] = str(error)
    return result


def _check_file(name: str, content: bytes, settings: KnowledgeSettings) -> None:
    suffix = PurePosixPath(name).suffix.lower()
    if len(name) > _LONGEST_NAME:
        raise UnreadableError(f"Its name is over {_LONGEST_NAME} characters.")
    if suffix not in READERS:
        advice = f" Save it as {SAVE_AS[suffix]}." if suffix in SAVE_AS else ""
        raise UnreadableError(f"This format is not read.{advice}")
    if not content or content.isspace():
        raise UnreadableError("It is empty.")
    check_size(len(content), settings)
    if READERS[suffix] == "picture" and not ocr.is_installed():
        raise UnreadableError(f"It is a picture. {ocr.HOW_TO_INSTALL}")
    if READERS[suffix] == "openapi" and not looks_like_api(content):
        raise UnreadableError("JSON and YAML are read only if they are OpenAPI.")


def _tidy(text: str) -> str:
    """One spelling, whichever system typed it, and nothing that a page or terminal would obey."""
    words = " ".join(unicodedata.normalize("NFC", text).split())
    return " ".join("".join(filter(str.isprintable, words)).split())
