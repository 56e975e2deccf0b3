"""What a crawler reads from pages and sitemaps."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import httpx
from bs4 import BeautifulSoup
from bs4.filter import SoupStrainer

_GZIP = b"\x1f\x8b"
_LARGEST_SITEMAP = 50 * 2**20  # The limit of the sitemap protocol.


@dataclass(frozen=True)
class Signposts:
    links: list[httpx.URL]
    may_index: bool


def signposts(url: httpx.URL, html: bytes, charset: str | None) -> Signposts:
    wanted = SoupStrainer(["a", "base", "meta"])
    page = BeautifulSoup(html, "lxml", parse_only=wanted, from_encoding=charset)
    rules = " ".join(str(tag.get("content")) for tag in page.select("meta[name=robots i]")).lower()
    bases = addresses(url, (str(tag["href"]) for tag in page.select("base[href]")))
    anchors = [] if "nofollow" in rules else page.select("a[href]")
    links = addresses(bases[0] if bases else url, (str(tag["href"]) for tag in anchors))
    return Signposts(links, "noindex" not in rules)


def sitemap_entries(url: httpx.URL, content: bytes) -> tuple[list[httpx.URL], list[httpx.URL]]:
    """The pages and the further sitemaps that a sitemap names. Anything else names none."""
    if content.startswith(_GZIP):
        with suppress(zlib.error):
            content = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(content, _LARGEST_SITEMAP)
    entries = BeautifulSoup(content, "xml", parse_only=SoupStrainer(["url", "sitemap"]))
    return (
        addresses(url, (tag.get_text() for tag in entries.select("url > loc"))),
        addresses(url, (tag.get_text() for tag in entries.select("sitemap > loc"))),
    )


def addresses(base: httpx.URL, references: Iterable[str]) -> list[httpx.URL]:
    found = []
    for reference in references:
        with suppress(httpx.InvalidURL, ValueError):
            found.append(base.join(reference.strip()))
    return found
