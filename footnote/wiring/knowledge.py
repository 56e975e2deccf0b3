from functools import cached_property

from db.database import Database
from footnote.settings import Settings
from knowledge.encoders import Embedder
from knowledge.encoders.embedder import LocalEmbedder
from knowledge.index import Index
from knowledge.index.embedded import EmbeddedIndex
from knowledge.indexer import Indexer
from knowledge.library import Library
from knowledge.search import Searcher
from knowledge.settings import DEFAULT_EMBEDDING_MODEL


class Knowledge:
    """The parts of the knowledge layer, each made when it is first needed."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database

    @cached_property
    def local_embedder(self) -> Embedder:
        """The default model. Routing stays on it, whichever model embeds the documents."""
        return LocalEmbedder(DEFAULT_EMBEDDING_MODEL)

    @cached_property
    def embedder(self) -> Embedder:
        name = self._settings.knowledge.embedding_model
        return self.local_embedder if name == DEFAULT_EMBEDDING_MODEL else LocalEmbedder(name)

    @cached_property
    def index(self) -> Index:
        return EmbeddedIndex(self._settings.home / "index.db")

    @cached_property
    def library(self) -> Library:
        indexer = Indexer(self._database, self.index, self.embedder)
        return Library(self._database, indexer, self._settings.knowledge)

    @cached_property
    def searcher(self) -> Searcher:
        return Searcher(self._database, self.index, self.embedder)

    def close(self) -> None:
        if "index" in vars(self):
            self.index.close()
