"""The pages that add a source, by its address or by uploading files."""

from db.common.errors import FootnoteError
from db.common.text import counted
from footnote.web.auth.members import Role
from footnote.web.context import PageContext
from footnote.web.pages.source_forms import (
    after_upload,
    chosen_audience,
    editor_for,
    form_values,
    logged,
    sent_files,
)
from footnote.web.routes import Change, Routes, TemplatePage, form, page
from knowledge.catalog import OptionError
from knowledge.editor import TypedSource
from knowledge.sources.address import may_hold_credentials
from knowledge.sources.connectors import connector_classes

_OPTION_LABELS = {
    "include": "Paths to read",
    "exclude": "Paths to leave out",
    "schedule": "Schedule",
    "base_url": "Published at",
}
_MORE_OPTIONS = ("branch", "subfolder", "restricted_audience", *_OPTION_LABELS)


def address_form(context: PageContext) -> TemplatePage:
    confinement, typed = editor_for(context).confinement, context.field("address")
    kinds = {"": "Tell from the address", "site": "Site", "git": "Git repository"}
    if confinement.has_server_access:
        kinds |= {name: each.title for name, each in connector_classes().items()}
        kinds["github"] += " issues and discussions"
    return TemplatePage(
        "source_new",
        address="" if may_hold_credentials(typed) else typed,
        confinement=confinement,
        kinds=kinds,
        has_options=any(map(context.field, _MORE_OPTIONS)),
        labels=_OPTION_LABELS,
        **form_values(context),
    )


def upload_form(context: PageContext) -> TemplatePage:
    return TemplatePage("source_upload", **form_values(context))


def add_address(context: PageContext) -> Change:
    typed = _typed_source(context)
    try:
        source, is_new = editor_for(context).add(typed)
    except OptionError as error:
        raise FootnoteError(f"{_OPTION_LABELS[error.option]}: {error.cause}.") from error
    what = f"Added {logged(source)} for {source.audience}"
    if typed.restricted_audience:
        what += f", and its restricted items for {typed.restricted_audience}"
    if options := [_OPTION_LABELS[name].lower() for name, value in typed.options.items() if value]:
        what += f", setting: {', '.join(options)}"
    if is_new:
        return Change(what, f"/sources/{source.id}", "The source is added.")
    notice = "That was a source already. It is synced again, with any options that you gave."
    return Change(f"{what}, again", f"/sources/{source.id}", notice)


def add_upload(context: PageContext) -> Change:
    audience, files = chosen_audience(context), sent_files(context)
    source, is_new = editor_for(context).upload(context.field("title"), audience, files.accepted)
    what = f"Added {logged(source)} for {audience}, with {', '.join(files.accepted)}"
    if is_new:
        return after_upload(what, source, f"Added {counted(len(files.accepted), 'file')}.", files)
    return after_upload(f"{what}, again", source, "This source had those files already.", files)


def _typed_source(context: PageContext) -> TypedSource:
    def lines(name: str) -> list[str]:
        return [line.strip() for line in context.field(name).splitlines() if line.strip()]

    return TypedSource(
        address=context.field("address"),
        audience=chosen_audience(context),
        kind=context.field("kind").strip().lower(),
        branch=context.field("branch").strip(),
        subfolder=context.field("subfolder").strip(),
        restricted_audience=context.field("restricted_audience").strip(),
        options={
            "include": lines("include"),
            "exclude": lines("exclude"),
            "schedule": context.field("schedule").strip(),
            "base_url": context.field("base_url").strip(),
        },
    )


ROUTES: Routes = [
    page("/sources/new", address_form, Role.ADMIN),
    form("/sources/new", add_address, Role.ADMIN, page=address_form),
    page("/sources/upload", upload_form, Role.ADMIN),
    form("/sources/upload", add_upload, Role.ADMIN, page=upload_form, uploads=True),
]
