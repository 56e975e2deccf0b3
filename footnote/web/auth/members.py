"""The people who use the dashboard, and the role, audiences and queues that each has."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from db.common.errors import FootnoteError
from db.visibility import Visibility
from footnote.web.auth.settings import EVERY, MemberSettings


class Role(IntEnum):
    """Each role may do all that those before it may."""

    VIEWER = 1
    AGENT = 2
    ADMIN = 3


class NotAllowedError(FootnoteError):
    """A member tried something beyond their role, audiences or queues."""


@dataclass(frozen=True)
class Member:
    """A person who is logged in."""

    name: str
    account: str
    """The identity provider's email address or id for them. Empty for the shared password."""
    role: Role
    sees: Visibility = field(default_factory=Visibility)

    @property
    def is_agent(self) -> bool:
        return self.role >= Role.AGENT

    @property
    def is_admin(self) -> bool:
        return self.role >= Role.ADMIN

    def require_audiences(self, *audiences: str) -> None:
        """Nobody may write for, or grant, an audience that they cannot read."""
        if beyond := [each for each in audiences if not self.sees.admits([each])]:
            raise NotAllowedError(f"You do not have the audience {beyond[0]}.")


def member_from_claims(
    claims: Mapping[str, Any], tables: Iterable[MemberSettings]
) -> Member | None:
    """Their highest role, with the audiences and queues of the tables that give that role.

    Those of lower roles are not added, or a viewer of `hr` could become its admin.
    """
    matching = [table for table in tables if _matches(table, claims)]
    if not matching:
        return None
    role = max(Role[table.role.upper()] for table in matching)
    given = [table for table in matching if Role[table.role.upper()] == role]
    audiences = frozenset(name for table in given for name in table.audiences)
    queues = frozenset(name for table in given for name in table.queues)
    sees = Visibility(None if EVERY in audiences else audiences, queues - {EVERY}, EVERY in queues)
    return Member(name_in(claims), account_in(claims), role, sees)


def account_in(claims: Mapping[str, Any]) -> str:
    return verified_email(claims) or str(claims["sub"])


def name_in(claims: Mapping[str, Any]) -> str:
    return str(claims.get("name") or claims.get("preferred_username") or account_in(claims))


def verified_email(claims: Mapping[str, Any]) -> str | None:
    """Some providers let people type any address into their profile."""
    email = claims.get("email")
    is_verified = claims.get("email_verified") in (True, "true")
    return email.lower() if is_verified and isinstance(email, str) else None


def _matches(table: MemberSettings, claims: Mapping[str, Any]) -> bool:
    def has(name: str, wanted: frozenset[str]) -> bool:
        value = verified_email(claims) if name == "email" else claims.get(name)
        return any(each in wanted for each in _strings(value))

    by_claims = bool(table.claims) and all(has(*each) for each in table.claims.items())
    return by_claims or has("email", table.emails)


def _strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str)]
