from uuid import uuid4

from footnote.web.pages.common import known_audiences
from footnote.web.rendering import Page
from footnote.web.visit import Visit


def chat(visit: Visit) -> Page:
    return Page("chat", audiences=known_audiences(visit.app), conversation=uuid4().hex)
