"""The dashboard's pages and forms, one module for each section."""

from footnote.web.pages import (
    audit,
    channels,
    conversations,
    curated,
    documents,
    overview,
    people,
    replay,
    setup,
    sources,
    staff,
    tickets,
    topics,
    try_it,
)
from footnote.web.routes import Routes

# In the order of the navigation.
ROUTES: Routes = [
    *overview.ROUTES,
    *topics.ROUTES,
    *curated.ROUTES,
    *conversations.ROUTES,
    *documents.ROUTES,
    *tickets.ROUTES,
    *replay.ROUTES,
    *try_it.ROUTES,
    *sources.ROUTES,
    *channels.ROUTES,
    *staff.ROUTES,
    *people.ROUTES,
    *audit.ROUTES,
    *setup.ROUTES,
]
