"""Helpers that several dashboard pages share."""

from collections.abc import Iterable
from typing import Any

from aiohttp import web

from db.analytics.figures import places
from db.analytics.selection import readable_exchange
from db.conversations import Exchange
from footnote.web.context import PageContext
from footnote.web.routes import TemplatePage
from knowledge.access import INTERNAL, PUBLIC


def filtered_page(context: PageContext, template: str, **values: Any) -> TemplatePage:
    """A page under the filter bar, which offers the places that questions came from."""
    with context.app.database.read() as session:
        known = places(session, context.unfiltered)
    chosen = context.filters
    labels = {
        channel: context.channel_label(platform, channel)
        for platform, channel in known
        if chosen.platform in ("", platform)
    }
    channels = sorted(_choices([chosen.channel, *labels]), key=lambda each: labels.get(each, each))
    return TemplatePage(
        template,
        platforms=_choices([chosen.platform, *(platform for platform, _ in known)]),
        channels=channels,
        channel_labels=labels,
        **values,
    )


def known_audiences(context: PageContext) -> list[str]:
    """The audiences that the member may choose from: `public` and `internal` come first."""
    app, named = context.app, context.member.sees.audiences
    if named is None:
        sources, answers = app.library.catalog.sources(), app.curated_answers.answers()
        named = frozenset([PUBLIC, INTERNAL, *(source.audience for source in sources)]).union(
            *(answer.audiences or () for answer in answers)
        )
    return sorted(named, key=lambda name: (name != PUBLIC, name != INTERNAL, name))


def visible_exchange(context: PageContext, exchange_id: int) -> Exchange:
    with context.app.database.read() as session:
        if found := readable_exchange(session, exchange_id, context.member.sees):
            return found
    raise web.HTTPNotFound


def _choices(names: Iterable[str]) -> list[str]:
    return sorted(set(filter(None, names)))
