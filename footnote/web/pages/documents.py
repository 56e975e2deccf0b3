"""The page of cited documents, and each document's own page."""

from aiohttp import web

from db.analytics.figures import citations
from db.library import browsing
from footnote.web.context import PageContext
from footnote.web.pages.common import filtered_page
from footnote.web.routes import Routes, TemplatePage, page
from knowledge.sections import SEPARATOR
from knowledge.sources.names import short_name

_LISTED = 15


def documents(context: PageContext) -> TemplatePage:
    app = context.app
    app.analytics.catch_up()
    with app.database.read() as session:
        cited = citations(session, context.filters, _LISTED)
        downvoted = citations(session, context.filters, _LISTED, downvoted=True)
    return filtered_page(context, "documents", cited=cited, downvoted=downvoted, listed=_LISTED)


def document(context: PageContext) -> TemplatePage:
    """Shows the sections as the bot reads them, not the original file."""
    with context.app.database.read() as session:
        found = browsing.document_by_id(session, context.parts["document"])
        if found is None or not context.member.sees.admits([found[1].audience]):
            raise web.HTTPNotFound
        shown, source = found
        return TemplatePage(
            "document",
            document=shown,
            source=source,
            source_name=short_name(source.kind, source.location),
            url=shown.url or shown.file.url,
            sections=browsing.sections_in(session, shown.id, context.rows),
            total=browsing.count_sections(session, shown.id),
            separator=SEPARATOR,
        )


ROUTES: Routes = [
    page("/documents", documents, title="Documents"),
    page("/documents/{document}", document),
]
