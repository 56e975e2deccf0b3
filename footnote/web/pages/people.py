"""The People pages, where an admin finds an asker and erases all that is stored about them."""

from bots.platforms import id_spellings
from db.analytics.people import askers
from db.common.errors import FootnoteError
from db.privacy import erasure, erasure_guard
from footnote.web.auth.members import Role
from footnote.web.context import PageContext
from footnote.web.routes import Change, Routes, TemplatePage, form, page


def person_list(context: PageContext) -> TemplatePage:
    with context.app.database.read() as session:
        people, total = askers(session, context.filters.users, context.rows)
    return TemplatePage("people", people=people, total=total)


def confirmation(context: PageContext) -> TemplatePage:
    """Shows every id and address that is known to be the person's, and what would go."""
    typed = _person(context)
    with context.app.database.read() as session:
        who = erasure.identify(session, typed, id_spellings())
        stored = erasure.summary(session, who)
    others = sorted(each for each in who.ids if each.lower() != typed.lower())
    return TemplatePage("erase", person=typed, others=others, stored=stored)


def erase(context: PageContext) -> Change:
    typed, database = _person(context), context.app.database
    if not context.field("confirm"):
        raise FootnoteError("Tick the box to confirm. Nothing was erased.")
    with database.write() as session:
        erasure.forget(session, typed, id_spellings())
    overwritten = erasure_guard.overwrite_erased(database)
    # Neither names them nor counts what went, which could reveal something said in confidence.
    what, told = "Erased a person", "Whatever was stored about that person is erased."
    if not overwritten:
        told += " Another program is reading the database, so its files are overwritten later."
    return Change(what, "/people", told)


def _person(context: PageContext) -> str:
    if typed := context.field("person", context.query.get("person", "")).strip():
        return typed
    raise FootnoteError("Name the person by a user id or an email address.")


ROUTES: Routes = [
    page("/people", person_list, Role.ADMIN, title="People", unlimited=True),
    page("/people/erase", confirmation, Role.ADMIN, unlimited=True),
    form("/people/erase", erase, Role.ADMIN, page=confirmation, unlimited=True),
]
