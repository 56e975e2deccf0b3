"""People asking, voting and writing documents, for the tests of analytics and the dashboard."""

from db.conversations import Exchange
from db.feedback import DOWN, cast_vote
from knowledge.access import Scope
from pipelines.messages import Asker, Place, Question


def ask(app, text, user="ann", audiences=("public",), **fields):
    """Through the real pipeline."""
    place = Place("discord", Scope(frozenset(audiences)), "help")
    return app.assistant.answer(Question(text, place, Asker(user, user.title()), **fields))


def store(app, question, outcome="declined", **columns):
    """Straight into the database, where the pipeline's verdict is beside the point."""
    usual = {"platform": "discord", "user": "ann", "audiences": ["public"], "reply": "Sorry."}
    exchange = Exchange(question=question, outcome=outcome, **usual | columns)
    with app.database.write() as session:
        session.add(exchange)
    return exchange.id


def vote(app, exchange_id, value=DOWN, user="ann"):
    with app.database.write() as session:
        cast_vote(session, exchange_id, user, value)


def publish(app, name, text, audience="public"):
    folder = app.settings.home.parent / audience
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    app.library.ingest(str(folder), audience)
    return folder / name
