"""A folder of files as a source."""

import os
import stat
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from db.common.errors import FootnoteError
from db.common.text import counted
from knowledge.formats import READERS, SAVE_AS, ocr
from knowledge.formats.openapi import looks_like_api
from knowledge.formats.parsed import UnreadableError
from knowledge.sources.links import file_link
from knowledge.sources.listing import Listing, SourceFile, SyncContext
from knowledge.sources.pages import PageAssembler

# HTML in these is a template of Jekyll's or Sphinx's. Pages may include it, but it is no page.
_TEMPLATE_FOLDERS = frozenset({"_includes", "_layouts", "_templates"})


class Folder:
    """A folder of files, or a single file."""

    def listing(self, context: SyncContext) -> Listing:
        if context.confinement:
            context.confinement.check_path(context.location)
        return list_files(Path(context.location), context, context.options.base_url)


def list_files(top: Path, context: SyncContext, base_url: str) -> Listing:
    listing = Listing()
    try:
        is_folder = stat.S_ISDIR(top.stat().st_mode)
        root = top if is_folder else top.parent
        paths = sorted(_walk(top, context, listing)) if is_folder else [top.name]
    except FileNotFoundError as error:
        raise FootnoteError(f"{context.location} does not exist.") from error
    except OSError as error:
        raise FootnoteError(f"Cannot read {context.location} ({error.strerror}).") from error
    pages = PageAssembler(root.name, set(paths), lambda path: _read(root / path, context), base_url)
    for path in paths:
        if not _is_read(root, path, context):
            listing.passed_over[_printable(Path(path).suffix.lower())] += 1
        elif path == _printable(path):
            read = partial(pages.content, path)
            listing.files.append(SourceFile(path, read, file_link(base_url, path)))
        else:
            listing.skipped[_printable(path)] = "Its name is not UTF-8. Rename it."
    advice = dict(_advice(listing.passed_over))
    if not listing.files:
        hints = "".join(f"\n{pattern}: {hint}" for pattern, hint in advice.items())
        raise FootnoteError(
            f"{context.location} holds no file to read. Footnote reads {', '.join(READERS)}, "
            f"unless a pattern leaves them out. JSON and YAML must be OpenAPI.{hints}"
        )
    listing.skipped |= advice
    return listing


def _is_read(root: Path, path: str, context: SyncContext) -> bool:
    reader = READERS.get(Path(path).suffix.lower())
    if reader == "html":
        return _TEMPLATE_FOLDERS.isdisjoint(Path(path).parts)
    if reader == "openapi":
        try:
            return looks_like_api(_read(root / path, context))
        except UnreadableError:
            return path in context.known  # Its last good version stays, and the cause is reported.
    return ocr.is_installed() if reader == "picture" else reader is not None


def _advice(passed_over: Counter[str]) -> Iterator[tuple[str, str]]:
    for suffix, count in sorted(passed_over.items()):
        if other := SAVE_AS.get(suffix):
            cause = f"This format is not read. Save {counted(count, 'file')} as {other}."
            yield f"*{suffix}", cause
        elif READERS.get(suffix) == "picture":
            yield f"*{suffix}", f"{counted(count, 'picture')} not read. {ocr.HOW_TO_INSTALL}"


def _walk(root: Path, context: SyncContext, listing: Listing) -> Iterator[str]:
    # Footnote's home may lie in a source, and holds the clones of others, with other audiences.
    caches = context.cache.parent.resolve()

    def relative(path: str | Path) -> str:
        return Path(path).relative_to(root).as_posix()

    def keep_unlisted(error: OSError) -> None:
        if Path(error.filename) == root:
            raise error
        folder = f"{relative(error.filename)}/"
        listing.skipped[_printable(folder)] = f"It cannot be listed ({error.strerror})."
        listing.kept.update(path for path in context.known if path.startswith(folder))

    def leads_astray(link: Path) -> bool:
        target = Path(os.path.realpath(link))
        if not target.is_relative_to(root):
            return True
        is_cached = target.is_relative_to(caches) and not root.is_relative_to(caches)
        return is_cached or context.selection.excludes(relative(target))

    for folder, subfolders, names in os.walk(root, onerror=keep_unlisted):
        subfolders[:] = [
            name
            for name in subfolders
            if Path(folder, name) != caches
            and not context.selection.excludes(f"{relative(Path(folder, name))}/")
        ]
        for file in (Path(folder, name) for name in names):
            # Unlike Path's methods, these do not raise where permission is lacking.
            if os.path.islink(file) and (not os.path.exists(file) or leads_astray(file)):  # noqa: PTH110, PTH114
                continue
            if context.selection.takes(path := relative(file)):
                yield path


def _read(file: Path, context: SyncContext) -> bytes:
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("It is a pipe or a device, not a file.")
        context.check_size(status.st_size)
        return file.read_bytes()
    except OSError as error:
        raise UnreadableError(f"{error.strerror}.") from error


def _printable(path: str) -> str:
    return path.encode(errors="replace").decode()
