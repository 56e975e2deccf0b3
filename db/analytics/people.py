"""Lists askers, and finds them by their id or by part of their name."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from db.analytics.filters import Filters
from db.common.errors import FootnoteError
from db.conversations import Exchange
from db.tickets import Ticket
from db.visibility import Visibility

MOST_MATCHES = 5000


@dataclass(frozen=True)
class AskerSummary:
    platform: str
    id: str
    name: str
    exchanges: int
    last_asked_at: datetime


def askers(
    session: Session, among: Collection[str] | None, rows: slice
) -> tuple[list[AskerSummary], int]:
    """A page of them, the latest first, and how many there are."""
    keys, latest = (Exchange.platform, Exchange.user), func.max(Exchange.created_at)
    query = select(*keys, func.max(Exchange.user_name), func.count(), latest).group_by(*keys)
    query = query.where(Exchange.counted.is_(True), Exchange.user != "")
    if among is not None:
        query = query.where(Exchange.user.in_(among))
    total = session.execute(select(func.count()).select_from(query.subquery())).scalar_one()
    page = query.order_by(latest.desc(), *keys).slice(rows.start, rows.stop)
    return [AskerSummary(*row) for row in session.execute(page)], total


def matching_users(session: Session, typed: str, visible: Visibility) -> frozenset[str]:
    """The one whose id this is, or else all whose name holds it, in any case and with any accents.

    It compares in Python, since SQLite knows the case of ASCII letters only.
    """
    named = [
        *session.execute(
            select(Exchange.user, Exchange.user_name)
            .where(Filters(visible=visible).clause)
            .distinct()
        ),
        *session.execute(
            select(Ticket.user, Ticket.user_name).where(
                Ticket.visible(visible), ~Ticket.confidential
            )
        ),
    ]
    if any(user == typed for user, _ in named):
        return frozenset([typed])
    wanted = folded(typed.removeprefix("@"))
    found = {
        user for user, name in named if wanted in folded(name or user) or wanted == folded(user)
    }
    if len(found) > MOST_MATCHES:
        raise FootnoteError(f"Over {MOST_MATCHES:,} people match. Type more of the name.")
    return frozenset(found)


def folded(name: str) -> str:
    letters = unicodedata.normalize("NFKD", " ".join(name.split()).casefold())
    return "".join(each for each in letters if not unicodedata.combining(each))
