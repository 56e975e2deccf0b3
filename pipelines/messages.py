"""The assistant's input and output types, which are the same on every platform."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Literal, Protocol

from db.tickets import Ticket
from knowledge.access import Scope
from knowledge.provenance import Provenance

TRY_IT = "dashboard"
"""The platform of the questions that staff ask on the Try it page."""


class Outcome(StrEnum):
    """How a question was dealt with, as the JSON output and analytics report it."""

    ANSWERED = "answered"
    DECLINED = "declined"
    CHATTED = "chatted"
    CLARIFIED = "clarified"
    ACTED = "acted"
    MODERATED = "moderated"
    LIMITED = "limited"
    FAILED = "failed"


@dataclass(frozen=True)
class Asker:
    """A person's identity as the platform reports it, never as a message claims it."""

    id: str = ""
    name: str = ""
    email: str | None = None
    is_staff: bool = False


@dataclass(frozen=True)
class Place:
    """Where the reply will be read."""

    platform: str
    scope: Scope
    channel: str = ""
    thread: str = ""
    link: str | None = None
    private: bool = False
    """Only the asker can read here: a DM, a slash command, the terminal."""
    tone: str | None = None
    """Replaces the configured tone of voice."""
    how_to_identify: str = ""
    """The name of the phrase, if any, for an asker whose email address is unknown."""
    direct: bool = False
    """A direct message in chat, where replies from staff may have arrived too."""

    @property
    def audiences(self) -> list[str] | None:
        """As they are stored. None stands for all."""
        return None if self.scope.audiences is None else sorted(self.scope.audiences)


@dataclass(frozen=True)
class Utterance:
    """One message in a conversation's history."""

    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class AttachedFile:
    """A file that came with a question. It is never added to the library."""

    name: str
    content: bytes = field(default=b"", repr=False)
    media_type: str = ""
    unread: str | None = None
    """Why it could not be fetched, as the name of a phrase."""


@dataclass(frozen=True)
class Question:
    """A message for the assistant, with who sent it and where."""

    text: str
    place: Place
    asker: Asker = Asker()
    conversation: str | None = None
    """Questions that share this share a memory. Without it a question stands alone."""
    history: tuple[Utterance, ...] = ()
    """Earlier turns that the caller supplies, ahead of the remembered ones."""
    key: str | None = None
    """Asking again under the same key returns the stored reply and repeats no action."""
    attachments: tuple[str, ...] = ()
    use_model: bool = True
    may_act: bool = True
    """False where nobody asked the bot (auto-answer, shadow mode): no tool, offer or strike."""
    counted: bool = True
    """Whether analytics include it."""
    files: tuple[AttachedFile, ...] = ()
    """The attachments' contents. `attachments` has their links, for a ticket."""
    discussion: tuple[str, ...] = ()
    """What people said in the thread before the bot was called, oldest first."""


@dataclass(frozen=True)
class Citation:
    document: str
    section: str
    url: str | None
    quote: str


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    text: str
    """Markdown. A marker such as [1] counts into `sources`."""
    sources: tuple[Citation, ...] = ()
    related: tuple[Citation, ...] = ()
    """On a decline, the closest sections, which the text names too."""
    retrieved: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    private: bool = False
    """It holds personal details, so only the asker may be shown it."""
    confident: bool = False
    """Good enough to post where nobody asked the bot."""
    offers_person: bool = False
    model_calls: int = 0
    ms: int = 0
    exchange_id: int | None = None
    provenance: Provenance = field(default_factory=Provenance)

    def as_json(self, question_id: object = None) -> dict[str, Any]:
        return {
            "id": question_id,
            "outcome": self.outcome.value,
            "text": self.text,
            "model_calls": self.model_calls,
            "tools": list(self.tools),
            "ms": self.ms,
            "sources": [asdict(source) for source in self.sources],
            "related": [asdict(section) for section in self.related],
            "retrieved": list(self.retrieved),
        }


Progress = Callable[[str, Provenance], None]
"""Receives all of the verified text so far, each time it grows. The reply replaces it."""


class Answerer(Protocol):
    """What the chat platforms need of the assistant."""

    def answer(self, question: Question, on_progress: Progress | None = None) -> Reply:
        """Blocks, may be called from many threads, and stores the exchange.

        A fault while answering gives a `failed` reply; only a fault of the database raises,
        and ErasedError for a question with a key, if somebody in it was forgotten meanwhile.
        """

    def forward_to_ticket(self, question: Question) -> Ticket | None:
        """Adds the message, once, to its author's unresolved ticket there. `answer` does so too."""
