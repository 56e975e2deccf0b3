"""Single sign-on against oidc-provider, an OpenID Certified provider for Node.js."""

import json
import subprocess
from pathlib import Path

import httpx
import pytest
from yarl import URL

from db.visibility import Visibility
from footnote.settings import Settings
from footnote.web.auth.members import Role, member_from_claims
from footnote.web.auth.settings import MemberSettings
from tests.footnote.web.helpers import texts

PROVIDER = Path(__file__).parents[2] / "oidc_provider"
CLIENT = {"client_id": "footnote", "client_secret": "secret"}
CALLBACK = "http://bot.example/login/callback"
MEMBERS = {
    "leads": {"role": "Admin", "emails": ["Lee@Example.com"], "audiences": ["*"], "queues": ["*"]},
    "support": {"role": "agent", "claims": {"groups": ["support"]}},
}
PEOPLE = {
    "lee": {"name": "Lee", "email": "LEE@example.com", "email_verified": True},
    "ada": {"name": "Ada", "groups": ["all", "support"]},
    "unverified": {"email": "lee@example.com", "email_verified": False},
    "stranger": {"email": "x@example.com", "email_verified": True, "groups": ["supporters"]},
}


@pytest.fixture(scope="module")
def provider(request):
    """Its issuer. It demands PKCE, unless a test's parameter says that it has none."""
    if not (PROVIDER / "node_modules").exists():
        pytest.skip("`make test` installs the provider, with npm.")
    client, pkce = CLIENT | {"redirect_uris": [CALLBACK]}, getattr(request, "param", True)
    config = json.dumps({"client": client, "people": PEOPLE, "pkce": pkce})
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(["node", PROVIDER / "serve.mjs", config], text=True, **pipes) as node:
        yield next(line.strip() for line in node.stdout if line.startswith("http"))


@pytest.fixture
def dashboard(visit, make_app, provider, monkeypatch):
    """Starts a replica, which is at bot.example as far as the provider knows."""
    oidc = CLIENT | {"issuer": provider, "name": "Okta"}

    def start(members=MEMBERS, **changes):
        monkeypatch.setenv("FOOTNOTE_WEB__OIDC", json.dumps(oidc | changes))
        return visit(make_app(web={"members": members, "url": "http://bot.example"}))

    return start


def at_provider(visitor, then="/", sub=None):
    """Logs in and consents, or cancels. Returns the query with which the browser is sent back."""
    address = visitor.get("/login/oidc", params={"next": then}).headers["Location"]
    forms = iter([{"prompt": "login", "login": sub}, {"prompt": "consent"}])
    with httpx.Client(trust_env=False) as browser:
        while not address.startswith(CALLBACK):
            if "/interaction/" not in address:
                response = browser.get(address)
            elif sub:
                response = browser.post(address, data=next(forms))
            else:
                response = browser.get(f"{address}/abort")
            address = str(response.url.join(response.headers["Location"]))
    return URL(address).relative()


def test_members_get_their_role_on_any_replica_and_arrive_where_they_were_going(dashboard):
    first, second = dashboard(), dashboard()
    assert texts(first.get("/login"), "a.button") == ["Log in with Okta"]
    for sub, shown, audit in (("ada", "Ada · agent", 403), ("lee", "Lee · admin", 200)):
        back = at_provider(first, "/gaps?period=7&user=a.b", sub=sub)
        second.cookies = first.cookies
        assert second.get(str(back)).headers["Location"] == "/gaps?period=7&user=a.b"
        assert texts(second.get("/"), ".account span") == [shown]
        assert second.get("/audit").status_code == audit
    assert "Lee lee@example.com" in texts(second.get("/audit?kind=login"), ".meta")[0]


@pytest.mark.parametrize("sub", ["unverified", "stranger"])
def test_somebody_without_a_role_is_refused_and_recorded(dashboard, sub):
    visitor = dashboard()
    refused = visitor.get(str(at_provider(visitor, sub=sub)))
    assert (refused.status_code, visitor.get("/").status_code) == (403, 303)
    assert "has no role" in refused.text
    assert texts(visitor.log_in().get("/audit?kind=refused"), ".title") == ["Has no role"]


def test_a_callback_works_once_and_only_in_the_browser_that_began_it(dashboard):
    visitor, other = dashboard(), dashboard()
    back = at_provider(visitor, sub="lee")
    attempt = httpx.Cookies(visitor.cookies)
    assert "another browser" in other.get(str(back)).text
    # A stolen code, under a state of the thief's own, has the wrong verifier.
    stolen = at_provider(other, sub="stranger").update_query(code=back.query["code"])
    assert "invalid_grant" in other.get(str(stolen)).text
    assert other.get("/").status_code == 303
    assert visitor.get(str(back)).status_code == 303
    other.cookies = attempt
    assert "invalid_grant" in other.get(str(back)).text


@pytest.mark.parametrize("provider", [False], indirect=True)
def test_a_provider_like_slack_needs_no_pkce_and_may_post_its_answer(dashboard):
    visitor, thief = dashboard(), dashboard()
    assert "code_challenge" not in visitor.get("/login/oidc").headers["Location"]
    code = at_provider(visitor, sub="lee").query["code"]
    assert "nonce" in thief.get(str(at_provider(thief, sub="ada").update_query(code=code))).text
    answer = dict(at_provider(visitor, sub="lee").query)
    posted = httpx.post(f"{visitor.base_url}/login/callback", data=answer, trust_env=False)
    assert visitor.get(posted.headers["Location"], follow_redirects=True).url.path == "/"


def test_each_failure_is_named_on_the_login_page(dashboard, provider):
    visitor = dashboard()
    denied = visitor.get(str(at_provider(visitor)))
    assert "did not log you in" in denied.text
    visitor = dashboard(client_secret="wrong")
    assert "invalid_client" in visitor.get(str(at_provider(visitor, sub="lee"))).text
    assert "404" in dashboard(issuer=f"{provider}/elsewhere").get("/login/oidc").text


def test_a_stored_login_follows_the_settings(dashboard):
    visitor = dashboard()
    back = at_provider(visitor, "//elsewhere.example", sub="lee")
    assert visitor.get(str(back)).headers["Location"] == "/"
    demoted = {"leads": MEMBERS["leads"] | {"role": "viewer"}}
    for restarted, status in [
        (dashboard(), 200),
        (dashboard(demoted), 403),
        (dashboard({"support": MEMBERS["support"]}), 303),
        (dashboard(client_id="another"), 303),
    ]:
        restarted.cookies = visitor.cookies
        assert restarted.get("/audit").status_code == status


def test_a_lower_roles_audiences_do_not_pass_to_a_higher_one():
    def table(role, group, audience):
        claims = {"groups": [group], "hd": ["example.com"]}
        return MemberSettings(role=role, claims=claims, audiences=[audience], queues=[group])

    tables = [table("viewer", "a", "hr"), table("agent", "b", "Public"), table("agent", "c", "it")]
    claims = {"sub": "1", "groups": ["a", "b", "c"], "hd": "example.com"}
    member = member_from_claims(claims, tables)
    assert member.role == Role.AGENT
    assert member.sees == Visibility({"public", "it"}, {"b", "c"}, every_queue=False)
    assert member_from_claims(claims | {"hd": "example.org"}, tables) is None


@pytest.mark.parametrize(
    ("web", "cause"),
    [
        ({"password_login": False}, "needs web.oidc"),
        ({"members": {"all": {"role": "admin"}}}, "needs emails or claims"),
        ({"oidc": {"issuer": "http://a.example", "client_id": "a", "client_secret": "b"}}, "https"),
    ],
)
def test_settings_that_lock_everybody_out_or_let_anybody_in_are_refused(home, web, cause):
    with pytest.raises(ValueError, match=cause):
        Settings(web=web)
