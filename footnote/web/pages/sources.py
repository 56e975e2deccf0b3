"""The Sources pages: the list, one source, and the changes to a source that exists."""

from dataclasses import dataclass
from typing import Any

from aiohttp import web

from db.common.errors import FootnoteError
from db.common.text import counted
from db.library.documents import Source, documents_in, paths_with_text
from db.library.uploads import count_uploaded_files, uploaded_files
from footnote.web.auth.members import NotAllowedError, Role
from footnote.web.context import PageContext
from footnote.web.pages import new_source
from footnote.web.pages.source_forms import (
    after_upload,
    chosen_audience,
    editor_for,
    form_values,
    logged,
    sent_files,
)
from footnote.web.routes import Change, Routes, TemplatePage, form, page
from knowledge.activity import Activity, activities
from knowledge.catalog import SourceStatus, overlapping
from knowledge.sources.address import UPLOAD

_WORST_FIRST = ("failing", "overdue", "outdated", "unfinished", "incomplete", "ok")


@dataclass(frozen=True)
class ShownSource:
    """A source's state, and the work on it that is waiting or under way."""

    status: SourceStatus
    activity: Activity | None


def source_list(context: PageContext) -> TemplatePage:
    sources, sees = context.app.library.catalog.sources(), context.member.sees
    shown = _shown(context, [each for each in sources if sees.admits([each.audience])])
    shown.sort(
        key=lambda each: (_WORST_FIRST.index(each.status.condition), each.status.name.casefold())
    )
    return TemplatePage("sources", sources=shown[context.rows], total=len(shown))


def source_page(context: PageContext) -> TemplatePage:
    source = _source(context)
    [shown] = _shown(context, [source])
    sources = context.app.library.catalog.sources()
    may_change = context.member.is_admin and editor_for(context).may_change(source, sources)
    return TemplatePage(
        "source",
        source=shown.status,
        activity=shown.activity,
        may_change=may_change and not (shown.activity and shown.activity.is_removal),
        overlapping=overlapping(source, sources),
        **form_values(context),
        **_lists(context, shown.status),
    )


def confirm_removal(context: PageContext) -> TemplatePage:
    source, catalog = _own_source(context), context.app.library.catalog
    part = catalog.restricted_part(source)
    return TemplatePage(
        "source_removal", source=catalog.status(source), part=part and catalog.status(part)
    )


def remove(context: PageContext) -> Change:
    source = _own_source(context)
    if context.field("confirmed") != source.id:
        raise FootnoteError("Confirm the removal on this page.")
    editor_for(context).remove(source.id)
    return Change(f"Removed {logged(source)}", "/sources", "The source is being removed.")


def sync(context: PageContext) -> Change:
    source = _own_source(context)
    editor_for(context).sync(source.id)
    return Change(f"Asked for a sync of {logged(source)}", _path(source), "The sync is requested.")


def set_audience(context: PageContext) -> Change:
    source, audience = _own_source(context), chosen_audience(context)
    moved = editor_for(context).set_audience(
        source.id,
        audience,
        seen=context.field("seen", source.audience),
        with_overlapping=bool(context.field("together")),
    )
    names = " and ".join(map(logged, moved))
    what = f"Changed the audience of {names} from {source.audience} to {audience}"
    if not moved:
        what = f"Kept the audience {audience} of {logged(source)}"
    return Change(what, _path(source), f"Its audience is {audience}.")


def add_files(context: PageContext) -> Change:
    source, files = _own_source(context), sent_files(context)
    replaced = editor_for(context).add_files(source.id, files.accepted)
    added = [name for name in files.accepted if name not in replaced]
    done = [(verb, names) for verb, names in (("Added", added), ("Replaced", replaced)) if names]
    what = "; ".join(f"{verb.lower()} {', '.join(names)}" for verb, names in done)
    notice = " ".join(f"{verb} {counted(len(names), 'file')}." for verb, names in done)
    return after_upload(f"In {logged(source)}, {what}", source, notice, files)


def remove_file(context: PageContext) -> Change:
    source, name = _own_source(context), context.field("name")
    editor_for(context).remove_file(source.id, name)
    what = f"In {logged(source)}, removed {name}"
    return Change(what, f"{_path(source)}?list=files", f"Removed {name}.")


def _source(context: PageContext) -> Source:
    with context.app.database.read() as session:
        source = session.get(Source, context.parts["source"])
    if not (source and context.member.sees.admits([source.audience])):
        raise web.HTTPNotFound
    return source


def _own_source(context: PageContext) -> Source:
    source = _source(context)
    if not editor_for(context).may_change(source, context.app.library.catalog.sources()):
        raise NotAllowedError("Part of this source is beyond your audiences.")
    return source


def _path(source: Source) -> str:
    return f"/sources/{source.id}"


def _shown(context: PageContext, sources: list[Source]) -> list[ShownSource]:
    # Before the states are read, or work that ends in between would leave a stale one for good.
    busy = activities(context.app.database)
    statuses = {each.id: each for each in context.app.library.catalog.statuses()}
    return [
        ShownSource(
            statuses[each.id], busy.get(each.id) or busy.get(each.options.get("part_of", ""))
        )
        for each in sources
        if each.id in statuses
    ]


def _lists(context: PageContext, source: SourceStatus) -> dict[str, Any]:
    """The size of each of a source's lists, and this page's rows of the chosen one."""
    chosen = context.query.get("list") or "documents"
    totals = {"documents": source.documents, "skipped": len(source.skipped)}
    with context.app.database.read() as session:
        if source.kind == UPLOAD:
            totals["files"] = count_uploaded_files(session, source.id)
        if chosen not in totals:
            raise web.HTTPNotFound
        values: dict[str, Any] = {"chosen": chosen, "totals": totals}
        if chosen == "documents":
            return values | {"rows": documents_in(session, source.id, context.rows)}
        if chosen == "skipped":
            return values | {"rows": sorted(source.skipped.items())[context.rows]}
        files = uploaded_files(session, source.id, context.rows)
        with_text = paths_with_text(session, source.id, [each.name for each in files])
    return values | {"rows": files, "with_text": with_text}


_SOURCE = "/sources/{source}"
ROUTES: Routes = [
    page("/sources", source_list, title="Sources"),
    *new_source.ROUTES,
    page(_SOURCE, source_page),
    page(f"{_SOURCE}/remove", confirm_removal, Role.ADMIN),
    form(f"{_SOURCE}/remove", remove, Role.ADMIN, page=confirm_removal),
    form(f"{_SOURCE}/sync", sync, Role.ADMIN, page=source_page),
    form(f"{_SOURCE}/audience", set_audience, Role.ADMIN, page=source_page),
    form(f"{_SOURCE}/files", add_files, Role.ADMIN, page=source_page, uploads=True),
    form(f"{_SOURCE}/files/remove", remove_file, Role.ADMIN, page=source_page),
]
