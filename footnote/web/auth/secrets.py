"""Making, comparing and deriving the secrets in cookies, forms and headers."""

import hmac
import secrets


def new_secret() -> str:
    return secrets.token_urlsafe()


def same_secret(given: str, secret: str) -> bool:
    return hmac.compare_digest(_bytes(given), _bytes(secret))


def derived(secret: str, purpose: str) -> str:
    """A value that only the secret's holder can compute, on any replica, and that hides it."""
    return hmac.new(_bytes(secret), _bytes(purpose), "sha256").hexdigest()


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
