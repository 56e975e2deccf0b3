from pydantic import Field, SecretStr

from db.settings import SettingsGroup


class WebSettings(SettingsGroup):
    """The web server inside `footnote serve`."""

    host: str = "127.0.0.1"
    """The address to listen on."""
    port: int = Field(default=8420, ge=0, le=65535)
    """The port to listen on."""
    url: str | None = Field(default=None, pattern=r"^https?://")
    """The address at which staff reach it, for links. Unset, the host and port."""
    password: SecretStr | None = None
    """The dashboard's password."""

    @property
    def public_url(self) -> str:
        return (self.url or f"http://{self.host}:{self.port}").rstrip("/")
