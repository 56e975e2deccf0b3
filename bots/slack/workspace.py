"""Who is in the workspace, and in each of its channels."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass

from slack_sdk.web.async_client import AsyncWebClient

from bots.chat import Profile
from bots.slack.api import Json, call, each

# Events cut these short, but each event reaches only one replica.
USER_SECONDS = 600
CHANNEL_SECONDS = 20
# Past this many unknown members, listing the workspace is cheaper than asking after each.
MOST_SINGLE_LOOKUPS = 30


@dataclass(frozen=True)
class Identity:
    """The app itself, as auth.test describes it."""

    user_id: str = ""
    bot_id: str = ""
    team_id: str = ""
    enterprise_id: str = ""
    url: str = ""


@dataclass(frozen=True)
class User:
    profile: Profile
    is_outsider: bool
    known_until: float


class Workspace:
    def __init__(self, web: AsyncWebClient) -> None:
        self.me = Identity()
        self._web = web
        self._users: dict[str, User] = {}
        self._closed_until: dict[str, float] = {}
        self._checking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._changes = 0

    async def login(self) -> None:
        found = await call(self._web.auth_test, needs="user_id")
        self.me = Identity(
            *(
                found.get(name) or ""
                for name in ("user_id", "bot_id", "team_id", "enterprise_id", "url")
            )
        )

    def forget(self, user_id: str = "") -> None:
        """Somebody joined a channel, or changed."""
        self._users.pop(user_id, None)
        self._closed_until.clear()
        self._changes += 1

    async def user(self, user_id: str) -> User:
        if not self._knows(user_id):
            found = await call(self._web.users_info, needs="user", user=user_id)
            self._users[user_id] = self._user_of(found["user"])
        return self._users[user_id]

    async def has_outsiders(self, channel: str) -> bool:
        async with self._checking[channel]:
            if self._closed_until.get(channel, 0) > time.monotonic():
                return False
            changes = self._changes
            if await self._is_shared(channel) or await self._has_outside_members(channel):
                return True
            if changes == self._changes:
                self._closed_until[channel] = time.monotonic() + CHANNEL_SECONDS
            return False

    async def _is_shared(self, channel: str) -> bool:
        found = await call(self._web.conversations_info, needs="channel", channel=channel)
        return any(
            found["channel"].get(flag) for flag in ("is_ext_shared", "is_pending_ext_shared")
        )

    async def _has_outside_members(self, channel: str) -> bool:
        listing = each(self._web.conversations_members, "members", channel=channel)
        members = [member async for member in listing if member != self.me.user_id]
        if sum(not self._knows(member) for member in members) > MOST_SINGLE_LOOKUPS:
            async for found in each(self._web.users_list, "members"):
                self._users[found["id"]] = self._user_of(found)
        for member in members:
            if (await self.user(member)).is_outsider:
                return True
        return False

    def _knows(self, user_id: str) -> bool:
        return user_id in self._users and self._users[user_id].known_until > time.monotonic()

    def _user_of(self, found: Json) -> User:
        me, details = self.me, found.get("profile", {})
        organisation = found.get("enterprise_user", {}).get("enterprise_id")
        ours = found.get("team_id", me.team_id) == me.team_id or organisation == me.enterprise_id
        guest = any(found.get(f) for f in ("is_restricted", "is_ultra_restricted", "is_stranger"))
        # Another organisation's administrators can give their people any address.
        verified = ours and found.get("is_email_confirmed", True)
        name = details.get("display_name") or found.get("real_name") or found.get("name", "")
        return User(
            Profile(name, details.get("email") if verified else None),
            is_outsider=guest or not ours,
            known_until=time.monotonic() + USER_SECONDS,
        )
