"""The address at which a file of a folder or repository is published."""

import re
from urllib.parse import quote

_MARKDOWN = re.compile(r"\.(?:md|mdx|markdown)$", re.IGNORECASE)
_FOLDER_PAGE = re.compile(r"(?:^|(?<=/))(?:_?index|readme)$", re.IGNORECASE)
_FILE_VIEWER = re.compile(r"/(?:blob|tree|raw|src)/")
_WEB_ADDRESS = re.compile(r"https?://[^\s/@]+(?:/\S*)?")


def file_link(base_url: str, path: str) -> str | None:
    """`{path}` in the base URL stands for the file's path, and `{page}` for it without `.md`."""
    if not base_url:
        return None
    path = quote(path)
    if "{path}" in base_url:
        return base_url.replace("{path}", path)
    root, placeholder, ending = base_url.partition("{page}")
    if not placeholder:
        root = root.rstrip("/") + "/"
    if not _MARKDOWN.search(path) or (not placeholder and _FILE_VIEWER.search(root)):
        return root + path
    page = _MARKDOWN.sub("", path)
    if ending in ("", "/") and _FOLDER_PAGE.search(page):
        return root + _FOLDER_PAGE.sub("", page)
    return root + page + ending


def checked_base_url(base_url: str) -> str:
    if base_url and not (_WEB_ADDRESS.fullmatch(base_url) and base_url.isprintable()):
        raise ValueError("give an http(s) address, without spaces or credentials")
    return base_url
