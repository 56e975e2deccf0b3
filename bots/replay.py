"""Puts a channel's past messages together into discussions: a question and the replies to it."""

from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from bots.access import Access
from bots.delivery.async_database import AsyncDatabase
from bots.events import Message, Person
from bots.handlers.triggers import reads_as_question
from bots.history import History, PastThread
from db import accounts
from db.privacy import erasure_guard
from knowledge.ids import digest
from pipelines.messages import Asker, Place
from pipelines.replay.discussion import Discussion, Remark, SkipReason
from pipelines.retrieval.follow_ups import points_back

# A message this soon after its author's last one may continue it.
CONTINUES_WITHIN_SECONDS = 180
# How far below a question staff may answer it with no thread and no reply.
MOST_BELOW = 8
BELOW_WITHIN_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Opening:
    """What somebody began in the channel, in one message or in several in a row."""

    parts: tuple[PastThread, ...]
    """Oldest first."""
    channel_replies: tuple[Message, ...] = ()
    """The replies in the channel itself, and the replies to those."""
    below: tuple[Message, ...] = ()
    """What staff wrote in the channel soon afterwards, oldest first."""

    @property
    def message(self) -> Message:
        """All the parts as one message, with the id of the one that people replied under."""
        main = next((part for part in self.parts if part.version), self.parts[0])
        return replace(
            main.first,
            text="\n".join(filter(None, (part.first.text for part in self.parts))),
            mentions_bot=any(part.first.mentions_bot for part in self.parts),
        )

    @property
    def asked_at(self) -> datetime:
        return datetime.fromtimestamp(self.parts[0].first.at, UTC)

    @property
    def has_replies(self) -> bool:
        return bool(self.channel_replies) or any(part.version for part in self.parts)

    @property
    def reads_as_question(self) -> bool:
        said = (self.message, *(part.first for part in self.parts))
        return self.message.mentions_bot or any(map(reads_as_question, said))

    @property
    def version(self) -> str:
        """Changes when the question is edited, or gains or loses a reply."""
        threads = [(part.first.text, part.version, part.solved) for part in self.parts]
        in_channel = [(each.id, each.text) for each in (*self.channel_replies, *self.below)]
        return digest(threads, in_channel)


async def openings(
    threads: AsyncIterator[PastThread], is_staff: Callable[[Person], bool]
) -> AsyncIterator[Opening]:
    """Yields as it reads, newest first. So an answer is always met before its question."""
    later: deque[Message] = deque(maxlen=MOST_BELOW)
    async for opening in _joined(threads):
        message = opening.message
        if message.address.thread:
            yield opening
            continue
        soon = (each for each in later if each.at - message.at <= BELOW_WITHIN_SECONDS)
        yield replace(opening, below=tuple(each for each in soon if is_staff(each.author)))
        later.appendleft(message)


async def _joined(threads: AsyncIterator[PastThread]) -> AsyncIterator[Opening]:
    """Joins a message with those that continue it, and gives it its replies in the channel."""
    replies: dict[str, list[Message]] = {}
    later: Opening | None = None
    async for thread in threads:
        first = thread.first
        below = replies.pop(first.id, [])
        if first.replies_to and not thread.version:
            replies.setdefault(first.replies_to, []).extend([first, *below])
            continue
        earlier = Opening((thread,), tuple(below))
        if later and _is_continued_by(earlier, later):
            later = Opening((thread, *later.parts), (*below, *later.channel_replies))
        else:
            if later:
                yield later
            later = earlier
    if later:
        yield later


def _is_continued_by(earlier: Opening, later: Opening) -> bool:
    first, second = earlier.parts[-1].first, later.parts[0].first
    in_a_row = first.author.id == second.author.id and not (
        first.address.thread or second.address.thread
    )
    # A mention turns to somebody else, as when staff answer two people in a row.
    if not in_a_row or second.at - first.at > CONTINUES_WITHIN_SECONDS or second.mentions_others:
        return False
    is_another_question = "?" in first.text and "?" in second.text and not points_back(second.text)
    return not is_another_question and not (earlier.has_replies and later.has_replies)


class DiscussionReader:
    """Reads the replies to a channel's questions, and works out who wrote them."""

    def __init__(self, history: History, store: AsyncDatabase) -> None:
        self._history = history
        self.settings = history.chat.settings
        self._store = store
        self._people: dict[str, Asker] = {}

    async def place(self) -> Place:
        """The channel with the audiences that it has now. Raises if they cannot be found out."""
        address = self._history.channel.address
        scope = await Access(self._history.chat, self._store).known_scope(address)
        tone = self.settings.channel(address.channel).tone
        return Place(address.platform, scope, address.channel, tone=tone)

    async def settings_have_changed(self) -> bool:
        """Whether the staff, or what this channel may use, differ from when the reading began."""
        channel = self._history.channel.address.channel
        before, after = (
            (each.staff, each.staff_channel, each.channel(channel).model_dump(exclude={"mode"}))
            for each in (self.settings, await self._history.chat.live_settings.refresh())
        )
        return before != after

    def draft_audiences(self, place: Place) -> list[str] | None:
        """The audiences that keep an answer among the channel's readers, if any do."""
        if self._history.channel.is_private or place.channel == self.settings.staff_channel:
            return None
        # A guest narrows a Slack channel to public documents, and does not make its talk public.
        return sorted(self._history.chat.audiences.union(place.audiences or ()))

    def skip_unread(self, opening: Opening) -> SkipReason | None:
        """Why it is left out, if that shows without a call to the platform."""
        message = opening.message
        if self.settings.is_staff(message.author):
            return SkipReason.STAFF_POST
        return None if message.text else SkipReason.NO_QUESTION

    async def read(self, opening: Opening) -> Discussion | SkipReason:
        threads = [await self._history.replies(part) for part in opening.parts if part.version]
        said = [*opening.channel_replies, *(each for one in threads for each in one.messages)]
        solved = any(part.solved for part in opening.parts)
        others = [each.author for each in said if each.author.id != opening.message.author.id]
        staff_replied = any(map(self.settings.is_staff, others))
        was_helped = staff_replied or (solved and others)
        if any(thread.bot_replied for thread in threads) and not was_helped:
            return SkipReason.ALREADY_ANSWERED
        if not (asked := await self._remarks([opening.message])):
            return SkipReason.FORGOTTEN
        replies = await self._remarks(sorted(said, key=lambda each: each.at))
        if not staff_replied:
            replies += await self._remarks(opening.below, are_below=True)
        return Discussion(asked[0], replies, opening.reads_as_question, solved)

    async def _remarks(
        self, messages: Sequence[Message], *, are_below: bool = False
    ) -> tuple[Remark, ...]:
        """Without what people wrote before they were forgotten."""
        remarks = []
        for message in messages:
            author = await self._identify(message.author)
            known_as = filter(None, (author.id, author.email))
            forgotten_at = await self._store.read(erasure_guard.forgotten_at, known_as)
            if message.text and not (forgotten_at and message.at <= forgotten_at.timestamp()):
                remarks.append(Remark(author, message.text, are_below))
        return tuple(remarks)

    async def _identify(self, person: Person) -> Asker:
        """Unlike a live question's, a failed lookup is not ignored: it may hide an erasure."""
        if person.id not in self._people:
            profile = await self._history.profile(person)
            platform = self._history.chat.name
            linked = await self._store.read(accounts.linked_email, platform, person.id)
            email = linked or profile.verified_email
            self._people[person.id] = Asker(
                person.id, profile.name, email and email.lower(), self.settings.is_staff(person)
            )
        return self._people[person.id]
