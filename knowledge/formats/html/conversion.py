"""HTML to Markdown that reads well as text: few escapes, no images, only links that work."""

import re
from itertools import islice
from textwrap import indent
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from markdownify import MarkdownConverter

from knowledge.formats.blocks import fenced
from knowledge.formats.html.tables import table_markdown
from knowledge.formats.text import as_prose, one_line, tidy

MAX_DEPTH = 200
# Starts each line of a real heading or code block, so that only look-alikes get escaped.
SHIELD = "\0"
LANGUAGE = re.compile(r"(?:language-|highlight-|brush: ?)(?!default|none|text)([\w+#-]+)")
FILE_NAME = re.compile(r"\.(?:png|jpe?g|gif|svg|webp)$", re.IGNORECASE)
BLOCKS = {"address", "aside", "center", "dd", "details", "figure", "form", "header", "main"}


def parse_html(html: str) -> BeautifulSoup:
    # The prefix stops Beautiful Soup from warning about text that resembles XML or a file name.
    page = BeautifulSoup(f"<!doctype html>{html}", "lxml", huge_tree=True)
    level: list[Tag] = [page]
    for _ in range(MAX_DEPTH):
        level = [child for tag in level for child in tag.children if isinstance(child, Tag)]
    if level:
        raise RecursionError(f"HTML nested more than {MAX_DEPTH} deep")
    return page


def to_markdown(content: Tag) -> str:
    converter = Converter(escape_asterisks=False, escape_underscores=False, wrap=True)
    markdown = re.sub(r"(?<![ \t])[ \t]++$", "", converter.blocks(content), flags=re.MULTILINE)
    return tidy(as_prose(markdown))


class Converter(MarkdownConverter):
    """markdownify calls `convert_<tag>` with the element, its converted children and ancestry."""

    def blocks(self, tag: Tag) -> str:
        """The tag's children as blocks, even where it is a table cell."""
        name, tag.name = tag.name, "div"
        markdown = self.process_tag(tag, set())
        tag.name = name
        return markdown.strip()

    def process_tag(self, node: Tag, parent_tags: set[str]) -> str:
        if node.name == "table" and node.find("tr"):
            return f"\n\n{table_markdown(node, self.blocks)}\n\n"
        if node.name == "pre":
            return _code_block(node)
        if node.name in BLOCKS:
            node.name = "div"
        if node.name == "ol":
            start = str(node.get("start", ""))[:9]
            items = node.find_all("li", recursive=False)
            for number, item in enumerate(items, int(start) if start.isdecimal() else 1):
                item["data-marker"] = f"{number}. "
        return str(super().process_tag(node, parent_tags))  # type: ignore[misc]

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: set[str]) -> str:  # noqa: N802
        title = one_line(el.get_text())
        if not title or el.find_parent("th"):
            return text
        anchor = quote(str(el.get("data-anchor", "")), safe=":")
        suffix = f" {{#{anchor}}}" if anchor else ""
        return f"\n\n{SHIELD}{'#' * min(n, 6)} {title}{suffix}\n\n"

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        # A relative link leads nowhere from a chat message.
        target = str(el.get("href", "")).strip()
        label = text.strip()
        is_link = target.lower().startswith(("http://", "https://", "mailto:"))
        if not is_link or "_noformat" in parent_tags or "\n" in label:
            return text
        if label in ("", target, target.removeprefix("mailto:")):
            return text
        return text.replace(label, f"[{label}]({quote(target, safe='%/:?#&=@+,;!$*')})", 1)

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        description = one_line(str(el.get("alt", "")))
        return "" if FILE_NAME.search(description) else description

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        marker = str(el.get("data-marker", "- "))
        item = indent(text.strip(), " " * len(marker)).lstrip()
        return f"{marker}{item}\n" if item else ""

    def convert_p(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{text.strip()}\n\n" if text.strip() else ""

    def convert_summary(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if SHIELD not in text and (label := one_line(el.get_text())):
            text = f"**{label}**"
        return self.convert_p(el, text, parent_tags)

    convert_dt = convert_summary

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        # Unmarked, 10<sup>3</sup> would read as 103.
        return f"^{text}" if text[:1].isdigit() or text[:1] in ("-", "−") else text

    def convert_hr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return "\n\n"

    def convert_video(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return ""


def _code_block(pre: Tag) -> str:
    pieces = [""]
    for node in pre.descendants:
        if type(node) is NavigableString:
            pieces.append(node)
        elif isinstance(node, Tag):
            # Some highlighters end a line with <br>, and some wrap it in an element.
            opens_line = node.name in ("div", "code") and not pieces[-1].endswith("\n")
            if node.name == "br" or opens_line:
                pieces.append("\n")
    code = "".join(pieces).strip("\n").rstrip()
    if not code:
        return ""
    hints = [pre.code, pre, *islice(pre.parents, 2)]
    language = LANGUAGE.search(" ".join(str(tag.attrs) for tag in hints if tag))
    return f"\n\n{indent(fenced(code, language[1] if language else ''), SHIELD)}\n\n"
