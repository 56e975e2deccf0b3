"""What the rest of Footnote needs to know about a chat platform before it connects."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from typing import ClassVar, Generic, Literal, TypeVar

from bots.chat import Connection
from bots.delivery.async_database import AsyncDatabase
from bots.delivery.live_settings import LivePlatformSettings
from bots.history import History
from bots.settings import PlatformSettings
from knowledge.access import INTERNAL, PUBLIC

IdKind = Literal["channel", "staff", "group"]
S = TypeVar("S", bound=PlatformSettings)


class Platform(ABC, Generic[S]):
    """A configured platform. Its SDK is slow to import, so subclasses import it in methods."""

    name: ClassVar[str]
    """Also its table in footnote.toml."""
    settings_class: ClassVar[type[PlatformSettings]]
    secret_variables: ClassVar[Mapping[str, str]]
    """Environment variables, with their descriptions. The first switches the platform on."""
    how_to_switch_on: ClassVar[str]
    is_public: ClassVar[bool] = False
    """By default it may read public documents only."""
    has_guests: ClassVar[bool] = False
    id_patterns: ClassVar[Mapping[IdKind, str]]
    """For each kind of id, a regular expression that matches one as the platform spells it."""
    where_ids_are: ClassVar[Mapping[IdKind, str]]
    """For each kind, a sentence that tells an admin how to copy one."""

    def __init__(self, settings: S, secrets: Mapping[str, str]) -> None:
        """`secrets` has those of the variables that are set."""
        self.settings = settings
        self.secrets = secrets

    @property
    def switch(self) -> str:
        """The variable that switches it on."""
        return next(iter(self.secret_variables))

    @property
    def is_on(self) -> bool:
        return self.switch in self.secrets

    @property
    def audiences(self) -> frozenset[str]:
        """Those of a channel whose settings name none."""
        return frozenset({PUBLIC} if self.is_public else {PUBLIC, INTERNAL})

    def id_in(self, typed: str, kind: IdKind) -> str | None:
        """The id that was typed, or that a pasted mention or link ends in."""
        text = typed.strip()
        if mention := re.fullmatch(r"<(?:#|@[!&]?|!subteam\^)(\w+)(?:\|.*)?>", text):
            text = mention[1]
        elif link := re.fullmatch(r"https?://[^?#]*/(\w+)/?(?:[?#].*)?", text):
            text = link[1]
        # A word in small letters is a name, though in capitals it could be an id.
        if any(map(str.isdecimal, text)):
            text = self.settings.canonical_id(text)
        return text if re.fullmatch(self.id_patterns[kind], text) else None

    def validate(self) -> None:
        """Raises FootnoteError if it is only half set up."""

    @abstractmethod
    def connection(self, settings: LivePlatformSettings[S], store: AsyncDatabase) -> Connection: ...

    @abstractmethod
    def history(
        self, channel: str, settings: LivePlatformSettings[S], store: AsyncDatabase
    ) -> AbstractAsyncContextManager[History]:
        """Opens the past of a channel, named as the operator typed it."""

    @abstractmethod
    def check(self) -> str:
        """One line for `footnote doctor`. Raises FootnoteError if something is wrong."""
