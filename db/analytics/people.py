"""Finds askers by their id, or by part of their name."""

import unicodedata

from sqlalchemy import select
from sqlalchemy.orm import Session

from db.common.errors import FootnoteError
from db.conversations import Exchange
from db.tickets import Ticket
from db.visibility import Visibility

MOST_MATCHES = 5000


def matching_users(session: Session, typed: str, visible: Visibility) -> frozenset[str]:
    """The one whose id this is, or else all whose name holds it, in any case and with any accents.

    It compares in Python, since SQLite knows the case of ASCII letters only.
    """
    named = [
        *session.execute(
            select(Exchange.user, Exchange.user_name).where(Exchange.counted).distinct()
        ),
        *session.execute(select(Ticket.user, Ticket.user_name).where(Ticket.visible(visible))),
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
