"""The Try it page, a chat with the bot in the browser."""

from uuid import uuid4

from footnote.web.auth.members import Role
from footnote.web.context import PageContext
from footnote.web.pages.common import known_audiences
from footnote.web.routes import Routes, TemplatePage, page


def chat(context: PageContext) -> TemplatePage:
    return TemplatePage("chat", audiences=known_audiences(context), conversation=uuid4().hex)


ROUTES: Routes = [page("/chat", chat, Role.AGENT, title="Try it")]
