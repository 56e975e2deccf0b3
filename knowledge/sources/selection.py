"""Which paths of a source are read."""

import re
from collections.abc import Sequence

from pathspec import GitIgnoreSpec

# Patterns like any other, so that "!vendor/" among the excludes brings that folder back.
_PASSED_OVER = (
    ".*",
    "~$*",
    "__MACOSX/",
    "__pycache__/",
    "bower_components/",
    "node_modules/",
    "site-packages/",
    "vendor/",
    "venv/",
)


class Selection:
    """Include and exclude patterns. On a disk, hidden and dependency folders are excluded too."""

    def __init__(
        self, include: Sequence[str], exclude: Sequence[str], is_disk: bool = True
    ) -> None:
        self._include = GitIgnoreSpec.from_lines(include or ["*"])
        self._exclude = GitIgnoreSpec.from_lines([*_PASSED_OVER, *exclude] if is_disk else exclude)

    def excludes(self, path: str) -> bool:
        """A folder's path ends with a slash."""
        return self._exclude.match_file(path)

    def takes(self, path: str) -> bool:
        return self._include.match_file(path) and not self.excludes(path)


def checked_patterns(patterns: tuple[str, ...]) -> tuple[str, ...]:
    try:
        GitIgnoreSpec.from_lines(patterns)
    except re.error as error:
        raise ValueError(error.msg) from error
    # Shells complete a path with "./", which .gitignore spells "/".
    return tuple(each[1:] if each.startswith("./") else each for each in patterns if each.strip())
