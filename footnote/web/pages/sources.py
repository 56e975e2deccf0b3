"""The Sources page."""

from footnote.web.context import PageContext
from footnote.web.routes import Routes, TemplatePage, page


def source_list(context: PageContext) -> TemplatePage:
    statuses = context.app.library.catalog.statuses()
    sources = [each for each in statuses if context.member.sees.admits([each.audience])]
    sources.sort(key=lambda source: (source.state == "ok", not source.incomplete))
    return TemplatePage("sources", sources=sources)


ROUTES: Routes = [page("/sources", source_list, title="Sources")]
