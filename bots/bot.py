"""Routes each event on one platform to its handler."""

from collections.abc import Callable, Collection
from concurrent.futures import Executor
from dataclasses import dataclass

from sqlalchemy.orm import Session

from bots.access import Access
from bots.chat import Chat, UnavailableError
from bots.delivery.async_database import AsyncDatabase
from bots.delivery.sender import MessageSender
from bots.events import (
    AboutMessage,
    Action,
    ButtonPress,
    Command,
    CommandName,
    Deletion,
    Event,
    Message,
    Reaction,
    ReactionSnapshot,
)
from bots.handlers.attachments import AttachmentFetcher
from bots.handlers.commands import CommandHandler
from bots.handlers.context import Classify, ContextReader
from bots.handlers.crisis import CrisisHandler
from bots.handlers.curated import CuratedAnswerHandler
from bots.handlers.feedback import FeedbackHandler, is_one_of, is_superseded
from bots.handlers.help_threads import HelpThreadHandler
from bots.handlers.questions import QuestionHandler
from bots.handlers.replies import ReplyPresenter
from bots.handlers.ticket_files import TicketFileCopier
from bots.handlers.tickets import TicketHandler
from bots.limits import Limits
from bots.settings import ChatSettings, LimitSettings
from db.conversations import question_by_id
from db.delivery import inbox, posts
from db.delivery.posts import SentMessage
from pipelines.messages import Answerer
from pipelines.phrasebook import Phrasebook
from pipelines.tickets.desk import TicketDesk


@dataclass(frozen=True)
class Services:
    """The dependencies that the bots of all platforms share."""

    store: AsyncDatabase
    assistant: Answerer
    desk: TicketDesk
    phrases: Phrasebook
    settings: ChatSettings
    limits: LimitSettings
    dashboard_url: str
    classify: Classify
    staff_on: Callable[[str, Session], Collection[str]]
    """The ids of a platform's staff, in all queues, and of its staff group."""


class Bot:
    """The event handlers of one platform, and the routing between them."""

    def __init__(self, chat: Chat, services: Services, threads: Executor) -> None:
        store, desk, settings = services.store, services.desk, services.settings
        self._phrases = phrases = services.phrases
        phrase = phrases.phrase
        self.chat = chat
        self.access = access = Access(chat, store)
        self.sender = sender = MessageSender(chat, store, access, phrase)
        self._store = store
        self._settings = settings
        fetcher = AttachmentFetcher(chat, services.limits)
        self.help_threads = HelpThreadHandler(chat, store, sender, services.classify, phrases)
        self.ticket_files = TicketFileCopier(chat, store, fetcher)
        self._questions = QuestionHandler(
            chat,
            store,
            access,
            sender,
            ReplyPresenter(chat, store, sender, phrase, settings.stream_seconds),
            Limits(services.limits, phrase),
            ContextReader(chat, store, services.classify),
            fetcher,
            self.help_threads,
            services.assistant,
            threads,
            phrase,
        )
        self._feedback = FeedbackHandler(store, sender, desk, settings, phrase)
        self.tickets = TicketHandler(chat, store, access, sender, self._questions, desk, phrases)
        self._commands = CommandHandler(store, access, sender, phrase)
        self._crisis = CrisisHandler(
            chat, store, access, sender, services.assistant, desk.screen, phrase
        )
        self._curated = CuratedAnswerHandler(chat, store, access, settings.learn_emoji)

    async def handle(self, event: Event, *, queue_full: bool) -> None:
        """Handles one event. May be called again if an earlier attempt was interrupted.

        Deleting a question needs no handler: the inbox is checked before a reply is sent.
        """
        channel = (await self.chat.live_settings.refresh()).channel(event.address.channel)
        # While it waited, its author may have been forgotten or its channel switched off.
        if isinstance(event, Message) and (not event.author.id or channel.mode == "off"):
            await self.sender.withdraw(event.key)
            return
        with self._phrases.in_language_of(await self._askers_words(event)):
            if not await self._is_from_non_member(event):
                await self._route(event, queue_full)
            elif isinstance(event, Command):
                await self.sender.respond(event, self._phrases.phrase("members_only"))

    async def _askers_words(self, event: Event) -> str:
        """The text that shows which language to respond in."""
        if isinstance(event, ButtonPress) and event.exchange_id:
            return await self._store.read(question_by_id, event.exchange_id)
        return event.text if isinstance(event, Message | Command) else ""

    async def _route(self, event: Event, queue_full: bool) -> None:
        if await self._crisis.answer(event):
            return
        match event:
            case Message():
                if not await self.help_threads.on_message(event):
                    await self._questions.on_message(event, queue_full=queue_full)
            case Command(name=CommandName.ASK):
                await self._questions.on_command(event, queue_full=queue_full)
            case Command():
                await self._commands.on_command(event)
            case ButtonPress():
                await self._on_press(event)
            case Reaction() | ReactionSnapshot():
                await self._on_reactions(event)
            case Deletion():
                await self._curated.on_deletion(event)

    async def _on_press(self, press: ButtonPress) -> None:
        match press.action:
            case Action.UP | Action.DOWN:
                await self._feedback.on_press(press)
            case Action.REVEAL:
                await self.sender.reveal(press)
            case Action.SOLVED:
                await self.help_threads.on_press(press)
            case _:
                await self.tickets.on_press(press)

    async def _on_reactions(self, event: Reaction | ReactionSnapshot) -> None:
        post = await self._own_post(event)
        if post is None:
            await self._on_user_message_reaction(event)
        elif post.exchange_id:
            question = await self._store.read(question_by_id, post.exchange_id)
            with self._phrases.in_language_of(question):
                await self._on_answer_reaction(event, post, post.exchange_id)
        if (post is None or post.exchange_id) and isinstance(event, Reaction):
            await self._pass_vote_to_help_thread(event, post)

    async def _pass_vote_to_help_thread(self, event: Reaction, post: SentMessage | None) -> None:
        is_up = is_one_of(event.emoji, self._settings.up_emoji)
        is_down = event.added and is_one_of(event.emoji, self._settings.down_emoji)
        if (is_up or is_down) and not await self._store.read(is_superseded, event):
            await self.help_threads.on_vote(event, post, likes=is_up and event.added)

    async def _is_from_non_member(self, event: Event) -> bool:
        if isinstance(event, Message | Command) and event.address.direct:
            return not await self.chat.welcomes(event.author)
        return False

    async def _on_answer_reaction(
        self, event: Reaction | ReactionSnapshot, answer: SentMessage, exchange_id: int
    ) -> None:
        if isinstance(event, ReactionSnapshot):
            await self._feedback.on_snapshot(event, answer, exchange_id)
        elif event.added and is_one_of(event.emoji, self._settings.ticket_emoji):
            await self.tickets.on_answer_marked(event, answer, exchange_id)
        elif event.added and is_one_of(event.emoji, self._settings.retract_emoji):
            await self._commands.retract(event, exchange_id)
        else:
            await self._feedback.on_reaction(event, answer, exchange_id)

    async def _on_user_message_reaction(self, event: Reaction | ReactionSnapshot) -> None:
        if isinstance(event, ReactionSnapshot):
            await self._curated.on_snapshot(event)
        elif event.added and is_one_of(event.emoji, self._settings.ticket_emoji):
            await self.tickets.on_message_marked(event)
        else:
            await self._curated.on_reaction(event)

    async def _own_post(self, event: AboutMessage) -> SentMessage | None:
        post, settled = await self._store.read(
            posts.look_up, event.address.channel, event.message_id
        )
        if not settled and not await self._store.read(inbox.by_key, event.message_key):
            raise UnavailableError("The message may be a reply that is still being sent.")
        return post
