from db.figures import citations
from footnote.web.pages.common import filtered_page
from footnote.web.rendering import Page
from footnote.web.visit import Visit

_LISTED = 15


def documents(visit: Visit) -> Page:
    app = visit.app
    app.analytics.catch_up()
    with app.database.read() as session:
        cited = citations(session, visit.filters, _LISTED)
        downvoted = citations(session, visit.filters, _LISTED, downvoted=True)
    sources = sorted(app.library.catalog.statuses(), key=lambda source: source.state == "ok")
    return filtered_page(visit, "documents", cited=cited, downvoted=downvoted, sources=sources)
