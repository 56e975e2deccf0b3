import logging
import stat

import pytest
from sqlalchemy import select, update

from db.dashboard.audit import AuditEntry
from db.dashboard.logins import Login
from db.engine.base import now
from footnote.settings import Settings
from footnote.web.auth.guard import COOKIE
from footnote.web.auth.logins import Logins, TooManyGuessesError
from footnote.web.auth.password import GUESS_WINDOW, GUESSES, dashboard_password
from footnote.web.pages import ROUTES
from footnote.web.routes import FormRoute, PageRoute
from pipelines.messages import Asker
from tests.footnote.traffic import store
from tests.footnote.web.helpers import concrete

_PAGES = [each.path for each in ROUTES if isinstance(each, PageRoute)]
_FORMS = [each.path for each in ROUTES if isinstance(each, FormRoute)]


def test_every_page_and_form_needs_a_login(visit, make_app):
    visitor = visit(make_app())
    for path in concrete(_PAGES):
        assert visitor.get(path).headers["Location"].startswith("/login?next=")
    for path in [*concrete(_FORMS), "/chat"]:
        assert visitor.submit(path).status_code == 401


def test_a_form_needs_its_token_whatever_the_origin(visit, make_app):
    app = make_app()
    app.desk.open_from_exchange(store(app, "Help"), Asker("ann"))
    visitor = visit(app)
    before_login = visitor.token()
    assert visitor.post("/login", data={"password": visitor.PASSWORD}).status_code == 403
    visitor.log_in()

    for path in [*concrete(_FORMS), "/chat", "/logout"]:
        assert visitor.post(path).status_code == 403
    own, good = str(visitor.base_url), visitor.token()
    for origin, token, status in [
        (own, "", 403),
        (own, before_login, 403),
        (own, "é", 403),
        ("https://elsewhere.example", good, 403),
        ("null", good, 403),
        (own, good, 303),
    ]:
        assert app.desk.find("T-1").status == "open"
        sent = visitor.post("/tickets/T-1/claim", data={"token": token}, headers={"Origin": origin})
        assert sent.status_code == status


def test_a_broken_form_is_a_bad_request(visit, make_app):
    visitor, multipart = visit(make_app()), "multipart/form-data; boundary=a"
    encoded = "Content-Disposition: form-data; name=a\r\nContent-Transfer-Encoding: none"
    for kind, body in [
        ("application/x-www-form-urlencoded; charset=none", "a=b"),
        (multipart, "--a\r\nno header\r\n\r\nx\r\n--a--"),
        (multipart, f"--a\r\n{encoded}\r\n\r\nx\r\n--a--"),
    ]:
        sent = visitor.post("/login", content=body, headers={"Content-Type": kind})
        assert sent.status_code == 400


def test_logging_out_ends_the_cookie_and_keeps_what_was_typed(visit, make_app):
    visitor = visit(make_app()).log_in()
    visitor.submit("/logout")
    assert visitor.get("/").status_code == 303
    assert "A long reply" in visitor.submit("/tickets/T-1/reply", text="A long reply").text


def test_guessing_is_stopped_even_for_the_right_password(visit, make_app):
    visitor = visit(make_app())
    for _ in range(GUESSES):
        assert visitor.submit("/login", password="wrông").status_code == 401
    refused = visitor.submit("/login", password=visitor.PASSWORD)
    assert refused.status_code == 429
    assert 0 < int(refused.headers["Retry-After"]) <= GUESS_WINDOW.total_seconds()


@pytest.mark.both_databases
def test_limits_are_by_address_and_overall_on_every_replica_and_they_end(make_app):
    app = make_app(web={"password": "right"})
    for _ in range(GUESSES):
        assert Logins(app).with_password("wrong", "", "a") is None
    with pytest.raises(TooManyGuessesError):
        Logins(app).with_password("right", "Dana", "a")
    assert Logins(app).with_password("right", "Dana", "b")
    for address in range(100 - GUESSES):
        Logins(app).with_password("wrong", "", str(address))
    with pytest.raises(TooManyGuessesError):
        Logins(app).with_password("right", "Dana", "b")
    with app.database.write() as session:
        session.execute(update(AuditEntry).values(at=now() - GUESS_WINDOW))
    assert Logins(app).with_password("right", "Dana", "a")


@pytest.mark.both_databases
def test_a_login_and_its_forms_work_on_another_replica_until_it_ends(visit, make_app):
    app = make_app()
    app.desk.open_from_exchange(store(app, "Help"), Asker("ann"))
    first, second = visit(app).log_in(), visit(make_app())
    second.cookies = first.cookies
    assert second.post("/tickets/T-1/claim", data={"token": first.token()}).status_code == 303
    with app.database.write() as session:
        stored = session.scalars(select(Login)).one()
        assert first.cookies[COOKIE] not in str(vars(stored))
        stored.ends_at = now()
    assert second.get("/").status_code == 303


def test_changing_the_password_or_switching_it_off_ends_its_logins(visit, make_app, monkeypatch):
    cookies = visit(make_app()).log_in().cookies
    members = {"all": {"role": "admin", "emails": ["a@example.com"]}}
    without = visit(make_app(web={"password_login": False, "members": members}))
    assert without.submit("/login", password=without.PASSWORD).status_code == 403
    monkeypatch.setenv("FOOTNOTE_WEB__PASSWORD", "another")
    for visitor in (without, visit(make_app())):
        visitor.cookies = cookies
        assert visitor.get("/").status_code == 303


def test_a_login_leads_on_only_within_the_dashboard(visit, make_app):
    visitor = visit(make_app())
    for wanted, reached in [
        ("/tickets/T-1", "/tickets/T-1"),
        ("//elsewhere.example", "/"),
        ("/%5Celsewhere.example", "/"),
        ("/%09/elsewhere.example", "/"),
        ("https://elsewhere.example", "/"),
    ]:
        response = visitor.submit(f"/login?next={wanted}", password=visitor.PASSWORD)
        assert response.headers["Location"] == reached


@pytest.mark.parametrize(("url", "secure"), [(None, False), ("https://bot.example", True)])
def test_the_cookie_and_the_policy_are_strict(visit, make_app, url, secure):
    headers = visit(make_app(web={"url": url})).get("/login").headers
    assert "HttpOnly" in headers["Set-Cookie"]
    assert ("Secure" in headers["Set-Cookie"]) == secure
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]


def test_with_no_password_one_is_made_kept_private_and_not_logged(home, caplog):
    home.mkdir()
    caplog.set_level(logging.INFO)
    password, file = dashboard_password(Settings()), home / "dashboard-password"
    assert len(password) >= 20
    assert dashboard_password(Settings()) == password == file.read_text().strip()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert str(file) in caplog.text
    assert password not in caplog.text


def test_a_lapsed_form_links_back_to_its_page_through_the_login(visit, make_app):
    visitor = visit(make_app())
    for referer, then in (
        ("http://a/gaps/1?user=b", "%2Fgaps%2F1%3Fuser%3Db"),
        ("http://[", "%2F"),
    ):
        lapsed = visitor.post("/gaps/1/answer", headers={"Referer": referer})
        assert f'href="/login?next={then}"' in lapsed.text
