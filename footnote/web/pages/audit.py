"""The audit log, and the logins that are in force."""

from aiohttp import web

from db.dashboard import audit
from db.dashboard.audit import AuditKind
from db.dashboard.logins import Login, current_logins
from footnote.web.auth.members import Role
from footnote.web.context import PageContext
from footnote.web.export import CSV, audit_csv
from footnote.web.routes import Change, Download, Routes, TemplatePage, form, page


def entry_list(context: PageContext) -> TemplatePage:
    kind = context.query.get("kind", "")
    with context.app.database.read() as session:
        entries = audit.entries(session, kind, context.rows)
        total = audit.count_entries(session, kind)
    return TemplatePage("audit", entries=entries, total=total, kind=kind, kinds=AuditKind)


def export(context: PageContext) -> Download:
    zone = context.app.settings.analytics.timezone
    pieces = audit_csv(context.app.database, context.query.get("kind", ""), zone)
    return Download("audit.csv", CSV, pieces, "the audit log")


def login_list(context: PageContext) -> TemplatePage:
    with context.app.database.read() as session:
        logins = current_logins(session)
    return TemplatePage("logins", logins=logins[context.rows], total=len(logins))


def end_login(context: PageContext) -> Change:
    with context.app.database.write() as session:
        login = session.get(Login, context.field("login"))
        if login is None:
            raise web.HTTPNotFound
        session.delete(login)
    return Change(f"Ended a login of {login.account or login.name}", "/audit/logins")


ROUTES: Routes = [
    page("/audit", entry_list, Role.ADMIN, title="Audit log", unlimited=True),
    page("/audit.csv", export, Role.ADMIN, unlimited=True),
    page("/audit/logins", login_list, Role.ADMIN, unlimited=True),
    form("/audit/logins/end", end_login, Role.ADMIN, unlimited=True),
]
