"""What the forms that add a source share with those that change one."""

from typing import Any

from db.common.errors import FootnoteError
from db.library.documents import Source
from footnote.web.context import PageContext
from footnote.web.pages.common import known_audiences
from footnote.web.routes import Change
from knowledge.access import Scope, audience_name
from knowledge.catalog import SHORT_ID
from knowledge.editor import SourceEditor
from knowledge.formats import READERS
from knowledge.sources.upload import SortedFiles, sort_files


def editor_for(context: PageContext) -> SourceEditor:
    return context.app.library.editor(Scope(context.member.sees.audiences))


def form_values(context: PageContext) -> dict[str, Any]:
    """What the audience and file fields offer."""
    return {"audiences": known_audiences(context), "suffixes": sorted(READERS)}


def chosen_audience(context: PageContext) -> str:
    audience = audience_name(context.field("new_audience").strip() or context.field("audience"))
    context.member.require_audiences(audience)
    return audience


def sent_files(context: PageContext) -> SortedFiles:
    """Raises unless at least one can be taken."""
    sent = ((each.name, each.content) for each in context.uploads)
    files = sort_files(sent, context.app.settings.knowledge)
    if not files.accepted:
        raise FootnoteError(_refusals(files) or "Choose at least one file.")
    return files


def after_upload(what: str, source: Source, notice: str, files: SortedFiles) -> Change:
    following = f"/sources/{source.id}?list=files" + ("&refused=1" if files.refused else "")
    return Change(what, following, f"{notice} {_refusals(files)}".rstrip())


def logged(source: Source) -> str:
    """A source as the audit log names it. A location holds no credentials."""
    return f"source {source.id[:SHORT_ID]} ({source.location})"


def _refusals(files: SortedFiles) -> str:
    return " ".join(f"{name} was not taken: {cause}" for name, cause in files.refused.items())
