from pydantic import BaseModel, ConfigDict, SecretStr


class SettingsGroup(BaseModel):
    """One table of footnote.toml. Each field's docstring is its entry in the manual."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True
    )


class DatabaseSettings(SettingsGroup):
    """Where state is kept."""

    url: SecretStr | None = None
    """A SQLAlchemy URL. Unset, it is a SQLite file in FOOTNOTE_HOME."""
