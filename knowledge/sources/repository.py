"""A git repository as a source."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import quote, urlsplit

from db.common.errors import FootnoteError
from knowledge.sources.address import FILE_VIEWERS, as_url, split_repository
from knowledge.sources.folder import list_files
from knowledge.sources.git_environment import git_environment
from knowledge.sources.listing import Listing, SyncContext

_WAIT_STEP = 0.5


class Repository:
    """A branch of a git repository, checked out shallowly and then read as a folder."""

    def listing(self, context: SyncContext) -> Listing:
        remote, branch, subfolder = split_repository(context.location)
        branch = branch or "HEAD"
        _check_out(context, remote, branch)
        top = (context.cache / subfolder).resolve()
        if not top.is_relative_to(context.cache.resolve()) or not top.is_dir():
            raise FootnoteError(f"{remote} has no folder {subfolder}.")
        base_url = context.options.base_url or _viewer_url(remote, branch, subfolder)
        return list_files(top, context, base_url)


def _check_out(context: SyncContext, remote: str, branch: str) -> None:
    context.cache.mkdir(parents=True, exist_ok=True)
    # One sync of a source runs at a time, so any lock is that of a git that was killed.
    for lock in context.cache.glob(".git/**/*.lock"):
        lock.unlink()
    git = _Git(context, remote)
    git.run("init", "--quiet")
    try:
        git.fetch(remote, branch)
    except _RedirectedError:
        if remote.endswith(".git"):
            raise
        # This is where GitLab redirects to, and it is sure to be on the same host.
        git.fetch(f"{remote}.git", branch)
    git.run("reset", "--quiet", "--hard", "FETCH_HEAD")
    git.run("clean", "--quiet", "-fdx")


class _RedirectedError(FootnoteError):
    """The server redirects, which git must not follow with credentials or when confined."""


class _Git:
    """Runs the commands of one sync, which share one deadline."""

    def __init__(self, context: SyncContext, remote: str) -> None:
        self._context = context
        self._environment = git_environment(
            remote, context.options.credentials, context.confinement
        )
        self._deadline = time.monotonic() + context.sync.git_timeout_seconds

    def fetch(self, remote: str, branch: str) -> None:
        try:
            self.run("fetch", "--quiet", "--no-tags", "--depth=1", "--", remote, branch)
        except FootnoteError as error:
            if "shallow" not in str(error):
                raise
            # A repository on a plain file server can only be fetched whole.
            self.run("fetch", "--quiet", "--no-tags", "--", remote, branch)

    def run(self, *arguments: str) -> None:
        # Not a pipe, which a helper that outlives git would hold open.
        with TemporaryFile() as errors:
            if self._wait(self._start(arguments, errors)) == 0:
                return
            errors.seek(0)
            cause = errors.read().decode(errors="replace").strip().partition("\n")[0]
        if "returned error: 30" in cause:
            has_credentials = self._context.options.credentials
            rule = "credentials follow" if has_credentials else "the dashboard follows"
            raise _RedirectedError(
                f"{self._context.location} redirects, and {rule} no redirect. "
                "Give the address that the repository has now."
            )
        raise FootnoteError(
            f"Cannot fetch {self._context.location} ({cause.removeprefix('fatal: ').strip()}). "
            "Check the address, the branch and your access."
        )

    def _start(self, arguments: tuple[str, ...], errors: IO[bytes]) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                ["git", "--git-dir=.git", "--work-tree=.", *arguments],
                cwd=self._context.cache,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                start_new_session=True,  # With no terminal, SSH fails instead of asking.
            )
        except FileNotFoundError as error:
            raise FootnoteError("Reading a repository needs git. Install it.") from error

    def _wait(self, process: subprocess.Popen[bytes]) -> int:
        try:
            while (left := self._deadline - time.monotonic()) > 0:
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(min(left, _WAIT_STEP))
                # The callback is also how a caller stops a sync.
                self._context.on_progress("Fetching", 0, 1)
            raise FootnoteError(
                f"{self._context.location} took over {self._context.sync.git_timeout_seconds:g} s. "
                "Raise sync.git_timeout_seconds."
            )
        finally:
            if process.returncode is None:
                # The whole group, because git leaves the transfer to ssh or git-remote-https.
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def _viewer_url(remote: str, branch: str, subfolder: str) -> str:
    parts = urlsplit(as_url(remote))
    if parts.hostname not in FILE_VIEWERS:
        return ""
    project = f"https://{parts.hostname}{parts.path.removesuffix('.git')}"
    return f"{project}/{FILE_VIEWERS[parts.hostname]}/{quote(branch)}/{quote(subfolder)}"
