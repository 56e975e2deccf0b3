"""The interfaces that a platform adapter implements, and the posts and errors that cross them."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Protocol

from bots.delivery.live_settings import LivePlatformSettings
from bots.events import Action, Address, Attachment, Event, Message, Person
from bots.markup.dialect import Dialect
from bots.settings import PlatformSettings
from db.channels import KnownChannel
from db.common.errors import FootnoteError
from knowledge.provenance import Provenance
from pipelines.messages import AttachedFile, Citation

if TYPE_CHECKING:
    from aiohttp.web import AbstractRouteDef

DRAFT_ENDING = "\n\n…"
MENU_LABEL = "Ask Footnote"
# The form that the Reply button opens.
REPLY_CHARACTERS = 3000
REUSE_LABEL = "Keep this as an answer for others"

log = logging.getLogger(__name__)


class ChatError(Exception):
    """A call to a platform failed. The message contains no user text, so it may be logged."""


class RefusedError(ChatError):
    """A permanent failure: retrying will not help. The message says how to fix it."""


class UnavailableError(ChatError):
    """A temporary failure: retrying may help. The call may also have succeeded."""


@contextmanager
def best_effort(what: str) -> Iterator[None]:
    """Logs and ignores a ChatError, for calls that a reply does not depend on."""
    try:
        yield
    except ChatError as error:
        log.warning("Could not %s: %s", what, error)


def run_check(check: Coroutine[None, None, str]) -> str:
    """Runs an async check for `footnote doctor`, turning a ChatError into a FootnoteError."""
    try:
        return asyncio.run(check)
    except ChatError as error:
        raise FootnoteError(str(error)) from error


@dataclass(frozen=True)
class Button:
    label: str
    action: Action
    value: str


@dataclass(frozen=True)
class Restriction:
    """A condition on sending a post: everyone who reads at the address may see its sources."""

    address: Address
    provenance: Provenance
    asker: Person | None = None
    private: bool = False
    """The asker is its only reader."""


@dataclass(frozen=True)
class Post:
    """A platform-neutral message of any length."""

    text: str
    """Markdown."""
    sources: tuple[Citation, ...] = ()
    buttons: tuple[Button, ...] = ()
    ping_staff: bool = False
    exchange_id: int | None = None
    """The exchange that reactions to it are votes on."""
    restriction: Restriction | None = None


@dataclass(frozen=True)
class Draft:
    """The start of a reply, for a platform that can stream it."""

    markdown: str
    asker: str


@dataclass(frozen=True)
class PostPart:
    """One message's worth of a post, in the platform's own markup."""

    text: str
    footer: str = ""
    buttons: tuple[Button, ...] = ()
    ping_staff: bool = False
    # Left out of the repr, whose digest is stored to tell whether a message needs an edit.
    draft: Draft | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Profile:
    name: str
    verified_email: str | None = None


Receiver = Callable[[Event], Awaitable[None]]
"""Returns once the event is stored, and only then may it be acknowledged."""


class Connection(Protocol):
    """A platform's incoming side. Raises FootnoteError for what only the operator can fix."""

    @property
    def chat(self) -> "Chat": ...

    @property
    def routes(self) -> Sequence["AbstractRouteDef"]:
        """What it adds to the web server."""

    async def login(self) -> None: ...

    async def listen(self, receive: Receiver) -> None:
        """Runs until it is cancelled or fails."""

    async def is_connected(self) -> bool: ...

    async def close(self) -> None: ...


class Chat(Protocol):
    """A platform's outgoing side. Every call may raise a ChatError."""

    @property
    def name(self) -> str: ...

    @property
    def live_settings(self) -> LivePlatformSettings[PlatformSettings]: ...

    @property
    def settings(self) -> PlatformSettings:
        """As they were last read, which is no earlier than the start of the current event."""

    dialect: Dialect
    audiences: frozenset[str]
    """The audiences that a channel may use unless its settings say otherwise."""
    how_to_identify: str
    """The phrase, if any, for an asker whose email address the platform does not give."""
    draft_interval: float
    """The seconds between any two drafts that keep edits within the platform's rate limit."""
    can_archive: bool
    file_links_expire: bool
    has_guests: bool

    @property
    def has_stop_button(self) -> bool: ...

    async def profile(self, person: Person) -> Profile: ...

    async def joined_channels(self) -> list[KnownChannel]:
        """The channels that the bot can read, without direct messages and threads."""

    async def name_of(self, staff_id: str) -> str | None:
        """The name of a user, group or role, if the platform tells it."""

    async def welcomes(self, person: Person) -> bool:
        """Whether to serve somebody who writes to the bot directly."""

    async def outsiders_can_read(self, address: Address, sole_reader: Person | None) -> bool: ...

    async def is_private(self, address: Address) -> bool:
        """Whether some members of the workspace or server are kept out."""

    async def open_thread(self, address: Address, message_id: str, title: str) -> Address:
        """Where a reply to a message goes: its thread, or the channel if none can be opened."""

    async def open_direct(self, user: str) -> Address: ...

    async def show_working(self, message: Message, address: Address) -> None:
        """Shows a typing or status indicator until it is cancelled."""

    async def send(self, address: Address, page: PostPart, nonce: str) -> str:
        """Returns the new message's id."""

    async def edit(self, address: Address, message_id: str, page: PostPart) -> None: ...

    async def delete(self, address: Address, message_id: str) -> None: ...

    async def send_ephemeral(self, address: Address, user: str, page: PostPart, token: str) -> None:
        """Shows a temporary message in the channel that only one user can see."""

    async def react(self, address: Address, message_id: str, spellings: Sequence[str]) -> None:
        """Adds the first of these emoji that is spelt the platform's way."""

    async def mark_solved(self, thread: Address, *, solved: bool) -> None:
        """Adds or removes the platform's sign that a thread is solved, where it has one."""

    async def archive(self, thread: Address) -> None: ...

    async def own_messages(self, address: Address, since: datetime) -> list[str]:
        """The ids of the bot's messages there, oldest first."""

    async def read_message(self, address: Address, message_id: str) -> Message | None:
        """A person's message as it reads now. The address need not name its thread."""

    async def messages_before(self, message: Message) -> list[Message]:
        """The users' messages just above this one, or the one it replies to. Newest first."""

    async def download(self, file: Attachment, most_bytes: int) -> AttachedFile:
        """A file with its content, if it is on the platform's own file hosts."""

    def link(self, address: Address, message_id: str) -> str | None: ...
