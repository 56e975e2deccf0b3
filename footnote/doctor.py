"""Each check returns a line on how its part stands, or raises the mend."""

from collections.abc import Callable

from haystack.dataclasses import ChatMessage

from bots.checks import check_discord, check_slack
from db.documents import all_sources, count_documents
from db.errors import FootnoteError
from footnote.app import App
from knowledge.access import PUBLIC, Scope
from pipelines.llm import ModelError
from pipelines.turn import Usage


def _database(app: App) -> str:
    # libpq also takes a password among the options.
    return app.database.engine.url.set(query={}).render_as_string(hide_password=True)


def _documents(app: App) -> str:
    with app.database.read() as session:
        total, public = count_documents(session), count_documents(session, audience=PUBLIC)
        failing = [source for source in all_sources(session) if source.failure]
    if not total:
        raise FootnoteError("There are none yet. Run: footnote ingest PATH")
    if failing:
        raise FootnoteError(f"{failing[0].failure} See: footnote sources")
    if app.settings.discord_token and not public:
        raise FootnoteError("Discord sees only public documents. Ingest with --audience public.")
    return f"{total}, of which {public} are public"


def _encoders(app: App) -> str:
    app.knowledge.embedder.embed_queries(["ready"])
    app.answering.replying.scorer.score("ready", ["ready"])
    return f"{app.knowledge.embedder.name}, reranker {app.settings.search.reranker}"


def _index(app: App) -> str:
    with app.database.read() as session:
        expects_results = count_documents(session) > 0
    if not app.knowledge.searcher.scores("ready", Scope(), 1, 1) and expects_results:
        raise FootnoteError("It holds no vectors for these documents. Run: footnote reindex")
    return "it answers"


def _model(app: App) -> str:
    model = app.answering.model
    if not model:
        return "none, so answers are quoted; set GEMINI_API_KEY to have them written"
    app.answering.replying.judge.weigh([("It is ready.", "It is ready.")])
    for fast in (False, True):
        try:
            model.reply(Usage(), [ChatMessage.from_user("Reply with OK.")], fast=fast)
        except ModelError as error:
            setting = "model.fast_name" if fast else "model.name"
            raise FootnoteError(
                f"A call failed ({error}). Check the key, its quota and {setting}."
            ) from error
    return f"{model.settings.name} answers"


def _slack(app: App) -> str:
    settings = app.settings
    if not settings.slack_bot_token:
        return "off; set SLACK_BOT_TOKEN and SLACK_APP_TOKEN to switch it on"
    app_token, secret = settings.slack_app_token, settings.slack_signing_secret
    return check_slack(
        settings.slack,
        settings.slack_bot_token.get_secret_value(),
        app_token.get_secret_value() if app_token else None,
        secret.get_secret_value() if secret else None,
    )


def _discord(app: App) -> str:
    if token := app.settings.discord_token:
        return check_discord(app.settings.discord, token.get_secret_value())
    return "off; set DISCORD_TOKEN to switch it on"


CHECKS: dict[str, Callable[[App], str]] = {
    "database": _database,
    "documents": _documents,
    "encoders": _encoders,
    "index": _index,
    "model": _model,
    "slack": _slack,
    "discord": _discord,
}
