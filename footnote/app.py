"""Assembles Footnote from its settings. Each part is built only when a command first uses it."""

from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from bots.platforms import PLATFORM_NAMES
from db.common.errors import FootnoteError
from db.engine.database import Database
from footnote.analytics.topics import Analytics
from footnote.home import database_url, has_been_used, require_database
from footnote.live_settings import LiveSettings
from footnote.settings import Settings
from footnote.wiring.knowledge import KnowledgeParts
from knowledge.access import Scope
from knowledge.curated import CuratedAnswerStore
from knowledge.lazy import locked_cached_property
from knowledge.library import Library
from pipelines.classifier.screen import ConfidentialityScreen
from pipelines.messages import Answerer, Place
from pipelines.phrasebook import Phrasebook
from pipelines.retrieval.findings import Findings, Search
from pipelines.tickets.desk import TicketDesk
from pipelines.tickets.notices import Notifier

if TYPE_CHECKING:
    from footnote.wiring.answering import AnsweringParts


class App:
    """One Footnote installation: its settings, its database and the services built on them."""

    def __init__(self, settings: Settings, *, may_start_afresh: bool = False) -> None:
        """Raises if a used home has lost its database, unless `may_start_afresh` is set."""
        self.settings = settings
        if has_been_used(settings.home) and not may_start_afresh:
            require_database(settings)
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise FootnoteError(
                f"Cannot use {settings.home} ({error.strerror}). Set FOOTNOTE_HOME to a folder."
            ) from error
        self.database = Database(database_url(settings))
        # Channels, staff and queues are read from here, since the dashboard changes them.
        self.live_settings = LiveSettings(settings, self.database)
        self.knowledge = KnowledgeParts(settings, self.database)
        self.curated_answers = CuratedAnswerStore(self.database)

    @property
    def library(self) -> Library:
        return self.knowledge.library

    @locked_cached_property
    def answering(self) -> "AnsweringParts":
        from footnote.wiring.answering import AnsweringParts  # Haystack takes a second to import.

        return AnsweringParts(
            self.settings, self.live_settings, self.database, self.knowledge, self.desk, self.screen
        )

    @locked_cached_property
    def analytics(self) -> Analytics:
        return Analytics(
            self.settings, self.database, self.knowledge, self.find, self.live_settings
        )

    @locked_cached_property
    def desk(self) -> TicketDesk:
        embedder = self.knowledge.local_embedder
        return TicketDesk(
            self.database, self.settings.tickets, self.notifier, self.phrases, self.screen, embedder
        )

    @locked_cached_property
    def notifier(self) -> Notifier:
        tickets, url = self.settings.tickets, self.settings.web.public_url
        return Notifier(tickets, url, PLATFORM_NAMES, self.live_settings.queues)

    @locked_cached_property
    def phrases(self) -> Phrasebook:
        return Phrasebook(self.settings.voice, self.settings.knowledge.languages)

    @locked_cached_property
    def screen(self) -> ConfidentialityScreen:
        return ConfidentialityScreen(self.settings.confidential, self.knowledge.local_embedder)

    @locked_cached_property
    def assistant(self) -> Answerer:
        return self.answering.assistant()

    def find(self, search: Search) -> Findings:
        return self.answering.documents.search.find(search)

    def warm_up(self) -> None:
        """Loads the models and the vectors, so that the first question waits for neither."""
        answering = self.answering
        has_model = bool(self.settings.model.base_url or self.settings.gemini_api_key)

        def load_local_models() -> None:
            # Nothing here may run Haystack, whose lazy imports fail in two threads at once.
            _ = answering.classifier, has_model and answering.documents.judge
            self.screen.topic_of("Is everything ready?")
            self.knowledge.searcher.scores("ready", Scope(), vector_weight=1, limit=1)

        # One core does that while another imports the language model's client.
        with ThreadPoolExecutor(1) as background:
            loading = background.submit(load_local_models)
            _ = answering.model, loading.result(), self.assistant
        trial = Search("Is everything ready?", Place("terminal", Scope()), graded=not has_model)
        self.find(trial)

    def close(self) -> None:
        if "answering" in vars(self):
            self.answering.close()
        self.knowledge.close()
        self.database.close()
