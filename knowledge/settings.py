from pydantic import Field

from db.settings import SettingsGroup

DEFAULT_EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class KnowledgeSettings(SettingsGroup):
    """How documents are read, cut and embedded."""

    section_size: int = Field(default=3000, ge=200)
    """The most characters of a section, the unit that is quoted from or given to a model."""
    chunk_size: int = Field(default=1000, ge=100)
    """The most characters of a chunk, the unit that is searched."""
    max_file_mb: float = Field(default=50, gt=0)
    """A larger file is named and passed over."""
    embedding_model: str = DEFAULT_EMBEDDING_MODEL
    """A BERT sentence encoder: its name on huggingface.co, or a local folder."""
