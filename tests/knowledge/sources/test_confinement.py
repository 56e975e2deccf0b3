"""What a source that is added in the dashboard may read. Only the tests' own servers are asked."""

import os
import shutil
from ipaddress import IPv4Address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.common.errors import FootnoteError
from footnote.doctor import checks, examine
from knowledge.sources import network
from knowledge.sources.address import SourceAddress
from knowledge.sources.confinement import Confinement
from knowledge.sources.credentials import basic_authorization
from knowledge.sources.git_environment import git_environment
from knowledge.sources.network import NetworkGuard
from tests.fakes.loopback import serving
from tests.fakes.site import FakeSite, page
from tests.fakes.zendesk import FakeZendesk
from tests.knowledge.dashboard_work import LOOPBACK, add, editor, work
from tests.knowledge.helpers import commit, documents, git, status, write
from tests.knowledge.sources.test_repository import FILES, publish

SALARIES = {"salaries.md": "Secret."}
PRIVATE = "on the server itself or a private network"


@pytest.fixture
def root(tmp_path):
    write(tmp_path / "root" / "manuals", {"lamp.md": "It glows."})
    return tmp_path / "root"


@pytest.fixture
def rooted(open_library, root):
    return open_library(web={"folder_roots": [root]})


def test_a_folder_and_a_repository_below_a_root_are_read(rooted, root):
    add(rooted, f"  {root}/manuals/../manuals/ ")
    add(rooted, commit(root / "a repo", {"fan.md": "It spins."}))
    work(rooted)
    assert documents(rooted) == {"lamp.md", "fan.md"}


@pytest.mark.parametrize(
    "address",
    [
        "{top}/root-private",
        "{top}/missing",
        "{top}/root/../root-private",
        "root-private",
        "~/root-private",
        "{top}/root/link",
        "{top}/root/link/salaries.md",
        "{top}/root-private/.git",
        "file://{top}/root-private",
        "git+file://{top}/root-private#main",
        "file://{top}/root/%2e%2e/root-private",
        "file://{top}/root/link",
        "file://{top}/root/linked-git",
        "file://{top}/root/sibling",
        "file://{top}/root/sibling%2F",
    ],
)
def test_no_name_for_a_folder_beyond_the_roots_is_taken(rooted, root, monkeypatch, address):
    private = root.with_name("root-private")
    commit(private, SALARIES)
    (root / "link").symlink_to(private)
    (root / "sibling.git").symlink_to(private / ".git")
    (root / "linked-git").mkdir()
    (root / "linked-git" / ".git").symlink_to(private / ".git")
    monkeypatch.setenv("HOME", str(root.parent))
    with pytest.raises(FootnoteError, match=r"within web\.folder_roots") as raised:
        add(rooted, address.format(top=root.parent))
    assert "private" not in str(raised.value)
    assert rooted.library.catalog.sources() == []


@pytest.mark.parametrize("address", ["file://localhost/{}", "FILE://{}", "file://{}%00", "{}\0"])
def test_an_odd_spelling_of_a_path_gets_an_error(rooted, root, address):
    with pytest.raises(FootnoteError):
        add(rooted, address.format(root))


@pytest.mark.parametrize(
    "remote", ["file://{}/a@[b]/c", "file://{}/a%40%5Bb]/c", "git@git.test:a@[b]:c"]
)
def test_a_path_that_git_would_read_as_a_host_is_refused(rooted, root, remote):
    with pytest.raises(FootnoteError, match=r"cannot hold @\["):
        add(rooted, remote.format(root))


@pytest.mark.parametrize("how", [("worktree", "add"), ("clone", "--shared", ".")])
def test_a_repository_that_borrows_another_is_refused(rooted, root, tmp_path, how):
    commit(tmp_path / "private", SALARIES)
    git(tmp_path / "private", *how, str(root / "borrowed"))
    with pytest.raises(FootnoteError, match="keeps its history elsewhere"):
        add(rooted, root / "borrowed", branch="main")


def test_without_roots_no_folder_is_taken(app, root):
    with pytest.raises(FootnoteError, match="it names none"):
        add(app, root)


@pytest.mark.parametrize("path", ["home", "home/sources", "."])
def test_the_home_is_refused_even_below_a_root(open_library, tmp_path, path):
    app = open_library(web={"folder_roots": [tmp_path]})
    with pytest.raises(FootnoteError, match="Footnote's own files"):
        add(app, tmp_path / path)


def test_a_folder_is_checked_again_at_each_sync(rooted, root, tmp_path):
    source = add(rooted, root / "manuals")
    work(rooted)
    shutil.rmtree(root / "manuals")
    (root / "manuals").symlink_to(write(tmp_path / "private", SALARIES))
    with pytest.raises(FootnoteError, match="folder_roots"):
        rooted.library.sync(source)
    assert (documents(rooted), status(rooted).state) == ({"lamp.md"}, "failing")


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
        *("100.64.0.1", "224.0.0.1", "::", "::1", "fe80::1%lo", "fd00::1", "fec0::1", "::7f00:1"),
    ],
)
def test_the_guard_refuses_what_is_not_public(address):
    assert not NetworkGuard().admits(address)


@given(st.ip_addresses(v=4))
def test_an_ipv6_form_counts_as_the_ipv4_address_within_it(ip):
    guard, digits = NetworkGuard(), f"{int(ip) >> 16:x}:{int(ip) & 0xFFFF:x}"
    for form in (f"::ffff:{ip}", f"64:ff9b::{ip}", f"2002:{digits}::"):
        assert guard.admits(form) == guard.admits(str(ip))
    assert ip.is_global or not guard.admits(str(ip))


def test_the_guard_admits_the_internet_and_the_networks_that_it_is_given():
    guard = NetworkGuard((ip_network("10.1.0.0/16"),))
    admitted = map(guard.admits, ["93.184.216.34", "2606:2800::1", "10.1.2.3", "10.2.0.1"])
    assert list(admitted) == [True, True, True, False]


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        "LOCALHOST",
        "a.localhost.",
        "127.1",
        "0x7f.1",
        str(int(IPv4Address("127.0.0.1"))),
        "[::1]",
    ],
)
@pytest.mark.parametrize("form", ["http://{}/", "https://{}/a.git", "ssh://git@{}/a", "git://{}/a"])
def test_a_private_address_is_refused_as_it_is_typed(tmp_path, form, host):
    kind = "site" if form.endswith("/") else "git"
    with pytest.raises(FootnoteError, match=PRIVATE):
        Confinement((), tmp_path, NetworkGuard()).check_address(
            SourceAddress(kind, form.format(host))
        )


@pytest.mark.parametrize("path", ["/", "/help.git"])
def test_a_setting_opens_a_network_for_as_long_as_it_names_it(open_library, site, docs, path):
    publish(docs, site)
    site.pages["/"] = page("Help", "Welcome.")
    strict, lenient = open_library(), open_library(sync=LOOPBACK)
    with pytest.raises(FootnoteError, match=r"sync\.allowed_networks"):
        add(strict, site.url + path)
    source = add(lenient, site.url + path)
    work(strict)
    assert PRIVATE in status(strict).failure
    assert site.requests == []
    assert lenient.library.sync(source).documents > 0


def test_a_name_that_resolves_elsewhere_the_second_time_gets_no_request(
    open_library, site, monkeypatch
):
    app = open_library(sync={"allowed_networks": ["127.0.0.2/32"]})
    monkeypatch.setattr(network, "_addresses", lambda *_: ["127.0.0.2"])
    add(app, site.url)
    work(app)
    assert PRIVATE in status(app).failure
    assert site.requests == []


def test_a_help_centre_is_guarded_in_a_sync_and_in_doctor(open_library):
    with serving(FakeZendesk().app) as url:
        add(open_library(sync=LOOPBACK), f"{url}/hc", kind="zendesk")
        app = open_library()
        work(app)
        assert PRIVATE in status(app).failure
        assert PRIVATE in examine("zendesk", dict(checks(app))["zendesk"]).text


def test_git_follows_no_redirect(open_library, site):
    app, other = open_library(sync=LOOPBACK), FakeSite()
    with serving(other.app) as elsewhere:
        site.redirect("/a.git/info/refs", f"{elsewhere}/a.git/info/refs?service=git-upload-pack")
        add(app, f"{site.url}/a.git")
        work(app)
    assert "follows no redirect" in status(app).failure
    assert other.requests == []


@pytest.mark.parametrize(
    ("remote", "key", "value"),
    [
        ("https://git.test/a", "http.curloptResolve", "git.test:443:93.184.216.34"),
        ("git://git.test/a", "url.git://93.184.216.34:9418.insteadOf", "git://git.test"),
    ],
)
def test_git_is_kept_to_the_address_that_was_checked(tmp_path, monkeypatch, remote, key, value):
    monkeypatch.setattr(network, "_addresses", lambda *_: ["93.184.216.34"])
    confinement = Confinement((), tmp_path, NetworkGuard())
    found = git_environment(remote, None, confinement)
    assert (found["GIT_CONFIG_KEY_1"], found["GIT_CONFIG_VALUE_1"]) == (key, value)
    with pytest.raises(FootnoteError, match="no host name has"):
        git_environment(remote.replace(".test", "%2etest"), None, confinement)


def test_a_limited_admin_has_none_of_the_servers_access(open_library, root, site):
    app = open_library(web={"folder_roots": [root]}, sync=LOOPBACK)
    for address in (
        root / "manuals",
        commit(root / "repository", FILES),
        site.url,
        "git@git.test:acme/lamp.git",
        "https://github.com/acme/lamp/issues",
        "https://acme.zendesk.com/hc",
    ):
        with pytest.raises(FootnoteError, match="Only an admin who has every audience"):
            add(app, address, "hr", limited=True)
    assert app.library.catalog.sources() == []


def test_git_has_the_servers_credentials_only_for_an_unlimited_admin(
    open_library, site, docs, tmp_path, monkeypatch
):
    publish(docs, site)
    site.authorization = basic_authorization("server:s3cret")
    write(tmp_path / "account", {".netrc": "machine 127.0.0.1 login server password s3cret\n"})
    monkeypatch.setitem(os.environ, "HOME", str(tmp_path / "account"))
    # The loopback server stands in for a public one.
    monkeypatch.setattr(NetworkGuard, "admits", lambda _, address: address == "127.0.0.1")
    app = open_library()
    source = add(app, f"{site.url}/help.git", "hr", limited=True)
    work(app)
    assert "your access" in status(app).failure
    editor(app).remove(source.id)
    work(app)
    add(app, f"{site.url}/help.git", "hr")
    work(app)
    assert documents(app) == set(FILES)
