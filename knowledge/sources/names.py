"""Short names for sources, for lists and labels. Two sources may have the same one."""

from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from knowledge.access import RESTRICTED_MARK
from knowledge.sources.address import UPLOAD, as_url, split_repository
from knowledge.sources.connectors import connector_classes

# Enough of an id to tell two apart.
_LONGEST_PART = 24


def short_name(kind: str, location: str) -> str:
    if location.endswith(RESTRICTED_MARK):
        return short_name(kind, location.removesuffix(RESTRICTED_MARK)) + RESTRICTED_MARK
    if kind == UPLOAD:
        return location.removeprefix(f"{UPLOAD}:")
    match kind:
        case "folder":
            return PurePosixPath(location).name or location
        case "git":
            return _repository_name(location)
        case "site":
            parts = urlsplit(location)
            return parts.netloc.removeprefix("www.") + unquote(parts.path).rstrip("/")
        case "github":
            return urlsplit(location).path.strip("/")
    if not (connector := connector_classes().get(kind)):
        return location
    parts = urlsplit(location)
    last = unquote(PurePosixPath(parts.path).name) or parts.netloc
    return f"{connector.title} {last if len(last) <= _LONGEST_PART else last[:8] + '…'}"


def _repository_name(location: str) -> str:
    remote, branch, subfolder = split_repository(location)
    parts = urlsplit(as_url(remote))
    path = unquote(parts.path).removesuffix(".git")
    name = "/".join(filter(None, (PurePosixPath(path).name or parts.netloc, subfolder)))
    return f"{name} ({branch})" if branch else name
