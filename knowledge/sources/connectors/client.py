"""Requests to a service's API, with deadlines, retries, rate limits and paging."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http.cookiejar import CookieJar, DefaultCookiePolicy
from textwrap import shorten
from typing import Any, TypeVar

import httpx

from db.common.text import sanitized
from knowledge.deadlines import AsyncRunner, Deadline
from knowledge.http_client import REQUEST_FAULTS
from knowledge.sources.connectors.base import ConnectorContext
from knowledge.sources.connectors.errors import RequestError, ServiceUnusableError

Record = TypeVar("Record")

_ATTEMPTS = 4
_MOST_REDIRECTS = 5
_MOST_OUTAGES = 5
_LARGEST_JSON = 100 * 2**20
_LONGEST_BACKOFF = 64
_LONGEST_CAUSE = 300
_WAIT_STEP = 0.25


class ApiClient:
    """Talks to one service. A subclass adds its credentials, and reads its errors and limits."""

    title = "The service"
    credentials_advice = ""
    """What to check when the credentials are refused."""
    headers: Mapping[str, str] = {}
    has_typed_host = False
    """Whether `base_url` comes from the source's address, and not from the settings."""

    def __init__(self, base_url: str, context: ConnectorContext) -> None:
        self.context = context
        self.base_url = httpx.URL(base_url.rstrip("/") + "/")
        self.secrets: set[str] = set()
        """Hidden wherever an error repeats them. Those in `authorization` are added."""
        self._settings = context.settings
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        self._http = httpx.AsyncClient(timeout=None, cookies=no_cookies)
        if self.has_typed_host and context.network:
            self._http.event_hooks["request"].append(context.network.check_request)
        self._runner = AsyncRunner(self._http.aclose)
        self._outages = 0

    def authorization(self) -> str | None:
        """The header's value. It is sent to the origin of `base_url` alone."""
        return None

    def renew(self) -> bool:
        """Called after a 401. Discards a token that may have expired, and says if it did."""
        return False

    def is_rate_limited(self, response: httpx.Response) -> bool:
        return response.status_code == httpx.codes.TOO_MANY_REQUESTS

    def requested_wait(self, response: httpx.Response) -> float:
        """The seconds that a reply asks for before the next attempt, or 0."""
        value = response.headers.get("retry-after", "")
        with suppress(ValueError):
            return float(value)
        with suppress(ValueError):
            return float(parsedate_to_datetime(value).timestamp() - time.time())
        return 0

    def error_message(self, body: Any) -> str:
        """The service's own words in the JSON of an error. It may raise on another shape."""
        return str(body["message"])

    def get(self, path: str, params: Mapping[str, Any] | None = None) -> Any:
        """The reply's JSON. `path` is relative to `base_url`, or a link on its origin."""
        return self._json(self._request("GET", path, params=params))

    def post(self, path: str, body: Any, *, signed: bool = True) -> Any:
        """For queries and tokens, which are safe to send twice."""
        return self._json(self._request("POST", path, signed=signed, json=body))

    def download(self, path: str, params: Mapping[str, Any] | None = None) -> bytes:
        """A file's content. A redirect to another origin is followed without credentials."""
        return self._request("GET", path, is_file=True, params=params).content

    def paged(self, fetch: Callable[[Any], tuple[Iterable[Record], Any]]) -> Iterator[Record]:
        """`fetch` takes a cursor, None at first, and returns a page and the next cursor if any."""
        cursor, seen = None, set()
        while True:
            records, cursor = fetch(cursor)
            yield from records
            if not cursor:
                return
            if cursor in seen:
                raise RequestError(f"{self.title} sent the same page of a list twice.")
            seen.add(cursor)
            self.context.on_progress("Listing", 0, 1)

    def _request(
        self, method: str, path: str, *, signed: bool = True, is_file: bool = False, **options: Any
    ) -> httpx.Response:
        url = self._url(path, options.pop("params", None))
        failures, limits, waited, may_renew = 0, 0, 0.0, signed
        while True:
            authorization = self._checked_authorization() if signed else None
            try:
                response = self._send(method, url, authorization, is_file, options)
            except REQUEST_FAULTS as error:
                failures += 1
                # The error's own text may hold a header.
                cause = f"{url.host} cannot be reached ({type(error).__name__})."
                self._pause_or_give_up(failures, RequestError(cause))
                continue
            if self.is_rate_limited(response):
                limits += 1
                waited += self._wait_out_limit(response, limits, waited)
            elif response.is_server_error:
                failures += 1
                self._pause_or_give_up(failures, self._error(response))
            elif response.status_code == httpx.codes.UNAUTHORIZED and may_renew and self.renew():
                may_renew = False
            else:
                self._outages = 0
                return self._accepted(response)

    def _url(self, path: str, params: Mapping[str, Any] | None) -> httpx.URL:
        try:
            url = self.base_url.join(path)
        except httpx.InvalidURL:
            raise RequestError(f"{self.title} sent a link that is not valid.") from None
        if not self._is_own(url):
            raise RequestError(f"{self.title} sent a link to {url.host}, which is not followed.")
        given = {name: value for name, value in (params or {}).items() if value is not None}
        return url.copy_merge_params(given) if given else url

    def _is_own(self, url: httpx.URL) -> bool:
        return (url.scheme, url.netloc) == (self.base_url.scheme, self.base_url.netloc)

    def _checked_authorization(self) -> str | None:
        if value := self.authorization():
            if not (value.isascii() and value.isprintable()):
                cause = f"The credentials for {self.title} hold a character that no token has."
                raise ServiceUnusableError(f"{cause} {self.credentials_advice}".strip())
            self.secrets.add(value.split()[-1])
        return value

    def _send(
        self,
        method: str,
        url: httpx.URL,
        authorization: str | None,
        is_file: bool,
        options: Mapping[str, Any],
    ) -> httpx.Response:
        settings = self._settings
        deadline = Deadline(
            settings.download_timeout_seconds if is_file else settings.timeout_seconds
        )
        for _ in range(_MOST_REDIRECTS + 1):
            headers = {"User-Agent": "Footnote", **self.headers}
            if authorization and self._is_own(url):
                headers["Authorization"] = authorization
            request = self._http.build_request(method, url, headers=headers, **options)
            response = self._runner.run(self._receive(request, is_file), deadline)
            if not response.has_redirect_location or method != "GET":
                break
            url = url.join(response.headers["location"])
            if not (self._is_own(url) or is_file):
                break
        return response

    async def _receive(self, request: httpx.Request, is_file: bool) -> httpx.Response:
        streamed = await self._http.send(request, stream=True)
        content = bytearray()
        try:
            async for piece in streamed.aiter_bytes():
                content += piece
                if is_file and streamed.is_success:
                    self.context.check_size(len(content))
                elif len(content) > _LARGEST_JSON:
                    raise RequestError(f"{self.title} sent a reply of over 100 MB.")
        finally:
            await streamed.aclose()
        streamed.headers.pop("content-encoding", None)  # It has been decoded.
        return httpx.Response(
            streamed.status_code, headers=streamed.headers, content=bytes(content), request=request
        )

    def _accepted(self, response: httpx.Response) -> httpx.Response:
        if response.is_success:
            return response
        error = self._error(response)
        if error.status == httpx.codes.UNAUTHORIZED and self._is_own(response.url):
            raise ServiceUnusableError(f"{error} {self.credentials_advice}".strip())
        raise error

    def _error(self, response: httpx.Response) -> RequestError:
        said = ""
        with suppress(Exception):
            said = sanitized(self.error_message(response.json()))
        if response.has_redirect_location:
            said = f"It redirects to {response.url.join(response.headers['location']).host}"
        for secret in self.secrets:
            said = said.replace(secret, "***")
        said = shorten(said, _LONGEST_CAUSE).rstrip(".")
        message = f"{self.title} answered with HTTP {response.status_code}"
        message += f": {said}." if said else "."
        return RequestError(message, response.status_code, response.content)

    def _json(self, response: httpx.Response) -> Any:
        try:
            return sanitized(json.loads(response.content))
        except (ValueError, RecursionError):
            raise RequestError(
                f"{response.url.host} did not answer with JSON. It may have sent a login page."
            ) from None

    def _pause_or_give_up(self, failures: int, error: RequestError) -> None:
        if failures < _ATTEMPTS:
            self._wait(f"Retrying {self.title}", self._backoff(failures))
            return
        self._outages += 1
        if self._outages >= _MOST_OUTAGES and error.status != httpx.codes.INTERNAL_SERVER_ERROR:
            # A 500 may be the item's own fault. Several such items must not block the others.
            raise ServiceUnusableError(str(error)) from None
        raise error from None

    def _wait_out_limit(self, response: httpx.Response, limits: int, waited: float) -> float:
        seconds = max(self._backoff(limits), self.requested_wait(response), _WAIT_STEP)
        if waited + seconds > self._settings.max_wait_seconds:
            raise ServiceUnusableError(
                f"{self.title}'s rate limit lasts longer than connectors.max_wait_seconds. "
                "The next sync goes on from here."
            )
        self._wait(f"Waiting for {self.title}'s rate limit", seconds)
        return seconds

    def _backoff(self, attempt: int) -> float:
        return min(self._settings.retry_seconds * 2.0 ** min(attempt - 1, 20), _LONGEST_BACKOFF)

    def _wait(self, label: str, seconds: float) -> None:
        deadline = Deadline(seconds)
        while left := deadline.remaining:
            # The callback is also how a caller stops a sync.
            self.context.on_progress(label, int(seconds - left), int(seconds) + 1)
            time.sleep(min(left, _WAIT_STEP))
