"""What a connector is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import ClassVar

from yarl import URL

from knowledge.formats.parsed import Reader
from knowledge.progress import OnProgress, ignore_progress
from knowledge.sources.connectors.settings import ConnectorSettings
from knowledge.sources.network import NetworkGuard


class ItemAccess(Enum):
    """Who may read an item, compared with its space, folder or help centre."""

    OPEN = auto()
    RESTRICTED = auto()
    """Fewer people may, or it is a draft."""
    UNKNOWN = auto()


@dataclass(frozen=True)
class Item:
    """A page, file or conversation, as far as a listing describes it."""

    id: str
    path: tuple[str, ...]
    """The titles above it, then its own. Those of an open item must all be open."""
    url: str
    """Its link. It also identifies the item, so it must survive a change of title."""
    version: str
    """Changes whenever its content does. While it does not, `read` is not called."""
    access: ItemAccess
    read: Callable[[], bytes]
    suffix: str = ""
    """The format of a file, such as ".pdf"."""
    reader: Reader | None = None
    """Parses content that is in none of the formats. It is pickled, and runs in a worker."""
    size: int = 0
    """In bytes, where the listing gives it."""


@dataclass(frozen=True)
class Unlisted:
    """A folder or page whose contents could not be listed. They keep their last good version."""

    path: tuple[str, ...]
    cause: str
    access: ItemAccess


@dataclass(frozen=True)
class ConnectorContext:
    """One use of a connector: a sync, or a check by `footnote doctor`."""

    settings: ConnectorSettings
    variables: Mapping[str, str] = field(repr=False)
    """Those of the connector's environment variables that are set."""
    on_progress: OnProgress = ignore_progress
    check_size: Callable[[int], None] = lambda _: None
    """Raises UnreadableError for a file of too many bytes."""
    cache: Path | None = None
    """A folder of the source's own, which may not exist yet and may be lost."""
    network: NetworkGuard | None = None
    """For a host that was typed into the dashboard, and that no setting names."""


class Connector(ABC):
    """Lists the items of one service. Every command loads it, so it imports little at first."""

    title: ClassVar[str]
    variables: ClassVar[Mapping[str, str]]
    """Its environment variables, with their descriptions."""
    unknown_access_advice: ClassVar[str] = ""
    """What the operator can do about items whose access is unknown."""

    def __init__(self, context: ConnectorContext) -> None:
        self.context = context

    @staticmethod
    @abstractmethod
    def recognises(url: URL) -> bool:
        """Whether the address is this service's beyond doubt."""

    @staticmethod
    @abstractmethod
    def location(url: URL) -> str:
        """The one spelling of an address from a browser, which is its own spelling too.

        A part's path lies below the whole's, where the address shows that. Raises FootnoteError
        for an address that names nothing to read.
        """

    @abstractmethod
    def items(self, location: str) -> Iterator[Item | Unlisted]:
        """Raises FootnoteError if the listing cannot start or breaks off."""

    @abstractmethod
    def check(self, location: str | None) -> str:
        """One line for `footnote doctor`, from a few requests. Raises FootnoteError with the fix.

        It tries the credentials, and with a location also whether they can read that.
        """
