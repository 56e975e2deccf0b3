"""The request data that is passed to every dashboard page."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from functools import cached_property
from typing import IO
from urllib.parse import urlencode

from multidict import MultiDict

from db.analytics.filters import Filters
from db.analytics.people import matching_users
from db.channels import channel_names
from db.common.errors import FootnoteError
from db.dashboard.audit import AuditKind
from db.engine.base import now
from footnote.app import App
from footnote.web.auth.logins import audit_entry
from footnote.web.auth.members import Member

PERIODS = {
    "1": "Today",
    "7": "Last 7 days",
    "30": "Last 30 days",
    "90": "Last 90 days",
    "all": "All time",
}
PAGE_SIZE = 25
FILTERS = ("period", "platform", "channel", "user")


@dataclass(frozen=True)
class Upload:
    """A file that was sent with a form. Its name is whatever the browser claimed."""

    name: str
    content: IO[bytes]


@dataclass(frozen=True)
class Notice:
    """What a page says about the form that led to it."""

    text: str
    form: str
    """The path that the form was sent to. The browser drops its draft."""
    link: str = ""
    link_text: str = ""


@dataclass(frozen=True, kw_only=True)
class RequestContext:
    """One request's path, query and form."""

    app: App
    path: str
    parts: Mapping[str, str]
    """The variable parts of the path."""
    query: Mapping[str, str]
    form: MultiDict[str] = field(default_factory=MultiDict)
    uploads: Sequence[Upload] = ()
    address: str
    token: str
    """The CSRF token that their forms must carry."""
    member: Member | None = None
    notice: Notice | None = None
    fault: str = ""
    """Why the form was refused, when its page is shown again."""

    def field(self, name: str, default: str = "") -> str:
        """What was sent. A template passes the stored value, which shows until then."""
        return self.form.get(name, default)

    def link(self, path: str, /, **changes: object) -> str:
        """Another page, under the same filters."""
        kept = {name: self.query.get(name) for name in FILTERS}
        query = urlencode({name: value for name, value in (kept | changes).items() if value})
        return f"{path}?{query}" if query else path


@dataclass(frozen=True, kw_only=True)
class PageContext(RequestContext):
    """A request from somebody who is logged in."""

    member: Member

    def number(self, name: str, default: int = 0) -> int:
        text = self.query.get(name) or str(default)
        if not (text.isdecimal() and len(text) < 8):
            raise FootnoteError(f"The address has a bad {name}. It takes a whole number.")
        return int(text)

    def choice(self, name: str, choices: Collection[str], default: str = "") -> str:
        if (chosen := self.query.get(name)) and chosen not in choices:
            raise FootnoteError(f"The address has a bad {name}. Use one of {', '.join(choices)}.")
        return chosen or default

    @property
    def period(self) -> str:
        return self.choice("period", PERIODS, "30")

    @cached_property
    def filters(self) -> Filters:
        """The filter bar's choices, within what the member may see."""
        since = None
        if self.period != "all":
            zone = self.app.settings.analytics.timezone
            first_day = now().astimezone(zone).date() - timedelta(int(self.period) - 1)
            since = datetime.combine(first_day, time(), zone).astimezone(zone)
        platform, channel, user = (self.query.get(name, "").strip() for name in FILTERS[1:])
        with self.app.database.read() as session:
            users = matching_users(session, user, self.member.sees) if user else None
        return Filters(since, None, platform, channel, users, self.member.sees)

    @property
    def unfiltered(self) -> Filters:
        """All that the member may see."""
        return Filters(visible=self.member.sees)

    @property
    def page_number(self) -> int:
        return max(self.number("page"), 1)

    @property
    def rows(self) -> slice:
        start = (self.page_number - 1) * PAGE_SIZE
        return slice(start, start + PAGE_SIZE)

    def variant(self, path: str = "", /, **changes: object) -> str:
        """A link to this page with part of its query changed, on page 1 unless one is given."""
        return self.link(path or self.path, **{**self.query, "page": None, **changes})

    def channel_label(self, platform: str, channel: str) -> str:
        """Its name, or its id until `footnote serve` has learned that."""
        name = self._channel_names.get((platform, channel))
        return f"#{name}" if name else channel

    @cached_property
    def _channel_names(self) -> dict[tuple[str, str], str]:
        with self.app.database.read() as session:
            return channel_names(session)

    def audit(self, kind: AuditKind, what: str) -> None:
        """Records an export or a reading. A form's `Change` is recorded without this."""
        with self.app.database.write() as session:
            session.add(audit_entry(self.member, self.address, kind, what))
