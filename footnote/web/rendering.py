"""Renders the dashboard's Jinja templates, and defines their filters."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import Any

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from db.common.errors import ConflictError, FootnoteError
from db.common.text import counted
from footnote.web.auth.members import NotAllowedError
from footnote.web.context import FILTERS, PAGE_SIZE, PERIODS, RequestContext
from footnote.web.document_links import link_to
from footnote.web.routes import PageRoute, TemplatePage
from knowledge.curated import reach_of


class _SafeMarkdown(MarkdownIt):
    """Markdown without HTML or images, and with only web and mailto links."""

    def __init__(self, *, breaks: bool) -> None:
        super().__init__("js-default", {"breaks": breaks})
        self.disable(["image", "reference"])

    def validateLink(self, url: str) -> bool:  # noqa: N802
        return is_web_address(url) or url.startswith("mailto:")


class TemplateRenderer:
    def __init__(self, zone: tzinfo | None, navigation: Sequence[PageRoute]) -> None:
        self._zone = zone
        # In chat a new line is meant. In a file it is only where the text was wrapped.
        message, document = _SafeMarkdown(breaks=True), _SafeMarkdown(breaks=False)
        self._templates = Environment(
            loader=PackageLoader("footnote.web"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals.update(
            link_to=link_to,
            FILTERS=FILTERS,
            NAVIGATION=navigation,
            PAGE_SIZE=PAGE_SIZE,
            PERIODS=PERIODS,
        )
        self._templates.tests.update(web_address=is_web_address)
        self._templates.filters.update(
            markdown=lambda text: Markup(message.render(text)),
            document_markdown=lambda text: Markup(document.render(text)),
            number="{:,}".format,
            percent="{:.0%}".format,
            counted=counted,
            duration=_duration,
            moment=self._moment,
            reach=reach_of,
        )

    def render(self, template: str, **values: Any) -> str:
        return self._templates.get_template(f"{template}.html").render(values)

    def respond(self, context: RequestContext, page: TemplatePage) -> web.Response:
        html = self.render(page.template, context=context, **page.values)
        return web.Response(text=html, status=page.http_status, content_type="text/html")

    def refuse(
        self, context: RequestContext, status: int, message: str, login: str = ""
    ) -> web.Response:
        """An error page. `login` is the link with which a lapsed login is renewed."""
        return self.respond(context, TemplatePage("refusal", status, message=message, login=login))

    def _moment(self, moment: datetime) -> str:
        local = moment.astimezone(self._zone)
        this_year = local.year == datetime.now(self._zone).year
        return f"{local.day} {local:%b, %H:%M}" if this_year else f"{local.day} {local:%b %Y}"


def redirect(address: str) -> web.Response:
    return web.Response(status=303, headers={"Location": address})


def status_of(error: FootnoteError) -> int:
    if isinstance(error, ConflictError):
        return 409
    return 403 if isinstance(error, NotAllowedError) else 400


def is_web_address(url: str | None) -> bool:
    return (url or "").startswith(("http://", "https://"))


def _duration(ms: int) -> str:
    return f"{ms} ms" if ms < 1000 else f"{ms / 1000:.1f} s"
