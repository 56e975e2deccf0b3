"""What a source that was added in the dashboard may read. It is checked again at every sync."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from db.common.errors import FootnoteError
from knowledge.settings import AddedBy
from knowledge.sources.address import SourceAddress, as_url, split_repository
from knowledge.sources.network import NetworkGuard

_ASK = "Only an admin who has every audience may add"
# Where git looks for the repository that a path names.
_GIT_SUFFIXES = ("/.git", "", ".git/.git", ".git")
# Each makes git read another repository.
_GIT_POINTERS = ("commondir", "objects/info/alternates")


@dataclass(frozen=True)
class Confinement:
    """The folders and networks that are open to the dashboard."""

    roots: tuple[Path, ...]
    home: Path
    network: NetworkGuard
    has_server_access: bool = True
    """Whether the server's folders, SSH keys, git credentials and connectors may be used."""

    def for_source(self, added_by: AddedBy) -> "Confinement | None":
        if added_by == "limited admin":
            network = NetworkGuard(advice=f"{_ASK} it.")
            return replace(self, roots=(), network=network, has_server_access=False)
        return self if added_by == "admin" else None

    def check_address(self, address: SourceAddress) -> None:
        """Refuses all that can be told without the network."""
        remote = split_repository(address.location)[0]
        if address.kind == "folder":
            self.check_path(address.location)
        elif address.kind == "git":
            self.check_remote(remote)
        elif address.kind != "site" and not self.has_server_access:
            raise FootnoteError(f"{_ASK} a source that is read with the server's credentials.")
        # The other connectors talk only to the hosts that the settings name.
        if address.kind in ("site", "git", "zendesk") and (
            host := urlsplit(as_url(remote)).hostname
        ):
            self.network.check_spelling(host)

    def check_path(self, path: str) -> None:
        """Its errors say nothing of where a link leads, or of what exists beyond the roots."""
        if not self.has_server_access:
            raise FootnoteError(f"{_ASK} a folder on the server. A site begins with https://.")
        real, home = Path(os.path.realpath(path)), Path(os.path.realpath(self.home))
        if not any(real.is_relative_to(os.path.realpath(root)) for root in self.roots):
            roots = ", ".join(map(str, self.roots)) or "it names none"
            raise FootnoteError(
                f"A folder on the server must lie within web.folder_roots ({roots}). "
                "A site begins with https://."
            )
        if real.is_relative_to(home) or home.is_relative_to(real):
            raise FootnoteError("That folder holds Footnote's own files. Choose another.")

    def check_remote(self, remote: str) -> None:
        parts = urlsplit(as_url(remote))
        # Wherever this stands, git takes it for the host, and only what follows for the path.
        if unquote(remote).count("@[") > parts.netloc.count("@["):
            raise FootnoteError("A repository's path cannot hold @[.")
        if parts.scheme == "file":
            if not remote.startswith("file:///"):
                raise FootnoteError("Write a repository on the server as file:///PATH.")
            self._check_local_repository(
                unquote(remote.removeprefix("file://"), errors="surrogateescape")
            )
        elif parts.scheme == "ssh" and not self.has_server_access:
            raise FootnoteError(f"{_ASK} a repository that is read with the server's SSH keys.")

    def _check_local_repository(self, path: str) -> None:
        if "\0" in path:
            raise FootnoteError("The address holds a character that is not text. Type it again.")
        self.check_path(path)
        for place in filter(os.path.lexists, (path.rstrip("/") + each for each in _GIT_SUFFIXES)):
            for part in ("", "objects", "objects/pack", "refs"):
                self.check_path(f"{place}/{part}")
            pointers = (f"{place}/{name}" for name in _GIT_POINTERS)
            if os.path.isfile(place) or any(map(os.path.lexists, pointers)):  # noqa: PTH113
                raise FootnoteError(
                    "That repository keeps its history elsewhere, as a worktree or a shared clone "
                    "does. Add it as a folder, or add the repository that it was made from."
                )
