"""The dashboard's page of cited documents."""

from db.analytics.figures import citations
from footnote.web.context import PageContext
from footnote.web.pages.common import filtered_page
from footnote.web.routes import Routes, TemplatePage, page

_LISTED = 15


def documents(context: PageContext) -> TemplatePage:
    app = context.app
    app.analytics.catch_up()
    with app.database.read() as session:
        cited = citations(session, context.filters, _LISTED)
        downvoted = citations(session, context.filters, _LISTED, downvoted=True)
    return filtered_page(context, "documents", cited=cited, downvoted=downvoted)


ROUTES: Routes = [page("/documents", documents, title="Documents")]
