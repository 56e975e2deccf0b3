"""The environment that git runs in: the source's credentials, and the limits of a confined one."""

import os
import re
from urllib.parse import urlsplit

from db.common.errors import FootnoteError
from knowledge.sources.address import as_url
from knowledge.sources.confinement import Confinement
from knowledge.sources.credentials import basic_authorization

# Nothing that git, curl or ssh could take for another host than the one that was checked.
_PLAIN_AUTHORITY = re.compile(r"(?:\w[\w.-]*@)?(?:\w[\w.-]*|\[[\da-f:.]+\])(?::\d+)?", re.A | re.I)
_WEB_PORTS = {"http": 80, "https": 443}
# All that git needs to reach a public repository.
_IMPERSONAL = frozenset(
    {
        *("PATH", "GIT_EXEC_PATH", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
        *("SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH"),
    }
)


def git_environment(
    remote: str, credentials: str | None, confinement: Confinement | None
) -> dict[str, str]:
    """Raises if the confinement does not admit the remote."""
    environment, config = dict(os.environ), {}
    if credentials:
        # Given this way they reach no process list, config file, error message or other host.
        config["http.extraHeader"] = f"Authorization: {basic_authorization(credentials)}"
    if credentials or confinement:
        config["http.followRedirects"] = "false"
    if confinement:
        config |= _confined(remote, confinement)
    if confinement and not confinement.has_server_access:
        # The server's credential helpers and .netrc are found through its config and its home.
        environment = {name: os.environ[name] for name in os.environ if name.upper() in _IMPERSONAL}
        environment |= {"HOME": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    environment.pop("GIT_INDEX_FILE", None)  # Set within git's hooks, for another repository.
    for number, (key, value) in enumerate(config.items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        environment["GIT_CONFIG_COUNT"] = str(number + 1)
    return environment | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}


def _confined(remote: str, confinement: Confinement) -> dict[str, str]:
    """Checks the remote. Returns the config that keeps git to the addresses that were checked."""
    confinement.check_remote(remote)
    url = urlsplit(as_url(remote))
    if url.scheme == "file":
        return {}
    if not (url.hostname and _PLAIN_AUTHORITY.fullmatch(url.netloc)):
        raise FootnoteError("The repository's host has a character that no host name has.")
    found = confinement.network.resolve(url.hostname)
    addresses = [f"[{each}]" if ":" in each else each for each in found]
    if url.scheme == "git":
        pinned = f"git://{addresses[0]}:{url.port or 9418}"
        return {f"url.{pinned}.insteadOf": f"git://{url.netloc}"}
    if url.scheme == "ssh" or url.hostname in found:
        return {}  # SSH goes no further than the greeting with a host whose key it does not know.
    port = url.port or _WEB_PORTS[url.scheme]
    return {"http.curloptResolve": f"{url.hostname}:{port}:{','.join(addresses)}"}
