"""Builds the embedders, the index, the library and the searcher from the settings."""

import logging

from db.common.errors import FootnoteError
from db.engine.database import Database
from db.library.documents import mark_index_lost
from footnote.settings import Settings
from knowledge.encoders import Embedder
from knowledge.encoders.embedder import LocalEmbedder
from knowledge.index import Index
from knowledge.index.embedded import EmbeddedIndex
from knowledge.indexer import Indexer
from knowledge.lazy import locked_cached_property
from knowledge.library import Library
from knowledge.search import Searcher
from knowledge.settings import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_EMBEDDING_MODEL
from knowledge.sources.confinement import Confinement
from knowledge.sources.connectors import connector_classes
from knowledge.sources.connectors.source import ConnectorSource
from knowledge.sources.network import NetworkGuard
from knowledge.terms import Analyzer
from knowledge.throttle import SyncThrottle

logger = logging.getLogger(__name__)


class KnowledgeParts:
    """The parts of the knowledge layer, each made when it is first needed."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self._analyzer = Analyzer(settings.knowledge.languages)
        self.throttle = SyncThrottle(
            settings.home / "last-question", settings.sync.give_way_seconds
        )

    @locked_cached_property
    def local_embedder(self) -> LocalEmbedder:
        """The default model. Routing stays on it, whichever model embeds the documents."""
        return LocalEmbedder(DEFAULT_EMBEDDING_MODEL)

    @locked_cached_property
    def grading_embedder(self) -> LocalEmbedder:
        """The local model that knows the languages, and compares questions with what was found."""
        if self._settings.knowledge.is_english_only:
            return self.local_embedder
        return LocalEmbedder(MULTILINGUAL_EMBEDDING_MODEL)

    @locked_cached_property
    def embedder(self) -> Embedder:
        chosen, key = self._settings.knowledge, self._settings.gemini_api_key
        model = chosen.chosen_embedding_model
        prefixes = chosen.query_prefix, chosen.document_prefix
        if model.startswith("gemini-"):
            if not key:
                raise FootnoteError(f"The embedding model {model} needs GEMINI_API_KEY. Set it.")
            from knowledge.encoders.gemini import GeminiEmbedder

            return GeminiEmbedder(model, chosen.embedding_dimensions, key.get_secret_value())
        if model == DEFAULT_EMBEDDING_MODEL and not any(prefixes):
            return self.local_embedder
        if not any(prefixes) and model == self.grading_embedder.name:
            return self.grading_embedder
        return LocalEmbedder(model, *prefixes)

    @locked_cached_property
    def index(self) -> Index:
        if self._settings.weaviate.url:
            from knowledge.index.weaviate import WeaviateIndex  # Its client is slow to import.

            model = self._analyzer.index_model(self.embedder.name)
            return WeaviateIndex(self._settings.weaviate, model)
        file = self._settings.home / "index.db"
        if not file.exists():  # It was deleted, or the database has outlived this home.
            with self._database.write() as session:
                mark_index_lost(session)
        return EmbeddedIndex(file)

    @locked_cached_property
    def library(self) -> Library:
        settings = self._settings
        return Library(
            self._database,
            Indexer(self._database, self.index, self.embedder, self.throttle, self._analyzer),
            self.throttle,
            settings.home / "sources",
            settings.knowledge,
            settings.sync,
            self.connectors,
            self.confinement,
        )

    @locked_cached_property
    def confinement(self) -> Confinement:
        settings = self._settings
        network = NetworkGuard(settings.sync.allowed_networks)
        return Confinement(settings.web.folder_roots, settings.home, network)

    @locked_cached_property
    def connectors(self) -> dict[str, ConnectorSource]:
        settings = self._settings
        return {
            name: ConnectorSource(each, settings.connectors, settings.secrets(each.variables))
            for name, each in connector_classes().items()
        }

    @locked_cached_property
    def searcher(self) -> Searcher:
        catalog = self.library.catalog
        if any(map(catalog.is_outdated, catalog.sources())):
            logger.warning(
                "The embedding model, the languages or the index has changed, so search misses "
                "documents. Run: footnote reindex"
            )
        return Searcher(self._database, self.index, self.embedder, self.throttle, self._analyzer)

    def close(self) -> None:
        if "index" in vars(self):
            self.index.close()
