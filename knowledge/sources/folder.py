import os
from collections.abc import Iterator
from pathlib import Path

from db.errors import FootnoteError
from knowledge.formats import is_supported
from knowledge.formats.parsed import UnreadableError


class Folder:
    """A folder of files, or a single file."""

    def __init__(self, location: str, max_file_mb: float) -> None:
        self._path = Path(location)
        self._root = self._path.parent if self._path.is_file() else self._path
        self._max_file_mb = max_file_mb

    def paths(self) -> list[str]:
        if not self._path.exists():
            raise FootnoteError(f"{self._path} does not exist.")
        files = [self._path] if self._path.is_file() else self._walk()
        paths = (file.relative_to(self._root).as_posix() for file in files)
        return sorted(filter(is_supported, paths))

    def read(self, path: str) -> bytes:
        file = self._root / path
        try:
            if file.stat().st_size > self._max_file_mb * 2**20:
                raise UnreadableError(f"It is over the limit of {self._max_file_mb:g} MB.")
            return file.read_bytes()
        except OSError as error:
            raise UnreadableError(f"{error.strerror}.") from error

    def _walk(self) -> Iterator[Path]:
        for folder, subfolders, names in os.walk(self._root):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            files = (Path(folder, name) for name in names if not name.startswith("."))
            yield from (file for file in files if file.resolve().is_relative_to(self._root))
