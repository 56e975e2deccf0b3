"""The requests to a help centre, as a visitor or as an OAuth client."""

from collections.abc import Iterator
from typing import Any

from yarl import URL

from db.common.errors import FootnoteError
from knowledge.sources.connectors.base import ConnectorContext
from knowledge.sources.connectors.client import ApiClient
from knowledge.sources.connectors.errors import RequestError
from knowledge.sources.connectors.own_site import own_site
from knowledge.sources.connectors.zendesk.address import is_zendesk, site_of

_PAGE_SIZE = 100
_CREDENTIALS = ("ZENDESK_CLIENT_ID", "ZENDESK_CLIENT_SECRET")


class HelpCenterApi(ApiClient):
    """With no login."""

    title = "Zendesk"
    credentials_advice = (
        "If this help centre needs a login, set ZENDESK_URL to its zendesk.com address, "
        "with ZENDESK_CLIENT_ID and ZENDESK_CLIENT_SECRET."
    )
    is_signed_in = False
    has_typed_host = True

    def __init__(self, site: URL, context: ConnectorContext) -> None:
        super().__init__(str(site / "api/v2/help_center"), context)

    def error_message(self, body: Any) -> str:
        error = body.get("error_description") or body.get("description") or body["error"]
        return str(error["message"] if isinstance(error, dict) else error)

    def locales(self, wanted: str = "") -> list[str]:
        """The wanted one, or else all that are enabled."""
        try:
            enabled = [each.lower() for each in self.get("locales")["locales"]]
        except RequestError as error:
            if error.status == 404:
                raise FootnoteError(f"{self.base_url.host} has no Zendesk help centre.") from error
            if error.status == 403:
                raise FootnoteError(f"{error} {self.credentials_advice}") from error
            raise
        if wanted and wanted not in enabled:
            raise FootnoteError(f"The help centre is in {', '.join(enabled)}, but not in {wanted}.")
        return [wanted] if wanted else enabled

    def records(self, locale: str, kind: str, include: str | None = None) -> Iterator[Any]:
        """The categories, sections or articles."""

        def fetch(cursor: str | None) -> tuple[list[Any], str | None]:
            params = {"page[size]": _PAGE_SIZE, "page[after]": cursor, "include": include}
            reply = self.get(f"{locale}/{kind}", params)
            return reply[kind], reply["meta"]["after_cursor"] if reply["meta"]["has_more"] else None

        return self.paged(fetch)

    def is_shown_at(self, site: URL) -> bool:
        """Whether this is the help centre's own domain, as its links show."""
        categories = (each for name in self.locales() for each in self.records(name, "categories"))
        first = next(categories, None)
        return first is not None and URL(first["html_url"]).origin() == site


class SignedInApi(HelpCenterApi):
    """With the client credentials grant, whose tokens expire and cannot be refreshed."""

    credentials_advice = (
        "Check ZENDESK_CLIENT_ID and ZENDESK_CLIENT_SECRET, and that the client is confidential "
        "and may use the scope hc:read."
    )
    is_signed_in = True
    has_typed_host = False
    _token: str | None = None

    def authorization(self) -> str:
        self._token = self._token or self._new_token()
        return f"Bearer {self._token}"

    def renew(self) -> bool:
        self._token = None
        return True

    def _new_token(self) -> str:
        client_id, secret = (self.context.variables[name] for name in _CREDENTIALS)
        self.secrets.add(secret)
        grant = {"grant_type": "client_credentials", "scope": "hc:read"}
        client = {"client_id": client_id, "client_secret": secret}
        try:
            return str(self.post("/oauth/tokens", grant | client, signed=False)["access_token"])
        except RequestError as error:
            if error.status in (400, 403):
                raise FootnoteError(f"{error} {self.credentials_advice}") from error
            raise


def connect(context: ConnectorContext, site: URL | None) -> HelpCenterApi:
    """Signed in if the credentials are for this help centre. They go to ZENDESK_URL alone."""
    if site and not any(map(context.variables.get, _CREDENTIALS)):
        return HelpCenterApi(site, context)
    own = site_of(own_site(context.variables, "ZENDESK_URL", _CREDENTIALS))
    api = SignedInApi(own, context)
    if site is None or site == own or (not is_zendesk(site) and api.is_shown_at(site)):
        return api
    return HelpCenterApi(site, context)
