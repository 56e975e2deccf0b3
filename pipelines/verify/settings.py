from db.settings import SettingsGroup


class VerifySettings(SettingsGroup):
    """How a language model's answers are checked."""

    judge: str = "cross-encoder/nli-MiniLM2-L6-H768"
    """A BERT or RoBERTa entailment model (hub name or folder), loaded only when a model writes."""
