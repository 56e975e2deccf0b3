"""What a typed location means: its kind, its one spelling, and the credentials taken out of it."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from db.common.errors import FootnoteError
from db.common.text import storable
from knowledge.access import RESTRICTED_MARK

UPLOAD = "upload"
"""The kind of a source of uploaded files, whose location is `upload:TITLE`."""
FILE_VIEWERS = {"github.com": "blob", "gitlab.com": "-/blob", "bitbucket.org": "src"}

_SCHEME = re.compile(r"[a-z][a-z0-9+]*://", re.IGNORECASE)
_SCP_STYLE = re.compile(r"([\w.-]+@[\w.-]+):/?(.+)")
# People paste passwords unescaped, so one may hold any character. A colon and digits is a port.
_CREDENTIALS = re.compile(r"(?<=://)([^/:@]*:(?!\d+/).*|[^/]*)@")
_BROWSED_FOLDER = re.compile(r"(.+?)(?:/-)?/tree/([^/]+)/?(.*)")
_WEB = ("http", "https")
# For what may hold a password in a place where it cannot be told from the rest.
_MALFORMED = "Write the address as https://USER:PASSWORD@HOST/PATH, with %2F for a / in a password."


@dataclass(frozen=True)
class SourceAddress:
    kind: str
    location: str
    """Safe to show. A repository's ends with `#branch:subfolder` where either is chosen."""
    credentials: str | None = field(default=None, repr=False)


def locate(text: str, branch: str = "", subfolder: str = "") -> SourceAddress:
    typed, text = text, text.strip()
    if not text:
        raise FootnoteError("The location is empty. Give a folder, a repository or a site.")
    if not _SCHEME.match(text) and not _SCP_STYLE.fullmatch(text):
        return _local(typed, branch, subfolder)
    if not text.isprintable():
        raise FootnoteError("The address holds a character that is not text. Type it again.")
    url, credentials = _without_credentials(text.removeprefix("git+"))
    try:
        parts = urlsplit(as_url(url))
        host = f"{parts.hostname or ''}:{parts.port or ''}".rstrip(":")
    except ValueError as error:
        raise FootnoteError(_MALFORMED if "@" in url else f"{url} is no valid address.") from error
    if parts.scheme not in (*_WEB, "ssh", "git", "file") or not (host or parts.scheme == "file"):
        raise FootnoteError(f"Cannot read {url}. Give a folder, a git URL or an http(s) address.")
    named_git = text.startswith("git+") or parts.path.rstrip("/").endswith(".git")
    if parts.scheme in _WEB and not (named_git or branch or subfolder or host in FILE_VIEWERS):
        site = f"{parts.scheme}://{parts.netloc.lower()}{parts.path or '/'}"
        return SourceAddress("site", site, credentials)
    if parts.scheme in _WEB and parts.port and "@" in parts.path:
        raise FootnoteError(_MALFORMED)
    remote, own_branch, own_subfolder = split_repository(url)
    if host in FILE_VIEWERS and (browsed := _BROWSED_FOLDER.fullmatch(remote)):
        remote, own_branch, own_subfolder = map(unquote, browsed.groups())
    remote = remote.partition("?")[0].rstrip("/")
    location = _repository(remote, branch or own_branch, subfolder or own_subfolder)
    return SourceAddress("git", location, credentials)


def check_password_is_apart(address: SourceAddress) -> None:
    """In user:1234/rest@host, a password that begins with digits passes for a port and a path."""
    parts = urlsplit(address.location) if address.kind == "site" else None
    if parts and parts.port and "@" in parts.path:
        raise FootnoteError(_MALFORMED)


def as_repository(text: str) -> str:
    """A typed location, spelled so that `locate` takes it for a git repository."""
    address = locate(text)
    if address.kind == "folder":
        return Path(address.location).as_uri()
    return f"git+{text}" if address.kind == "site" else text


def may_hold_credentials(text: str) -> bool:
    """Errs towards yes, since a mistyped address may hold a password anywhere before an @."""
    return "@" in text and not (_SCP_STYLE.fullmatch(text.strip()) and text.count("@") == 1)


def split_repository(location: str) -> tuple[str, str, str]:
    """The remote, the branch and the subfolder."""
    remote, _, choice = location.partition("#")
    branch, _, subfolder = choice.partition(":")
    return remote, branch, subfolder


def as_url(remote: str) -> str:
    scp_style = _SCP_STYLE.fullmatch(remote)
    return f"ssh://{scp_style[1]}/{scp_style[2]}" if scp_style else remote


def site_folder(url: str) -> str:
    """The path under which a site's pages lie: that of its address, less a file's name."""
    folder, _, last = urlsplit(url).path.rpartition("/")
    is_file = not last or re.search(r"\.[a-z]+$", last, re.IGNORECASE)
    return f"{folder}/" if is_file else f"{folder}/{last}/"


def overlap(one: SourceAddress, other: SourceAddress) -> bool:
    """Whether one lies within the other. All branches of a repository count as one place."""
    first, second = _place(one), _place(other)
    return first.is_relative_to(second) or second.is_relative_to(first)


def _place(address: SourceAddress) -> PurePosixPath:
    if address.kind == "site":
        # A crawl follows its address to the www form of the host, or from it.
        host = urlsplit(address.location).netloc.removeprefix("www.")
        return PurePosixPath(host + unquote(site_folder(address.location)))
    if address.kind == "git":
        remote, _, subfolder = split_repository(address.location)
        parts = urlsplit(as_url(remote))
        path = unquote(parts.path).removesuffix(".git")
        project = path.lower() if parts.hostname in FILE_VIEWERS else path
        return PurePosixPath((parts.hostname or "") + project, subfolder)
    if address.kind == "folder":
        return PurePosixPath(address.location)
    if address.kind == UPLOAD:
        return PurePosixPath(quote(address.location, safe=""))
    # Restricted items have an audience of their own, so they overlap only with each other.
    whole = address.location.removesuffix(RESTRICTED_MARK)
    parts = urlsplit(whole)
    kind = address.kind if whole == address.location else address.kind + RESTRICTED_MARK
    return PurePosixPath(f"{kind}:{parts.netloc}{parts.path}", parts.query)


def _local(text: str, branch: str, subfolder: str) -> SourceAddress:
    # These leave an unknown ~user or a loop of links alone, where Path's methods raise.
    path = Path(os.path.realpath(os.path.expanduser(text)))  # noqa: PTH111
    if str(path) != storable(str(path)):
        raise FootnoteError("That path is not UTF-8. Rename it.")
    if re.search(r":.*@", text) and not os.path.lexists(path):
        raise FootnoteError(_MALFORMED)
    if branch or subfolder or path.name.endswith(".git"):
        return SourceAddress("git", _repository(path.as_uri(), branch, subfolder))
    return SourceAddress("folder", str(path))


def _without_credentials(url: str) -> tuple[str, str | None]:
    found = _CREDENTIALS.search(url)
    if not found:
        return url, None
    is_web = url.lower().startswith(_WEB)
    # Over SSH the user's name is part of the address, and no secret.
    user = "" if is_web else f"{found[1].partition(':')[0]}@"
    return url[: found.start()] + user + url[found.end() :], found[1] if is_web else None


def _repository(remote: str, branch: str, subfolder: str) -> str:
    parts = PurePosixPath(subfolder.strip("/")).parts
    if ".." in parts or ".git" in parts or not subfolder.isprintable():
        raise FootnoteError(f"{subfolder} is no folder of the repository.")
    if branch and not (re.fullmatch(r"[^\s:+*-][^\s:*]*", branch) and branch.isprintable()):
        raise FootnoteError(f"{branch!r} is no name of a branch or tag.")
    choice = f"{branch}:{'/'.join(parts)}".rstrip(":")
    return f"{remote}#{choice}" if choice else remote
