"""The forms that add, change and remove a ticket queue."""

import re
from urllib.parse import quote

from aiohttp import web

from db import queue_tickets
from db.common.errors import ConflictError, FootnoteError
from db.common.text import counted
from db.stored_settings import Values
from db.visibility import DEFAULT_QUEUE
from footnote.live_settings import fixed_fields, queue_table
from footnote.web.auth.members import Role
from footnote.web.chat_settings.authority import Authority
from footnote.web.chat_settings.editor import Editor, editing, reading
from footnote.web.chat_settings.form import SEEN, Field, SettingsForm, optional, staff_of, summary
from footnote.web.chat_settings.setup import ChatSetup
from footnote.web.context import PageContext
from footnote.web.routes import Change, Routes, TemplatePage, form, page
from pipelines.classifier.settings import BUILT_IN_TOPICS
from pipelines.tickets.settings import QueueSettings

NEW = "/staff/new-queue"
QUEUE = "/staff/queues/{name}"
LONGEST_NAME = 40
LONGEST_TEAM = 100
LONGEST_TOPICS = 4000
_BLANK = QueueSettings.model_construct(platform="", staff_channel="", staff=frozenset())


def new_queue(context: PageContext) -> TemplatePage:
    with reading(context) as authority:
        return _page(context, authority, None)


def queue(context: PageContext) -> TemplatePage:
    with reading(context) as authority:
        name = context.parts["name"]
        # If somebody has removed it meanwhile, what was typed comes back as a new queue.
        is_gone = name not in authority.setup.queues
        if not authority.sees_queue(name) or (is_gone and SEEN not in context.form):
            raise web.HTTPNotFound
        return _page(context, authority, None if is_gone else name)


def add(context: PageContext) -> Change:
    name = " ".join(context.field("name").split())
    with editing(context) as editor:
        sent = form_of(context, editor.authority, None)
        _check_new_name(name, editor.authority, confidential=bool(sent.value("confidential")))
        changed = editor.replace(queue_table(name), _values(sent, editor, name))
        what = _checked(editor, name, sent, changed)
    return Change(f"Added the queue {name}: {what}", "/staff", f"Added the queue “{name}”.")


def save(context: PageContext) -> Change:
    with editing(context) as editor:
        name = _managed(context, editor.authority)
        sent = form_of(context, editor.authority, name)
        sent.check_is_current(does_more=bool(context.field("new_staff").strip()))
        changed = editor.update(queue_table(name), _values(sent, editor, name), sent.fixed)
        what = _checked(editor, name, sent, changed)
    return Change(f"Saved the queue {name}: {what}", "/staff", f"Saved the queue “{name}”.")


def remove(context: PageContext) -> Change:
    with editing(context) as editor:
        name, session = _managed(context, editor.authority), editor.session
        if name in editor.before.fixed.tickets.queues:
            raise FootnoteError(
                "This queue is in the settings file, and can be removed only there."
            )
        form_of(context, editor.authority, name).check_is_current(does_more=True)
        _require_none_in_confidence(editor, name, "It cannot be removed")
        editor.authority.check_queue_change(name, editor.replace(queue_table(name), None))
        moved, heir = "", context.field("move_to")
        if tickets := queue_tickets.count(session, name, confidential=False):
            if heir not in _heirs(editor.authority, name):
                raise FootnoteError("Choose the queue that takes over its tickets.")
            editor.move_tickets(name, None if heir == DEFAULT_QUEUE else heir)
            moved = f", and moved {counted(tickets, 'ticket')} to the queue {heir}"
    return Change(f"Removed the queue {name}{moved}", "/staff")


def form_of(context: PageContext, authority: Authority, name: str | None) -> SettingsForm:
    """With no name, for a new queue."""
    setup = authority.setup
    if name is None:
        return SettingsForm(context, _fields(authority, setup, _BLANK), is_new=True)
    fields = _fields(authority, setup, setup.queues[name])
    return SettingsForm(context, fields, fixed_fields(setup.fixed.tickets.queues.get(name)))


def _page(context: PageContext, authority: Authority, name: str | None) -> TemplatePage:
    setup, session = authority.setup, authority.session
    has_tickets = name and queue_tickets.count(session, name, confidential=False)
    return TemplatePage(
        "queue",
        name=name,
        action=QUEUE.format(name=quote(name, safe="")) if name else NEW,
        form=form_of(context, authority, name),
        setup=setup,
        may_change=name is None or authority.manages_queue(name),
        heirs=_heirs(authority, name) if name and has_tickets else None,
    )


def _fields(authority: Authority, setup: ChatSetup, queue: QueueSettings) -> dict[str, Field]:
    offered = authority.channels().values()
    own = [setup.channel(queue.platform, queue.staff_channel)] if queue.platform else []
    homes = {
        each.key: each.long_label for each in [*offered, *own] if not each.is_forum or each in own
    }
    routable = {each.id: each.long_label for each in offered}
    topics = [*BUILT_IN_TOPICS, *setup.settings.confidential.own_topics, *queue.confidential_topics]
    return {
        "staff_channel": Field("Channel", [each.key for each in own], homes),
        "staff": Field(
            "Staff",
            queue.staff,
            setup.staff_labels(queue.platform, queue.staff),
            "nobody",
            is_list=True,
        ),
        "channels": Field(
            "Tickets opened in", queue.channels.intersection(routable), routable, is_list=True
        ),
        "topics": Field("Topics", optional("\n".join(queue.topics))),
        "confidential": Field("Confidential", ["yes"] if queue.confidential else [], empty="no"),
        "confidential_topics": Field(
            "Confidential topics",
            queue.confidential_topics,
            {each: each for each in topics},
            "any",
            is_list=True,
        ),
        "team": Field("Team", optional(queue.team), empty="the queue's name"),
    }


def _values(sent: SettingsForm, editor: Editor, name: str) -> Values:
    setup, before = editor.before, editor.before.queues.get(name, _BLANK)
    if not (chosen := sent.chosen("staff_channel")):
        raise FootnoteError("Choose the channel that receives this queue's tickets.")
    home, confidential = setup.channels[chosen[0]], bool(sent.value("confidential"))
    staff = staff_of(sent, home.platform, is_new_platform=home.platform.name != before.platform)
    if not staff:
        raise FootnoteError("A queue needs at least one member of staff to work on its tickets.")
    if sent.chosen("confidential_topics") and not confidential:
        raise FootnoteError("Only a confidential queue can take confidential topics.")
    if not confidential:
        _require_none_in_confidence(editor, name, "It must stay confidential")
    for added in sorted(set(sent.chosen("channels")) - before.channels):
        if setup.queue_of(channel := setup.routed(added)):
            raise FootnoteError(f"Tickets from {channel.label} already go to another queue.")
    hidden = before.channels.difference(sent.fields["channels"].options)
    lines = (line.strip() for line in sent.text("topics", LONGEST_TOPICS).splitlines())
    return {
        "platform": home.platform.name,
        "staff_channel": home.id,
        "staff": staff,
        "channels": sorted(hidden.union(sent.values("channels"))),
        "topics": list(dict.fromkeys(filter(None, lines))),
        "confidential": confidential,
        "confidential_topics": sent.values("confidential_topics"),
        "team": " ".join(sent.text("team", LONGEST_TEAM).split()),
    }


def _checked(editor: Editor, name: str, sent: SettingsForm, changed: ChatSetup) -> str:
    """Raises unless the admin may make the change, and describes it."""
    editor.authority.check_queue_change(name, changed)
    return summary(sent.fields, _fields(editor.authority, changed, changed.queues[name]))


def _managed(context: PageContext, authority: Authority) -> str:
    name = context.parts["name"]
    if not authority.sees_queue(name):
        raise web.HTTPNotFound
    if name not in authority.setup.queues:
        raise ConflictError("This queue has been removed. To keep your changes, add it again.")
    authority.require_queue(name)
    return name


def _check_new_name(name: str, authority: Authority, *, confidential: bool) -> None:
    if not re.fullmatch(r"\w[\w -]*", name) or len(name) > LONGEST_NAME:
        raise FootnoteError(
            f"Give the queue a name of up to {LONGEST_NAME} letters, digits, spaces and hyphens."
        )
    authority.require_queue(name, confidential=confidential)
    if name.casefold() in map(str.casefold, [DEFAULT_QUEUE, *authority.setup.queues]):
        raise FootnoteError(f"There is already a queue named “{name}”. Choose another name.")


def _require_none_in_confidence(editor: Editor, name: str, refusal: str) -> None:
    if waiting := queue_tickets.count(editor.session, name, confidential=True, only_open=True):
        raise FootnoteError(
            f"{refusal} while it has {counted(waiting, 'unresolved confidential ticket')}, which "
            "no other queue may read. Its staff must resolve every one first."
        )


def _heirs(authority: Authority, name: str) -> list[str]:
    """The queues that may take over its ordinary tickets."""
    ordinary = [other for other, each in authority.setup.queues.items() if not each.confidential]
    return [
        each for each in (DEFAULT_QUEUE, *ordinary) if each != name and authority.sees_queue(each)
    ]


ROUTES: Routes = [
    page(NEW, new_queue, Role.ADMIN),
    page(QUEUE, queue, Role.ADMIN),
    form(NEW, add, Role.ADMIN, page=new_queue),
    form(QUEUE, save, Role.ADMIN, page=queue),
    form(QUEUE + "/remove", remove, Role.ADMIN, page=queue),
]
