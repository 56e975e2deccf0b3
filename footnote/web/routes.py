"""How a module in `pages/` declares its `ROUTES`, each with the least role that may use it.

A view is a function of a `PageContext`, and runs on a worker thread. It must keep to
`context.member.sees`, and raise `web.HTTPNotFound` for anything beyond, as if it did not exist.

A form's view returns a `Change`, which is how every change reaches the audit log. If it raises
`FootnoteError`, its page is shown again with the message. The page's template fills each input with
`context.field(name, stored_value)`, so that nothing typed is lost. `ConflictError` is for a form
whose subject somebody else changed meanwhile, and `NotAllowedError` for one that asks too much.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from footnote.web.auth.members import Member, Role
from footnote.web.context import PageContext

ID = r"{id:\d{1,9}}"


class TemplatePage:
    """A template's name and the values to render it with."""

    def __init__(self, template: str, http_status: int = 200, **values: Any) -> None:
        self.template = template
        self.http_status = http_status
        self.values = values


@dataclass(frozen=True)
class Download:
    """A file to save, which is sent piece by piece."""

    name: str
    content_type: str
    pieces: Iterator[bytes]
    what: str
    """What the audit log calls it."""


@dataclass(frozen=True)
class Change:
    """What a form did, and where to go next."""

    what: str
    """For the audit log, and for the next page unless there is a `notice`. It names things by id,
    and holds no asker's words and no secret."""
    next: str
    notice: str = ""
    link: str = ""
    link_text: str = ""


PageView = Callable[[PageContext], TemplatePage | Download | web.Response]
FormView = Callable[[PageContext], Change]


@dataclass(frozen=True, kw_only=True)
class Route:
    """A path, and who may use it."""

    path: str
    role: Role
    unlimited: bool
    """It spans every audience and queue, so the member must have them all."""

    def allows(self, member: Member) -> bool:
        return member.role >= self.role and (member.sees.is_unlimited or not self.unlimited)


@dataclass(frozen=True, kw_only=True)
class PageRoute(Route):
    view: PageView
    title: str
    """Its entry in the navigation, if it has one."""


@dataclass(frozen=True, kw_only=True)
class FormRoute(Route):
    view: FormView
    page: Callable[[PageContext], TemplatePage] | None
    """The page that holds the form. It gets the form's context, so their paths share parts."""
    uploads: bool
    """It takes files, up to `web.upload_megabytes` in all."""


Routes = list[PageRoute | FormRoute]


def page(
    path: str, view: PageView, role: Role = Role.VIEWER, *, title: str = "", unlimited: bool = False
) -> PageRoute:
    return PageRoute(path=path, view=view, role=role, title=title, unlimited=unlimited)


def form(
    path: str,
    view: FormView,
    role: Role,
    *,
    page: Callable[[PageContext], TemplatePage] | None = None,
    unlimited: bool = False,
    uploads: bool = False,
) -> FormRoute:
    return FormRoute(
        path=path, view=view, role=role, page=page, unlimited=unlimited, uploads=uploads
    )
