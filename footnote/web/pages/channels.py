"""The Channels page, and the form for one channel."""

from dataclasses import dataclass
from functools import cached_property

from aiohttp import web
from sqlalchemy.orm import Session

from bots.settings import ChannelSettings
from db import stored_settings
from db.common.errors import FootnoteError
from db.library.documents import Source, all_sources
from db.stored_settings import Values
from db.visibility import Visibility
from footnote.web.auth.members import NotAllowedError, Role
from footnote.web.chat_settings.authority import Authority
from footnote.web.chat_settings.editor import editing, reading
from footnote.web.chat_settings.form import Field, SettingsForm, id_of, optional, summary
from footnote.web.chat_settings.setup import Channel
from footnote.web.context import PageContext
from footnote.web.pages.common import known_audiences
from footnote.web.routes import Change, Routes, TemplatePage, form, page
from knowledge.access import audience_name
from knowledge.sources.names import short_name

CHANNEL = r"/channels/{platform:\w+}/{channel:\w+}"
LONGEST_TONE = 300
MODES = {
    "mention": "Answers when it is mentioned.",
    "auto": "Also answers any question that it is confident about.",
    "shadow": "Posts nothing here, and sends its drafts to the staff channel.",
    "off": "Ignores the channel.",
}


@dataclass
class SourceChoices:
    """The sources that an admin may see, by id. A setting may also give one's location."""

    session: Session
    sees: Visibility

    @cached_property
    def _all(self) -> list[Source]:
        return all_sources(self.session)

    @cached_property
    def labels(self) -> dict[str, str]:
        seen = [each for each in self._all if self.sees.admits([each.audience])]
        names = [short_name(each.kind, each.location) for each in seen]
        return {
            each.id: f"{name if names.count(name) == 1 else each.location} ({each.audience})"
            for name, each in sorted(
                zip(names, seen, strict=True), key=lambda pair: pair[0].lower()
            )
        }

    def ids_of(self, channel: Channel) -> set[str]:
        by_location = {each.location: each.id for each in self._all}
        return {by_location.get(each, each) for each in channel.settings.sources or ()}

    def hidden_in(self, channel: Channel) -> set[str]:
        """They stay when the admin saves the channel."""
        unlisted = self.ids_of(channel).difference(self.labels)
        return set() if self.sees.audiences is None else unlisted

    def field(self, channel: Channel) -> Field:
        shown = self.ids_of(channel) - self.hidden_in(channel)
        gone = {each: f"{each} (no such source now)" for each in sorted(shown - set(self.labels))}
        if channel.settings.sources is None:
            return Field("Sources", (), self.labels, "all", is_list=True)
        return Field("Sources", shown, self.labels | gone, "none that you can see", is_list=True)


def channels(context: PageContext) -> TemplatePage:
    wanted = context.query.get("name", "").strip().removeprefix("#").casefold()
    with reading(context) as authority:
        found = [
            each
            for each in authority.channels().values()
            if wanted in each.label.casefold() or wanted == each.id.casefold()
        ]
        sources = SourceChoices(authority.session, authority.sees)
        return TemplatePage(
            "channels",
            channels=[(each, sources.field(each)) for each in found[context.rows]],
            total=len(found),
            setup=authority.setup,
        )


def channel(context: PageContext) -> TemplatePage:
    audiences = known_audiences(context)
    with reading(context) as authority:
        found, setup = _channel_of(context, authority), authority.setup
        sources = SourceChoices(authority.session, authority.sees)
        queue = setup.queue_of(found)
        return TemplatePage(
            "channel",
            channel=found,
            form=SettingsForm(context, _fields(found, sources, audiences), found.fixed),
            setup=setup,
            queue=queue if queue and authority.sees_queue(queue) else None,
            hidden_sources=len(sources.hidden_in(found)),
            is_stored=found.table in stored_settings.tables(authority.session),
            modes=MODES,
        )


def add(context: PageContext) -> Change:
    with editing(context) as editor:
        if not (platform := editor.before.platforms.get(context.field("platform"))):
            raise FootnoteError("Choose the channel's platform.")
        found = editor.before.channel(
            platform.name, id_of(context.field("id"), "channel", platform)
        )
        if not editor.authority.has_channel(found):
            raise NotAllowedError("That channel is beyond your audiences or queues.")
        if found.key not in editor.before.channels:
            editor.replace(found.table, {})
    return Change(f"Added the channel {found.key}", found.page, f"{found.label} is in the list.")


def save(context: PageContext) -> Change:
    with editing(context) as editor:
        before = _channel_of(context, editor.authority)
        sources = SourceChoices(editor.session, context.member.sees)
        sent = SettingsForm(context, _fields(before, sources), before.fixed)
        sent.check_is_current()
        changed = editor.update(before.table, _values(sent, before, sources), before.fixed)
        after = changed.channel(before.platform.name, before.id)
        context.member.require_audiences(*after.audiences)
        what = summary(sent.fields, _fields(after, sources))
    notice = f"Saved. It holds from the next message in {after.label}."
    return Change(f"Saved the channel {after.key}: {what}", after.page, notice)


def reset(context: PageContext) -> Change:
    with editing(context) as editor:
        before = _channel_of(context, editor.authority)
        sources = SourceChoices(editor.session, context.member.sees)
        sent = SettingsForm(context, _fields(before, sources), before.fixed)
        sent.check_is_current(does_more=True)
        if sources.hidden_in(before) and "sources" not in before.fixed:
            raise NotAllowedError("It names sources beyond your audiences, so you cannot reset it.")
        after = editor.replace(before.table, None).channel(before.platform.name, before.id)
        context.member.require_audiences(*after.audiences)
        what = summary(sent.fields, _fields(after, sources))
    notice = f"{after.label} is back to its defaults."
    return Change(f"Reset the channel {after.key}: {what}", "/channels", notice)


def _channel_of(context: PageContext, authority: Authority) -> Channel:
    setup, channel_id = authority.setup, context.parts["channel"]
    if platform := setup.platforms.get(context.parts["platform"]):
        found = setup.channel(platform.name, channel_id)
        exists = found.key in setup.channels or platform.id_in(channel_id, "channel") == channel_id
        if exists and authority.has_channel(found):
            return found
    raise web.HTTPNotFound


def _fields(
    channel: Channel, sources: SourceChoices, audiences: list[str] | None = None
) -> dict[str, Field]:
    settings, offered = channel.settings, [*(audiences or ()), *sorted(channel.audiences)]
    return {
        "mode": Field("Mode", optional(settings.mode), {mode: mode for mode in MODES}, "default"),
        "audiences": Field(
            "Audiences", channel.audiences, {each: each for each in offered}, is_list=True
        ),
        "even_with_outsiders": Field(
            "Even with guests", ["yes"] if settings.even_with_outsiders else [], empty="no"
        ),
        "sources": sources.field(channel),
        "tone": Field("Tone", optional(settings.tone), empty="default"),
    }


def _values(sent: SettingsForm, channel: Channel, sources: SourceChoices) -> Values:
    audiences = frozenset(map(audience_name, sent.values("audiences")))
    if not audiences and "audiences" not in sent.fixed:
        raise FootnoteError("Tick at least one audience. To silence the bot here, choose Off.")
    may_choose = channel.platform.has_guests and "even_with_outsiders" not in sent.fixed
    with_guests = may_choose and bool(sent.value("even_with_outsiders"))
    is_default = audiences == channel.platform.audiences and not with_guests
    settings = ChannelSettings.model_validate(
        {
            "mode": next(iter(sent.chosen("mode")), None),
            "audiences": None if is_default else audiences,
            "even_with_outsiders": with_guests,
            "sources": sources.hidden_in(channel).union(sent.chosen("sources")) or None,
            "tone": " ".join(sent.text("tone", LONGEST_TONE).split()) or None,
        }
    )
    return settings.model_dump(mode="json", exclude_unset=True)


ROUTES: Routes = [
    page("/channels", channels, Role.ADMIN, title="Channels"),
    page(CHANNEL, channel, Role.ADMIN),
    form("/channels/add", add, Role.ADMIN, page=channels),
    form(CHANNEL, save, Role.ADMIN, page=channel),
    form(CHANNEL + "/reset", reset, Role.ADMIN, page=channel),
]
