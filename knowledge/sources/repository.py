import os
import subprocess
from urllib.parse import quote, urlsplit

from db.errors import FootnoteError
from knowledge.sources.address import FILE_VIEWERS, as_url, split_repository
from knowledge.sources.credentials import basic_authorization
from knowledge.sources.folder import list_files
from knowledge.sources.listing import Listing, Visit


class Repository:
    """A branch of a git repository, checked out shallowly and then read as a folder."""

    def listing(self, visit: Visit) -> Listing:
        remote, branch, subfolder = split_repository(visit.location)
        branch = branch or "HEAD"
        _check_out(visit, remote, branch)
        top = (visit.cache / subfolder).resolve()
        if not top.is_relative_to(visit.cache.resolve()) or not top.is_dir():
            raise FootnoteError(f"{remote} has no folder {subfolder}.")
        base_url = visit.options.base_url or _viewer_url(remote, branch, subfolder)
        return list_files(top, visit, base_url)


def _check_out(visit: Visit, remote: str, branch: str) -> None:
    visit.cache.mkdir(parents=True, exist_ok=True)
    # One sync of a source runs at a time, so any lock is that of a git that was killed.
    for lock in visit.cache.glob(".git/**/*.lock"):
        lock.unlink()
    _git(visit, "init", "--quiet")
    try:
        _git(visit, "fetch", "--quiet", "--no-tags", "--depth=1", "--", remote, branch)
    except FootnoteError as error:
        if "shallow" not in str(error):
            raise
        # A repository on a plain file server can only be fetched whole.
        _git(visit, "fetch", "--quiet", "--no-tags", "--", remote, branch)
    _git(visit, "reset", "--quiet", "--hard", "FETCH_HEAD")
    _git(visit, "clean", "--quiet", "-fdx")


def _git(visit: Visit, *arguments: str) -> None:
    timeout = visit.sync.git_timeout_seconds
    try:
        subprocess.run(
            ["git", "--git-dir=.git", "--work-tree=.", *arguments],
            cwd=visit.cache,
            env=_environment(visit.options.credentials),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
            check=True,
            start_new_session=True,  # With no terminal, SSH fails instead of asking.
        )
    except FileNotFoundError as error:
        raise FootnoteError("Reading a repository needs git. Install it.") from error
    except subprocess.TimeoutExpired as error:
        raise FootnoteError(
            f"{visit.location} took over {timeout:g} s. Raise sync.git_timeout_seconds."
        ) from error
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise FootnoteError(
            f"Cannot fetch {visit.location} ({cause.removeprefix('fatal: ').strip()}). "
            "Check the address, the branch and your access."
        ) from error


def _environment(credentials: str | None) -> dict[str, str]:
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
    environment.pop("GIT_INDEX_FILE", None)  # Set within git's hooks, for another repository.
    if credentials:
        # Given this way they reach no process list, config file, error message or other host.
        environment |= {
            "GIT_CONFIG_COUNT": "2",
            "GIT_CONFIG_KEY_0": "http.extraHeader",
            "GIT_CONFIG_VALUE_0": f"Authorization: {basic_authorization(credentials)}",
            "GIT_CONFIG_KEY_1": "http.followRedirects",
            "GIT_CONFIG_VALUE_1": "false",
        }
    return environment


def _viewer_url(remote: str, branch: str, subfolder: str) -> str:
    parts = urlsplit(as_url(remote))
    if parts.hostname not in FILE_VIEWERS:
        return ""
    project = f"https://{parts.hostname}{parts.path.removesuffix('.git')}"
    return f"{project}/{FILE_VIEWERS[parts.hostname]}/{quote(branch)}/{quote(subfolder)}"
