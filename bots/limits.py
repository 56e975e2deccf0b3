"""Rate, length, queue and budget limits. An asker is told once for each limit, not each message."""

import logging
from dataclasses import dataclass, replace
from datetime import timedelta
from uuid import uuid4

from sqlalchemy.orm import Session

from bots.events import Command, Message
from bots.settings import LimitSettings
from db import limits
from db.common.text import indexable
from db.conversations import exchange_by_key
from db.delivery import presence
from db.engine.base import now
from db.limits import Admission
from pipelines.memory import exchange_of
from pipelines.messages import Outcome, Question, Reply
from pipelines.phrasebook import Phrase
from pipelines.turn import Turn

NOTICE_INTERVAL = timedelta(minutes=5)
# No setting lifts it. A bot that posts anew after each reply is stopped by getting none.
BOT_POSTS_AN_HOUR = 30
PER_PERSON, PER_CHANNEL = "limits.questions_per_person", "limits.questions_per_channel"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LimitRefusal:
    """Why a question will not be answered."""

    text: str
    first: bool
    """Whether the asker has yet to be told."""


@dataclass(frozen=True)
class RateLimited:
    """The rate limit that was reached, and how long until it allows another question."""

    setting: str
    wait: timedelta


class Limits:
    """Admits or refuses questions according to the `[limits]` settings."""

    def __init__(self, settings: LimitSettings, phrase: Phrase) -> None:
        self._phrase = phrase
        self._settings = settings
        self._window = timedelta(minutes=settings.window_minutes)

    def admit(
        self, session: Session, event: Message | Command, question: Question, *, queue_full: bool
    ) -> LimitRefusal | None:
        """Counts the question, once, or says why it will not be answered."""
        if session.get(Admission, event.key):
            return None
        user, channel = f"{event.address.platform}:{event.author.id}", event.address.name()
        if event.author.is_bot and _is_posting_too_often(session, user):
            log.warning(
                "%s has had %d replies this hour, so it gets none.", user, BOT_POSTS_AN_HOUR
            )
            return LimitRefusal("", first=False)
        if since := presence.paused_since(session, channel):
            name, lasts = f"paused:{since.timestamp()}:{user}", timedelta(days=1)
            text = self._phrase("paused")
        elif exceeded := self._exceeded_limit(session, user, channel, question.text, queue_full):
            name, lasts, text = exceeded
            self._record(session, question, text)
        else:
            session.add(Admission(key=event.key, user=user, channel=channel))
            return None
        # Somebody who did not ask the bot is told nothing, so their one notice is not used up.
        addressed = not isinstance(event, Message) or event.mentions_bot or event.address.direct
        asked = (addressed or question.may_act) and not event.author.is_bot
        return LimitRefusal(text, asked and limits.first_notice(session, name, event.key, lasts))

    def admit_request(self, session: Session, user: str, channel: str) -> RateLimited | None:
        """Counts a question that came over HTTP, or says how long its sender must wait."""
        user = indexable(user)
        if not (limited := self._over_rate(session, user, channel)):
            session.add(Admission(key=f"http:{uuid4().hex}", user=user, channel=channel))
        return limited

    def has_budget(self, session: Session) -> bool:
        budget = self._settings.daily_model_calls
        return not budget or limits.model_calls_today(session) < budget

    def has_budget_to_spare(self, session: Session, calls: int) -> bool:
        """Whether half the day's budget would be left for live questions after so many calls."""
        budget = self._settings.daily_model_calls
        return not budget or limits.model_calls_today(session) + calls <= budget / 2

    def first_over_budget(self, session: Session, key: str) -> bool:
        return limits.first_notice(session, f"budget:{now().date()}", key, timedelta(days=1))

    def _exceeded_limit(
        self, session: Session, user: str, channel: str, text: str, queue_full: bool
    ) -> tuple[str, timedelta, str] | None:
        """For an exceeded limit: its notice's name, how long until it may repeat, and its text."""
        phrase, longest = self._phrase, self._settings.message_characters
        if 0 < longest < len(text):
            return f"length:{user}", NOTICE_INTERVAL, phrase("over_length", limit=f"{longest:,}")
        if limited := self._over_rate(session, user, channel):
            whose, kind = (
                (user, "over_person_limit")
                if limited.setting == PER_PERSON
                else (channel, "over_channel_limit")
            )
            notice = phrase(kind, minutes=self._settings.window_minutes)
            return f"rate:{whose}", self._window, notice
        if queue_full:
            return f"queue:{user}", NOTICE_INTERVAL, phrase("queue_full")
        return None

    def _over_rate(self, session: Session, user: str, channel: str) -> RateLimited | None:
        """Of the limits that are reached, the one that lasts longer."""
        waits = {
            setting: limits.time_until_allowed(session, most, self._window, **whose)
            for setting, most, whose in (
                (PER_PERSON, self._settings.questions_per_person, {"user": user}),
                (PER_CHANNEL, self._settings.questions_per_channel, {"channel": channel}),
            )
        }
        longest = max(waits, key=waits.__getitem__)
        return RateLimited(longest, waits[longest]) if waits[longest] else None

    def _record(self, session: Session, question: Question, notice: str) -> None:
        if not (question.key and exchange_by_key(session, question.key)):
            # It was not screened, so its words could be confidential.
            kept = replace(question, text="", attachments=())
            session.add(exchange_of(Turn(kept), Reply(Outcome.LIMITED, notice)))


def _is_posting_too_often(session: Session, bot: str) -> bool:
    return bool(limits.time_until_allowed(session, BOT_POSTS_AN_HOUR, timedelta(hours=1), user=bot))
