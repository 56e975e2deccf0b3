"""The `[web]` table of footnote.toml."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from db.common.settings import SettingsGroup
from footnote.web.auth.settings import MemberSettings, OidcSettings
from knowledge.access import PUBLIC, Audience


class TokenSettings(SettingsGroup):
    """One caller of POST /api/ask and POST /mcp."""

    token: SecretStr = Field(min_length=16)
    """Its bearer token: 16 or more random characters."""
    audiences: frozenset[Audience] = frozenset({PUBLIC})
    """The audiences whose documents its answers may use."""
    names_customers: bool = False
    """Trust the `user` that it sends, and so let it see that customer's records."""


class WebSettings(SettingsGroup):
    """The web server of `footnote serve` and `footnote dashboard`."""

    host: str = "127.0.0.1"
    """The address to listen on."""
    port: int = Field(default=8420, ge=0, le=65535)
    """The port to listen on."""
    url: str | None = Field(default=None, pattern=r"^https?://")
    """The URL at which staff reach the dashboard, used in links. The default is built from `host`
    and `port`."""
    password: SecretStr | None = None
    """The dashboard's shared password, which logs in as an admin. If unset, one is generated and
    kept in FOOTNOTE_HOME."""
    password_login: bool = True
    """Accept that password. Switch this off once single sign-on works."""
    folder_roots: tuple[Annotated[Path, AfterValidator(Path.expanduser)], ...] = ()
    """The server's folders below which an admin may choose a source in the dashboard."""
    upload_megabytes: int = Field(default=100, ge=1)
    """How much may be uploaded to the dashboard at a time."""
    audit_days: int = Field(default=730, ge=0, le=36500)
    """Entries of the audit log are deleted after this many days. 0 keeps them indefinitely."""
    oidc: OidcSettings | None = None
    """The provider for single sign-on."""
    members: dict[str, MemberSettings] = Field(default_factory=dict)
    """A table for each group of people who may sign in, under a name of your choice."""
    tokens: dict[str, TokenSettings] = Field(default_factory=dict)
    """A table for each caller of the API, under a name of your choice."""

    @model_validator(mode="after")
    def _somebody_can_log_in(self) -> Self:
        if not self.password_login and not (self.oidc and self.members):
            raise ValueError("password_login = false needs web.oidc and web.members")
        return self

    @property
    def public_url(self) -> str:
        return (self.url or f"http://{self.host}:{self.port}").rstrip("/")
