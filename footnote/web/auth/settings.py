"""The `[web.oidc]` and `[web.members]` tables of footnote.toml."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    StringConstraints,
    model_validator,
)
from yarl import URL

from db.common.settings import SettingsGroup, WebAddress
from db.visibility import DEFAULT_QUEUE
from knowledge.access import PUBLIC, audience_name

EVERY = "*"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

Email = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"\S@\S")]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def _secure(address: str) -> str:
    if URL(address).scheme != "https" and URL(address).host not in _LOOPBACK:
        raise ValueError("it must begin with https://")
    return address


def _audience_or_every(name: str) -> str:
    return name if name == EVERY else audience_name(name)


class OidcSettings(SettingsGroup):
    """Single sign-on to the dashboard, through an OpenID Connect provider."""

    issuer: Annotated[WebAddress, AfterValidator(_secure)]
    """The provider's issuer, such as https://accounts.google.com."""
    client_id: str
    """The id of the client that you registered with the provider."""
    client_secret: SecretStr
    """That client's secret."""
    name: str = "single sign-on"
    """What the login button calls the provider, such as Okta."""
    scopes: tuple[str, ...] = ("openid", "email", "profile")
    """The scopes to request. Okta needs `groups` too, if members are matched by group."""
    login_hours: float = Field(default=12, gt=0, le=24 * 30)
    """How long a login lasts. A change at the provider takes effect at the next one."""


class MemberSettings(SettingsGroup):
    """People who may sign in through the provider, and what they may do."""

    role: Annotated[
        Literal["viewer", "agent", "admin"], BeforeValidator(lambda role: str(role).lower())
    ]
    """A `viewer` reads. An `agent` also works on tickets, answers and gaps. An `admin` also manages
    sources, channels and people."""
    emails: frozenset[Email] = frozenset()
    """Their email addresses. The provider must report the address as verified."""
    claims: dict[str, frozenset[Name]] = Field(default_factory=dict)
    """Also admits anyone who has, for every claim named here, one of its values. For example,
    `{ groups = ["support"] }`."""
    audiences: frozenset[Annotated[Name, AfterValidator(_audience_or_every)]] = frozenset({PUBLIC})
    """The audiences that they may read. `"*"` is all of them."""
    queues: frozenset[Name] = frozenset({DEFAULT_QUEUE})
    """The ticket queues that they may read. `"*"` is all that are not confidential."""

    @model_validator(mode="after")
    def _names_somebody(self) -> Self:
        if not (self.emails or self.claims):
            raise ValueError("it needs emails or claims")
        return self
