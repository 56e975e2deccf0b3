"""Works out who is asking, who can read the reply, and so which documents it may use."""

import logging

from bots.chat import (
    Chat,
    ChatError,
    Profile,
    RefusedError,
    Restriction,
    UnavailableError,
    best_effort,
)
from bots.delivery.async_database import AsyncDatabase
from bots.events import Address, Person
from bots.settings import ChannelSettings
from db import accounts
from db.privacy import erasure_guard
from knowledge.access import PUBLIC, Scope
from knowledge.provenance import is_readable
from pipelines.messages import Asker, Place

PUBLIC_ONLY = frozenset({PUBLIC})

log = logging.getLogger(__name__)


class AccessChangedError(UnavailableError):
    """A post's readers may no longer see its sources. Retrying the event writes a new reply."""


class Access:
    """Identifies askers, and decides which audiences and sources a place may use."""

    def __init__(self, chat: Chat, store: AsyncDatabase) -> None:
        self._chat = chat
        self._store = store

    def is_staff(self, person: Person) -> bool:
        return self._chat.settings.is_staff(person)

    async def asker(self, person: Person) -> Asker:
        if person.is_bot:
            return Asker(person.id, person.name)
        profile = Profile(person.name)
        with best_effort("read a profile"):
            profile = await self._chat.profile(person)
        linked = await self._store.read(accounts.linked_email, self._chat.name, person.id)
        email = linked or profile.verified_email
        erasure_guard.involve(person.id, email)
        return Asker(person.id, profile.name, email, self.is_staff(person))

    async def place(
        self, address: Address, asker: Person, message_id: str = "", *, private: bool
    ) -> Place:
        return Place(
            platform=address.platform,
            scope=await self.scope(address, asker, private=private),
            channel=address.channel,
            thread=address.thread,
            link=self._chat.link(address, message_id) if message_id else None,
            private=private,
            direct=address.direct,
            tone=self._chat.settings.channel(address.channel).tone,
            how_to_identify=self._chat.how_to_identify,
        )

    async def check(self, restriction: Restriction) -> None:
        """Raises AccessChangedError unless the post's current readers may see its sources."""
        channel, is_reply = await self._channel(restriction.address), restriction.asker is not None
        if is_reply and not restriction.private and channel.mode in ("off", "shadow"):
            raise AccessChangedError("The bot no longer replies in this channel.")
        # A channel's sources limit the answers there, and not what staff are told there.
        sources = channel.sources if is_reply else None
        provenance, public = restriction.provenance, Scope(PUBLIC_ONLY, sources)
        if await self._store.read(is_readable, provenance, public):
            return
        try:
            scope = await self.known_scope(
                restriction.address, restriction.asker, private=restriction.private
            )
        except RefusedError:
            scope = public
        if not await self._store.read(is_readable, provenance, Scope(scope.audiences, sources)):
            raise AccessChangedError("The post's readers or sources have changed.")

    async def scope(
        self, address: Address, asker: Person | None = None, *, private: bool = False
    ) -> Scope:
        """What a reply here may use. Only public documents if the readers cannot be determined."""
        try:
            return await self.known_scope(address, asker, private=private)
        except ChatError as error:
            log.warning(
                "Cannot tell who reads %s, so it gets public documents only: %s",
                address.name(),
                error,
            )
            return Scope(PUBLIC_ONLY, (await self._channel(address)).sources)

    async def known_scope(
        self, address: Address, asker: Person | None = None, *, private: bool = False
    ) -> Scope:
        """Like `scope`, but raises ChatError if the readers cannot be determined."""
        channel = await self._channel(address)
        audiences = self._chat.audiences if channel.audiences is None else channel.audiences
        overrides = channel.audiences is not None and channel.even_with_outsiders
        guarded = bool(audiences - PUBLIC_ONLY) and not overrides
        if guarded and await self._has_outsiders(address, asker, private):
            audiences = PUBLIC_ONLY
        # Asking the platform can take minutes.
        if guarded and channel != await self._channel(address):
            return await self.known_scope(address, asker, private=private)
        return Scope(audiences, channel.sources)

    async def _channel(self, address: Address) -> ChannelSettings:
        return (await self._chat.live_settings.refresh()).channel(address.channel)

    async def _has_outsiders(self, address: Address, asker: Person | None, private: bool) -> bool:
        # The asker reads the reply, even one who is not among the members.
        if asker and not asker.is_bot and await self._chat.outsiders_can_read(address, asker):
            return True
        return not private and await self._chat.outsiders_can_read(address, None)
