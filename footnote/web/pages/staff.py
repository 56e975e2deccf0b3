"""The Staff and queues page, and the form for one platform's staff."""

from typing import Any

from aiohttp import web

from bots.platforms.base import Platform
from db.visibility import DEFAULT_QUEUE
from footnote.live_settings import fixed_fields
from footnote.web.auth.members import Role
from footnote.web.chat_settings.editor import editing, reading
from footnote.web.chat_settings.form import Field, SettingsForm, id_of, optional, staff_of, summary
from footnote.web.chat_settings.setup import ChatSetup
from footnote.web.context import PageContext
from footnote.web.pages import queues
from footnote.web.routes import Change, Routes, TemplatePage, form, page

PLATFORM = r"/staff/platforms/{platform:\w+}"


def staff(context: PageContext) -> TemplatePage:
    with reading(context) as authority:
        setup = authority.setup
        used = setup.platforms_in_use() if authority.sees_queue(DEFAULT_QUEUE) else []
        return TemplatePage(
            "staff",
            setup=setup,
            default_queue=[(each, _form(context, setup, each.name)) for each in used],
            queues=[
                (name, queues.form_of(context, authority, name))
                for name in sorted(setup.queues, key=str.casefold)
                if authority.sees_queue(name)
            ],
        )


def platform_staff(context: PageContext) -> TemplatePage:
    with reading(context) as authority:
        setup = authority.setup
    platform = _platform_of(context, setup)
    shown = _form(context, setup, platform.name)
    return TemplatePage("platform_staff", setup=setup, platform=platform, form=shown)


def save(context: PageContext) -> Change:
    with editing(context) as editor:
        platform = _platform_of(context, editor.before)
        sent = _form(context, editor.before, platform.name)
        sent.check_is_current(does_more=bool(context.field("new_staff").strip()))
        channel, group = next(iter(sent.chosen("staff_channel")), None), sent.value("staff_group")
        if group and [group] != sent.saved["staff_group"]:
            group = id_of(group, "group", platform)
        values = {
            "staff": staff_of(sent, platform),
            "staff_channel": channel and editor.before.channels[channel].id,
            "staff_group": group or None,
        }
        changed = editor.update(platform.name, values, sent.fixed)
    what = summary(sent.fields, _form(context, changed, platform.name).fields)
    title = platform.name.title()
    return Change(f"Saved {title}'s staff: {what}", "/staff", f"Saved {title}’s staff.")


def _platform_of(context: PageContext, setup: ChatSetup) -> Platform[Any]:
    if platform := setup.platforms.get(context.parts["platform"]):
        return platform
    raise web.HTTPNotFound


def _form(context: PageContext, setup: ChatSetup, platform: str) -> SettingsForm:
    settings = setup.settings.platform(platform)
    channel, group = settings.staff_channel, optional(settings.staff_group)
    current = [setup.channel(platform, channel).key] if channel else []
    channels = {
        key: each.long_label
        for key, each in setup.channels.items()
        if key in current or (each.platform.name == platform and not each.is_forum)
    }
    fields = {
        "staff": Field(
            "Staff",
            settings.staff,
            setup.staff_labels(platform, settings.staff),
            "nobody",
            is_list=True,
        ),
        "staff_channel": Field("Staff channel", current, channels),
        "staff_group": Field("Group to mention", group, setup.staff_labels(platform, group)),
    }
    return SettingsForm(context, fields, fixed_fields(setup.fixed.platform(platform)))


ROUTES: Routes = [
    page("/staff", staff, Role.ADMIN, title="Staff"),
    # A platform's staff act in every channel, and its staff channel gets every queue's digest.
    page(PLATFORM, platform_staff, Role.ADMIN, unlimited=True),
    form(PLATFORM, save, Role.ADMIN, page=platform_staff, unlimited=True),
    *queues.ROUTES,
]
