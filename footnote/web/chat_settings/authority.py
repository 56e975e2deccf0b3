"""Which channels and queues an admin may see and change, given their audiences and queues."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy.orm import Session

from db import queue_tickets
from db.visibility import DEFAULT_QUEUE, Visibility
from footnote.web.auth.members import NotAllowedError
from footnote.web.chat_settings.setup import Channel, ChatSetup
from knowledge.access import Scope
from pipelines.classifier.settings import BUILT_IN_TOPICS
from pipelines.messages import Place
from pipelines.tickets.queues import TicketQueues
from pipelines.tickets.settings import QueueSettings


@dataclass(frozen=True)
class Authority:
    """One admin's reach over the settings as they were before their change."""

    sees: Visibility
    setup: ChatSetup
    session: Session

    def channels(self) -> dict[str, Channel]:
        return {key: each for key, each in self.setup.channels.items() if self.has_channel(each)}

    def has_channel(self, channel: Channel) -> bool:
        # A staff channel's audiences decide which of its queue's tickets it is shown.
        queues = self.setup.queues_working_in(channel)
        if DEFAULT_QUEUE in queues and not self.sees.every_queue:  # Its digest covers them all.
            return False
        return self.sees.admits(channel.audiences) and all(map(self.sees_queue, queues))

    def sees_queue(self, name: str) -> bool:
        queue = self.setup.queues.get(name)
        confidential = bool(queue and queue.confidential)
        return self.sees.is_unlimited or self.sees.has_queue(name, confidential=confidential)

    def manages_queue(self, name: str, *, confidential: bool = False) -> bool:
        """`confidential` says that it is about to become so.

        Whoever chooses a confidential queue's channel can read its tickets, so an admin must have
        it by name. One with no limits may set one up, until it has a ticket or an owner.
        """
        if name in self.sees.queues:
            return True
        if queue_tickets.count(self.session, name, confidential=True):
            return False
        queue, fixed = self.setup.queues.get(name), self.setup.fixed
        if not (confidential or (queue and queue.confidential)):
            return self.sees.every_queue
        is_given = any(name in each.queues for each in fixed.web.members.values())
        is_owned = is_given or name in fixed.tickets.queues
        return self.sees.is_unlimited and not (queue and queue.confidential and is_owned)

    def require_queue(self, name: str, *, confidential: bool = False) -> None:
        if not self.manages_queue(name, confidential=confidential):
            raise NotAllowedError(
                f"For that, your access must name the queue “{name}”. Whoever runs Footnote can "
                "add it to your queues in the settings file."
            )

    def check_queue_change(self, name: str, changed: ChatSetup) -> None:
        """Raises unless all that the change shows to anybody is the admin's to show."""
        before, after = self.setup.queues.get(name), changed.queues.get(name)
        self.require_queue(name, confidential=bool(after and after.confidential))
        self._check_routing(before, after)
        self._check_confidential_topics(changed)
        if after is None:
            self._require_tickets(name)
            return
        is_moved = before is None or before.staff_channel != after.staff_channel
        if is_moved and not self.has_channel(
            self.setup.channel(after.platform, after.staff_channel)
        ):
            raise NotAllowedError("That channel is beyond your audiences or queues.")
        if before is None or is_moved or after.staff - before.staff or _takes_more(before, after):
            self._require_tickets(name)
            self._require_origins(after)

    def _check_routing(self, before: QueueSettings | None, after: QueueSettings | None) -> None:
        """Tickets that a queue gains or loses by channel or topic are another queue's too."""
        (old_channels, old_topics), (new_channels, new_topics) = (
            (each.channels, each.topics) if each else (frozenset[str](), ())
            for each in (before, after)
        )
        if not all(
            self.has_channel(self.setup.routed(each)) for each in old_channels ^ new_channels
        ):
            raise NotAllowedError("One of those channels is beyond your audiences or queues.")
        if old_channels == new_channels and set(old_topics) == set(new_topics):
            return
        by_topic = [name for name, queue in self.setup.queues.items() if queue.topics]
        if not all(map(self.sees_queue, [DEFAULT_QUEUE, *by_topic])):
            raise NotAllowedError(
                "That would move new tickets between this queue and one that you do not have. "
                "Ask an admin who has both."
            )

    def _check_confidential_topics(self, changed: ChatSetup) -> None:
        before, after = (TicketQueues(each.queues, None) for each in (self.setup, changed))
        routed = {each for queue in changed.queues.values() for each in queue.channels}
        places = [Place("", Scope(), channel) for channel in ("", *routed)]
        losing = {
            name
            for topic in (*BUILT_IN_TOPICS, *changed.settings.confidential.own_topics)
            for place in places
            if (name := before.for_confidential(topic, place))
            and name != after.for_confidential(topic, place)
        }
        if not all(map(self.manages_queue, losing)):
            raise NotAllowedError(
                "That would take confidential tickets from a queue that you do not have by name."
            )

    def _require_tickets(self, name: str) -> None:
        if self.sees.audiences is not None:
            self._require(queue_tickets.audiences(self.session, name))

    def _require_origins(self, queue: QueueSettings) -> None:
        setup = self.setup
        origins = [setup.routed(each).audiences for each in queue.channels]
        if queue.topics or queue.confidential:
            origins += [each.audiences for each in setup.channels.values()]
            origins += [each.audiences for each in setup.platforms_in_use()]
            origins += [token.audiences for token in setup.settings.web.tokens.values()]
        self._require(origins)

    def _require(self, origins: Collection[Collection[str] | None]) -> None:
        if not all(map(self.sees.admits, origins)):
            raise NotAllowedError(
                "This queue gets tickets from places beyond your audiences, so you cannot decide "
                "who reads them. Ask an admin who has every audience."
            )


def _takes_more(before: QueueSettings, after: QueueSettings) -> bool:
    """Whether it may now get tickets from anywhere that it did not get before."""
    return bool(set(after.topics) - set(before.topics)) or (
        after.confidential
        and (not before.confidential or before.confidential_topics != after.confidential_topics)
    )
