"""Who is asking, and who can read the reply."""

import logging

from bots.chat import Chat, ChatError, Profile, optional
from bots.events import Address, Person
from bots.store import Store
from db import accounts
from knowledge.access import PUBLIC, Scope
from pipelines.messages import Asker, Place

log = logging.getLogger(__name__)


class Access:
    def __init__(self, chat: Chat, store: Store) -> None:
        self._chat = chat
        self._store = store

    def is_staff(self, person: Person) -> bool:
        return self._chat.settings.is_staff(person)

    async def asker(self, person: Person) -> Asker:
        profile = Profile(person.name)
        with optional("read a profile"):
            profile = await self._chat.profile(person)
        linked = await self._store.read(accounts.linked_email, self._chat.name, person.id)
        return Asker(
            person.id, profile.name, linked or profile.verified_email, self.is_staff(person)
        )

    async def place(
        self, address: Address, asker: Person, message_id: str = "", *, private: bool
    ) -> Place:
        # The asker reads the reply, even one who has joined since the members were listed.
        scope = await self.scope(address, sole_reader=asker)
        if not private and scope.audiences != frozenset({PUBLIC}):
            scope = await self.scope(address)
        return Place(
            platform=address.platform,
            scope=scope,
            channel=address.channel,
            thread=address.thread,
            link=self._chat.link(address, message_id) if message_id else None,
            private=private,
            tone=self._chat.settings.channel(address.channel).tone,
        )

    async def scope(self, address: Address, sole_reader: Person | None = None) -> Scope:
        try:
            return await self.known_scope(address, sole_reader)
        except ChatError as error:
            log.warning(
                "Cannot tell who reads %s, so it gets public documents only: %s",
                address.name(),
                error,
            )
            return Scope(frozenset({PUBLIC}), self._chat.settings.channel(address.channel).sources)

    async def known_scope(self, address: Address, sole_reader: Person | None = None) -> Scope:
        """Raises where it cannot be found out who reads there."""
        channel = self._chat.settings.channel(address.channel)
        audiences = self._chat.audiences if channel.audiences is None else channel.audiences
        overrides = channel.audiences is not None and channel.even_with_outsiders
        guarded = bool(audiences - {PUBLIC}) and not overrides
        if guarded and await self._chat.outsiders_can_read(address, sole_reader):
            audiences = frozenset({PUBLIC})
        return Scope(audiences, channel.sources)
