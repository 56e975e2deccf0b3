"""What the dashboard and its background job do to sources, without either."""

from contextlib import suppress

from db.common.errors import FootnoteError
from db.library.tasks import all_tasks
from knowledge.access import Scope
from knowledge.editor import TypedSource
from knowledge.tasks import TaskRunner

LOOPBACK = {"allowed_networks": ["127.0.0.1/32"]}


def editor(app, *audiences):
    return app.library.editor(Scope(frozenset(audiences) or None))


def add(app, address, audience="internal", *, limited=False, **choices):
    typed = TypedSource(str(address), audience, **choices)
    return editor(app, *[audience] * limited).add(typed)[0]


def tasks(app):
    with app.database.read() as session:
        return all_tasks(session)


def work(app):
    """Runs the tasks that are waiting."""
    for task in tasks(app):
        with suppress(FootnoteError):
            TaskRunner(app.database, app.library).run(task)
