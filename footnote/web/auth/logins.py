"""Starts, finds and ends logins, and records that in the audit log."""

import math
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from sqlalchemy.orm import Session

from db.common.errors import FootnoteError
from db.dashboard.audit import AuditEntry, AuditKind
from db.dashboard.logins import Login, end_login, expire_logins
from db.engine.base import now
from footnote.app import App
from footnote.web.auth.members import (
    Member,
    NotAllowedError,
    Role,
    account_in,
    member_from_claims,
    name_in,
)
from footnote.web.auth.password import dashboard_password, seconds_to_wait
from footnote.web.auth.secrets import derived, new_secret, same_secret

PASSWORD_LOGIN = timedelta(days=7)


class TooManyGuessesError(FootnoteError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many wrong passwords. Try again in {math.ceil(seconds / 60)} min.")
        self.seconds = seconds


class Logins:
    """The logins in SQL. A role is worked out for each request, from the current settings."""

    def __init__(self, app: App) -> None:
        self._database = app.database
        self._web = app.settings.web
        self._password = dashboard_password(app.settings) if self._web.password_login else None

    def with_password(self, password: str, name: str, address: str) -> str | None:
        """A new login's cookie, if the password is right."""
        if self._password is None:
            raise NotAllowedError("Logging in with a password is switched off.")
        member = Member(name, "", Role.ADMIN)
        # Once without the write lock, so that a flood of guesses holds up no reply.
        with self._database.read() as session:
            _check_guesses(session, address)
        with self._database.write() as session:
            _check_guesses(session, address)
            if same_secret(password, self._password):
                return self._start(session, member, {}, PASSWORD_LOGIN, address)
            # Not their name: people type their password there by mistake.
            session.add(audit_entry(None, address, AuditKind.WRONG_PASSWORD, "Was refused"))
            return None

    def with_claims(self, claims: Mapping[str, Any], lasts: timedelta, address: str) -> str:
        """A new login's cookie, for somebody whom the identity provider has vouched for."""
        with self._database.write() as session:
            if member := member_from_claims(claims, self._web.members.values()):
                return self._start(session, member, claims, lasts, address)
            stranger = Member(name_in(claims), account_in(claims), Role.VIEWER)
            session.add(audit_entry(stranger, address, AuditKind.REFUSED, "Has no role"))
        raise NotAllowedError(
            f"{stranger.account} has no role in Footnote. Ask an admin to add you to web.members."
        )

    def find(self, cookie: str) -> tuple[Member, Login] | None:
        with self._database.read() as session:
            login = session.get(Login, login_digest(cookie))
        if login is None or login.ends_at <= now():
            return None
        if login.credential != self._credential(cookie, login.account):
            return None
        if not login.account:
            return Member(login.name, "", Role.ADMIN), login
        member = member_from_claims(login.claims, self._web.members.values())
        return (member, login) if member else None

    def end(self, cookie: str, member: Member, address: str) -> None:
        with self._database.write() as session:
            end_login(session, login_digest(cookie))
            session.add(audit_entry(member, address, AuditKind.LOGIN, "Logged out"))

    def _start(
        self,
        session: Session,
        member: Member,
        claims: Mapping[str, Any],
        lasts: timedelta,
        address: str,
    ) -> str:
        cookie = new_secret()
        expire_logins(session)
        session.add(
            Login(
                digest=login_digest(cookie),
                ends_at=now() + lasts,
                name=member.name,
                account=member.account,
                claims=dict(claims),
                credential=self._credential(cookie, member.account),
            )
        )
        what = f"Logged in as {member.role.name.lower()}"
        session.add(audit_entry(member, address, AuditKind.LOGIN, what))
        return cookie

    def _credential(self, cookie: str, account: str) -> str | None:
        """Keyed by the cookie, so that the database gives no way to test guesses at a password."""
        oidc = self._web.oidc
        if account:
            return derived(cookie, f"provider {oidc.issuer} {oidc.client_id}") if oidc else None
        return self._password and derived(cookie, f"password {self._password}")


def login_digest(cookie: str) -> str:
    return derived(cookie, "login")


def audit_entry(member: Member | None, address: str, kind: AuditKind, what: str) -> AuditEntry:
    name, account = (member.name, member.account) if member else ("", "")
    return AuditEntry(kind=kind, what=what, name=name, account=account, address=address)


def _check_guesses(session: Session, address: str) -> None:
    if seconds := seconds_to_wait(session, address):
        raise TooManyGuessesError(seconds)
