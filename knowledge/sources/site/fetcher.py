"""Conditional, bounded requests to one host. Bodies are kept on disk, for when it answers 304."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import httpx
from anyio.from_thread import start_blocking_portal

from knowledge.formats.parsed import UnreadableError
from knowledge.ids import digest
from knowledge.sources.credentials import basic_authorization
from knowledge.sources.listing import MEGABYTE, SyncContext
from knowledge.sources.site.scope import SiteScope

USER_AGENT = "Footnote"
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_MOST_REDIRECTS = 10

_IsWanted = Callable[[str], object]
"""Given a media type, whether to download the body."""


@dataclass(frozen=True)
class Page:
    url: httpx.URL
    status: int
    media_type: str = ""
    charset: str | None = None
    body: Path | None = None
    redirect: httpx.URL | None = None

    def read(self) -> bytes:
        return self.body.read_bytes() if self.body else b""


@dataclass
class RequestBudget:
    """What is left for one address and all that it redirects to."""

    seconds: float
    redirects: int = _MOST_REDIRECTS


class Fetcher:
    def __init__(self, context: SyncContext, scope: SiteScope) -> None:
        self._context = context
        self._scope = scope
        self._own_host = httpx.URL(context.location).host
        self._downloaded: dict[httpx.URL, Page] = {}
        self._used: set[str] = set()
        self._bytes_read = 0
        context.cache.mkdir(parents=True, exist_ok=True)
        # httpx only limits each read. A whole request can be cut short only on an event loop.
        self._resources = ExitStack()
        self._client = httpx.AsyncClient(headers={"User-Agent": USER_AGENT}, timeout=None)
        if context.confinement:
            self._client.event_hooks["request"].append(context.confinement.network.check_request)
        self._portal = self._resources.enter_context(start_blocking_portal())
        self._resources.callback(self._portal.call, self._client.aclose)

    def budget(self) -> RequestBudget:
        return RequestBudget(self._context.sync.page_timeout_seconds)

    def has(self, url: httpx.URL) -> bool:
        return url in self._downloaded

    def get(
        self, url: httpx.URL, budget: RequestBudget, is_wanted: _IsWanted | None = None
    ) -> Page:
        """Follows no redirect, and downloads no body twice."""
        if not self._scope.is_on_host(url):
            raise UnreadableError(f"It leads to another host, {url.netloc.decode()}.")
        if budget.redirects < 0:
            raise UnreadableError(f"It redirects over {_MOST_REDIRECTS} times.")
        started = time.monotonic()
        page = self._downloaded.get(url) or self._download(url, budget.seconds, is_wanted)
        budget.seconds -= time.monotonic() - started
        budget.redirects -= 1
        if page.body:
            self._downloaded[url] = page
        elif page.redirect:
            self._scope.note_redirect(url, page.redirect)
        return page

    def get_file(self, url: httpx.URL) -> Page:
        """A file that a site need not have, through any redirects on its host."""
        budget = self.budget()
        page = self.get(url, budget)
        while page.redirect and self._scope.is_on_host(page.redirect) and budget.redirects >= 0:
            page = self.get(page.redirect, budget)
        if page.status >= httpx.codes.INTERNAL_SERVER_ERROR or page.status in (408, 429):
            raise UnreadableError(self.refusal(page))
        return page

    def refusal(self, page: Page) -> str:
        cause = f"The server answered HTTP {page.status}."
        if self._context.options.credentials and page.url.host != self._own_host:
            cause += f" Credentials go only to {self._own_host}. Give them with {page.url.host}."
        return cause

    def check_total(self) -> None:
        if self._bytes_read > (limit := self._context.sync.max_site_mb) * MEGABYTE:
            raise UnreadableError(f"It is over {limit:g} MB. Raise sync.max_site_mb.")

    def keep_rendered(self, page: Page, html: bytes) -> Page:
        self._context.check_size(len(html))
        body = self._file(page.url).with_suffix(".rendered")
        body.write_bytes(html)
        return replace(page, body=body, charset="utf-8")

    def forget_the_rest(self) -> None:
        for file in self._context.cache.iterdir():
            if file.stem not in self._used:
                file.unlink()

    def close(self) -> None:
        self._resources.close()

    def _file(self, url: httpx.URL) -> Path:
        self._used.add(name := digest(str(url)))
        return self._context.cache / name

    def _download(self, url: httpx.URL, seconds: float, is_wanted: _IsWanted | None) -> Page:
        try:
            return self._portal.call(self._request, url, seconds, is_wanted)
        except TimeoutError as error:
            limit = self._context.sync.page_timeout_seconds
            raise UnreadableError(
                f"It took over {limit:g} s. Raise sync.page_timeout_seconds."
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise UnreadableError(f"The request failed ({type(error).__name__}).") from error

    async def _request(self, url: httpx.URL, seconds: float, is_wanted: _IsWanted | None) -> Page:
        body = self._file(url)
        record = body.with_suffix(".json")
        saved = json.loads(record.read_bytes()) if record.exists() and body.exists() else {}
        headers = {header: saved[name] for name, header in _VALIDATORS.items() if name in saved}
        if (credentials := self._context.options.credentials) and url.host == self._own_host:
            headers["Authorization"] = basic_authorization(credentials)
        request = self._client.stream("GET", url, headers=headers)
        async with asyncio.timeout(seconds), request as response:
            status = response.status_code
            if status == httpx.codes.NOT_MODIFIED and saved:
                self._bytes_read += body.stat().st_size
                return Page(url, httpx.codes.OK, saved["type"], saved["charset"], body)
            if response.next_request:
                target = response.next_request.url.copy_with(fragment=None, userinfo=b"")
                return Page(url, status, redirect=target)
            media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
            if status != httpx.codes.OK or (is_wanted and not is_wanted(media_type)):
                return Page(url, status)
            await self._save(response, body, media_type)
            return Page(url, status, media_type, response.charset_encoding, body)

    async def _save(self, response: httpx.Response, body: Path, media_type: str) -> None:
        record = body.with_suffix(".json")
        # The record goes first and returns last, so that it never vouches for half of a body.
        record.unlink(missing_ok=True)
        with body.open("wb") as file:
            async for piece in response.aiter_bytes():
                self._bytes_read += file.write(piece)
                self._context.check_size(file.tell())
        saved = {name: value for name in _VALIDATORS if (value := response.headers.get(name))}
        if saved.get("last-modified") == response.headers.get("date"):
            saved.pop("last-modified", None)  # A second edit in this second would not move it.
        draft = body.with_suffix(".draft")
        draft.write_text(
            json.dumps(saved | {"type": media_type, "charset": response.charset_encoding})
        )
        draft.replace(record)
