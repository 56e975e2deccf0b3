"""The ticket queues, and the choice of one for a new ticket."""

from collections.abc import Callable, Mapping

from sqlalchemy.orm import Session

from db.conversations import CRISIS
from db.tickets import Ticket
from knowledge.encoders import Embedder
from pipelines.classifier.topics import TopicMatcher
from pipelines.messages import Place, Question
from pipelines.tickets.settings import QueueSettings

# The cosine that a problem reaches with a few words that name its subject.
_TOPIC_COSINE = 0.35

ReadQueues = Callable[[Session], Mapping[str, QueueSettings]]
"""The queues as they stand in a transaction. An admin may change them at any time."""


class TicketQueues:
    """The named queues at one moment. The name None stands for the default queue."""

    def __init__(self, queues: Mapping[str, QueueSettings], embedder: Embedder | None) -> None:
        self.settings = queues
        topics = {name: queue.topics for name, queue in queues.items()}
        self._topics = TopicMatcher(topics, embedder, _TOPIC_COSINE) if embedder else None

    def of(self, ticket: Ticket) -> QueueSettings | None:
        """None for the default queue, and for one that is no longer in the settings."""
        return self.settings.get(ticket.queue or "")

    def is_confidential(self, name: str | None) -> bool:
        return name is not None and self.settings[name].confidential

    def shares_its_channel(self, queue: QueueSettings) -> bool:
        return sum(each.staff_channel == queue.staff_channel for each in self.settings.values()) > 1

    def for_problem(self, problem: str, place: Place) -> str | None:
        by_channel = (name for name, queue in self.settings.items() if queue.serves(place.channel))
        return next(by_channel, None) or (self._topics.nearest([problem]) if self._topics else None)

    def for_confidential(self, topic: str, place: Place) -> str | None:
        """A queue that names the topic goes first, then the channel's. None if none takes it."""
        if topic == CRISIS:
            return None
        ranks = {
            name: (topic in queue.confidential_topics, queue.serves(place.channel))
            for name, queue in self.settings.items()
            if queue.confidential and topic in (queue.confidential_topics or [topic])
        }
        return max(ranks, key=ranks.__getitem__, default=None)

    def team_for(self, topic: str, question: Question) -> str | None:
        """What an asker is told of the people who would get their confidential ticket."""
        name = self.for_confidential(topic, question.place)
        return name and (self.settings[name].team or name)
