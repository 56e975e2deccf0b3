"""The OpenID Connect code flow. Authlib checks the ID token."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import FrameworkIntegration
from authlib.integrations.base_client.async_app import AsyncOAuth2Mixin
from authlib.integrations.base_client.async_openid import AsyncOpenIDMixin
from authlib.integrations.base_client.sync_app import BaseApp
from authlib.integrations.httpx_client import AsyncOAuth2Client
from httpx2 import HTTPError

from db.common.errors import FootnoteError
from db.common.text import sanitized
from footnote.web.auth.secrets import derived, same_secret
from footnote.web.auth.settings import OidcSettings

_TIMEOUT_SECONDS = 10


class _Client(AsyncOAuth2Mixin[Any], AsyncOpenIDMixin, BaseApp[Any]):
    client_cls = AsyncOAuth2Client


class IdentityProvider:
    """One provider. An attempt's state, nonce and verifier all derive from one secret.

    The browser keeps that secret in a cookie, so any replica can finish what another began.
    """

    def __init__(self, settings: OidcSettings) -> None:
        self._client = _Client(
            FrameworkIntegration("oidc"),
            client_id=settings.client_id,
            client_secret=settings.client_secret.get_secret_value(),
            server_metadata_url=f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *settings.scopes])),
                "timeout": _TIMEOUT_SECONDS,
            },
        )

    async def authorization_url(self, attempt: str, callback: str) -> str:
        with _provider_errors():
            request = await self._client.create_authorization_url(
                callback,
                state=derived(attempt, "state"),
                nonce=derived(attempt, "nonce"),
                **await self._pkce(attempt),
            )
        return str(request["url"])

    async def claims(self, attempt: str, callback: str, query: Mapping[str, str]) -> dict[str, Any]:
        """Who the provider says has come back to the callback with this query."""
        if not attempt or not same_secret(query.get("state", ""), derived(attempt, "state")):
            raise FootnoteError("That login has expired, or began in another browser. Try again.")
        if not (code := query.get("code")):
            cause = query.get("error_description") or query.get("error") or "no reason was given"
            raise FootnoteError(f"The provider did not log you in: {cause[:300]}")
        with _provider_errors():
            token = await self._client.fetch_access_token(
                callback, code=code, **await self._pkce(attempt)
            )
            verified = await self._client.parse_id_token(token, nonce=derived(attempt, "nonce"))
            if not verified:
                raise ValueError("it sent no ID token")
            # Okta, for one, leaves claims out of the ID token when it also gives an access token.
            more: Mapping[str, Any] = {}
            if "email_verified" not in verified and self._has_userinfo:
                more = await self._client.userinfo(token={**token, "userinfo": verified})
        # An address and the word that it is verified must come from the same answer.
        email = {name: more[name] for name in ("email", "email_verified") if name in more}
        merged: dict[str, Any] = sanitized(
            {**more, **verified, **(email if len(email) == 2 else {})}
        )
        return merged

    async def _pkce(self, attempt: str) -> dict[str, str]:
        """Only if the provider offers it: Slack may fail on it. The nonce binds the code anyway."""
        metadata = await self._client.load_server_metadata()
        if "S256" not in metadata.get("code_challenge_methods_supported", ()):
            return {}
        self._client.client_kwargs["code_challenge_method"] = "S256"
        return {"code_verifier": derived(attempt, "verifier")}

    @property
    def _has_userinfo(self) -> bool:
        return "userinfo_endpoint" in self._client.server_metadata


@contextmanager
def _provider_errors() -> Iterator[None]:
    try:
        yield
    except (AuthlibBaseError, HTTPError, RuntimeError, TypeError, ValueError) as error:
        raise FootnoteError(f"Single sign-on failed: {error or type(error).__name__}") from error
