"""The settings of sources, parsing, embedding and the index."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, HttpUrl, IPvAnyNetwork, SecretStr

from db.common.settings import SettingsGroup
from knowledge.languages import checked_languages
from knowledge.schedule import checked_schedule
from knowledge.sources.links import checked_base_url
from knowledge.sources.selection import Selection, checked_patterns
from knowledge.terms import ENGLISH

DEFAULT_EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDING_MODEL = "ibm-granite/granite-embedding-107m-multilingual"

Languages = Annotated[tuple[str, ...], AfterValidator(checked_languages)]
Patterns = Annotated[tuple[str, ...], AfterValidator(checked_patterns)]
Schedule = Annotated[str, AfterValidator(checked_schedule)]
AddedBy = Literal["operator", "admin", "limited admin"]


class KnowledgeSettings(SettingsGroup):
    """How documents are read, split and embedded."""

    languages: Languages = (ENGLISH,)
    """The languages of documents and askers, as ISO 639-1 codes. The bot replies in the first when
    it cannot tell a message's language."""
    section_size: int = Field(default=3000, ge=200)
    """The most characters of a section, the unit that is quoted from or given to a model."""
    chunk_size: int = Field(default=1000, ge=100)
    """The most characters of a chunk, the unit that is searched."""
    max_file_mb: float = Field(default=50, gt=0)
    """A larger file or page is skipped and reported."""
    parse_memory_mb: int = Field(default=2048, ge=256, le=2**30)
    """The most memory for parsing one file or page. Enforced on Linux only."""
    parse_timeout_seconds: float = Field(default=300, gt=0, le=86_400)
    """How long parsing and splitting one file or page may take."""
    include: Patterns = ()
    """Read only the paths that match, written as in .gitignore. A source may have its own."""
    exclude: Patterns = ()
    """Skip the paths that match, in every source."""
    embedding_model: str = DEFAULT_EMBEDDING_MODEL
    """A BERT sentence encoder (hub name or folder), or Gemini's, such as gemini-embedding-001.
    If unset, `languages` other than English choose a multilingual one."""
    embedding_dimensions: int = Field(default=768, ge=128, le=3072)
    """The length of Gemini's vectors. A local model has its own."""
    query_prefix: str = ""
    """What a local model wants before a question, such as "query: " for E5."""
    document_prefix: str = ""
    """What a local model wants before a chunk, such as "passage: " for E5."""

    @property
    def is_english_only(self) -> bool:
        return self.languages == (ENGLISH,)

    @property
    def chosen_embedding_model(self) -> str:
        if self.is_english_only or "embedding_model" in self.model_fields_set:
            return self.embedding_model
        return MULTILINGUAL_EMBEDDING_MODEL


class SyncSettings(SettingsGroup):
    """When and how sources are brought up to date."""

    schedule: Schedule = "1h"
    """For a source with none of its own: an interval (30m, 6h, 1d), a cron line, or off."""
    give_way_seconds: float = Field(default=1.5, ge=0)
    """How long a sync pauses for each question."""
    max_pages: int = Field(default=5000, ge=1)
    """The most pages that are requested from one site in one sync."""
    max_site_mb: float = Field(default=500, gt=0)
    """The most that is read from one site in one sync."""
    max_queries: int = Field(default=500, ge=1)
    """The most addresses of a site that are requested with one path and different queries."""
    render_scripts: bool = True
    """Render pages that need JavaScript in Chromium, if the browser extra is installed."""
    page_timeout_seconds: float = Field(default=30, gt=0)
    """How long one page, sitemap or robots.txt may take in all, with its redirects."""
    git_timeout_seconds: float = Field(default=600, gt=0)
    """How long fetching and checking out a repository may take in all."""
    allowed_networks: tuple[IPvAnyNetwork, ...] = ()
    """The private networks, such as "10.1.0.0/16", that a source added in the dashboard may be on.
    `footnote ingest` has no such limit."""


class SummarySettings(SettingsGroup):
    """Section summaries, which a language model writes so that search finds more."""

    after_sync: bool = False
    """Summarize new and changed sections after each ingest and sync."""
    batch_size: int = Field(default=10, ge=1, le=50)
    """How many sections go into one request."""
    requests_per_minute: float = Field(default=5, gt=0)
    """The most requests a minute, retries included. Leave some of your quota for answers."""


class WeaviateSettings(SettingsGroup):
    """A Weaviate server as the index, in place of the embedded one."""

    url: HttpUrl | None = None
    """Switches Weaviate on, such as http://localhost:8080."""
    api_key: SecretStr | None = None
    """For Weaviate Cloud, or a server that asks for one."""
    grpc_host: str | None = None
    """Unset, the host of `url`. Weaviate Cloud's is found from its address."""
    grpc_port: int = Field(default=50051, ge=1, le=65535)
    """The port of the server's gRPC API."""
    collection: str = Field(default="Footnote", pattern=r"^[A-Za-z][0-9A-Za-z_]*$")
    """The collection that Footnote creates and owns. Each database needs its own."""
    replicas: int | None = Field(default=None, ge=1)
    """Copies of each chunk. Unset, the server's minimum. A change takes `footnote reindex`."""
    shards: int | None = Field(default=None, ge=1)
    """Unset, one for each node. A change takes `footnote reindex`."""
    timeout_seconds: float = Field(default=30, gt=0)
    """How long one request may take."""


class SourceOptions(SettingsGroup):
    """What one source was given at `footnote ingest`. It keeps each until it is given another."""

    base_url: Annotated[str, AfterValidator(checked_base_url)] = ""
    include: Patterns = ()
    exclude: Patterns = ()
    schedule: Schedule | Literal[""] = ""
    credentials: str | None = Field(default=None, repr=False)
    site_folder: str = ""
    """Set by the first sync of a site whose address is one page among others."""
    part_of: str = ""
    """The id of the source whose restricted items this one holds, and with which it is synced."""
    added_by: AddedBy = "operator"
    """One that an admin added in the dashboard is confined. The operator has a shell."""

    def selection(self, general: KnowledgeSettings, is_disk: bool = True) -> Selection:
        return Selection(self.include or general.include, general.exclude + self.exclude, is_disk)
