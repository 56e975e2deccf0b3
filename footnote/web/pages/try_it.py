"""The Try it page, a chat with the bot in the browser."""

from collections.abc import Sequence
from uuid import uuid4

from footnote.web.auth.members import Role
from footnote.web.context import PageContext
from footnote.web.pages.common import known_audiences
from footnote.web.routes import Routes, TemplatePage, page
from knowledge.access import PUBLIC


def chat(context: PageContext) -> TemplatePage:
    choices = _audience_choices(known_audiences(context))
    return TemplatePage("chat", choices=choices, conversation=uuid4().hex)


def _audience_choices(audiences: Sequence[str]) -> dict[str, str]:
    """Labels by value: each audience, with `public` if the member has it, and then all at once."""
    shared = [PUBLIC] if PUBLIC in audiences else []
    sets = [[each] if each == PUBLIC else [*shared, each] for each in audiences]
    choices = {" ".join(names): " + ".join(names) for names in sets}
    choices.setdefault(" ".join(audiences), "all your audiences" if audiences else "no audience")
    return choices


ROUTES: Routes = [page("/chat", chat, Role.AGENT, title="Try it")]
