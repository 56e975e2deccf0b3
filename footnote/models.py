"""Prepares the default models ahead of their first use: `python -m footnote.models`."""

from knowledge.encoders.cache import converted_model
from knowledge.encoders.embedder import LocalEmbedder
from knowledge.settings import DEFAULT_EMBEDDING_MODEL
from pipelines.attachments.secrets import token_scanner
from pipelines.classifier.model import Classifier
from pipelines.classifier.sensitivity import SensitivityModel
from pipelines.classifier.sentence_roles import role_model
from pipelines.classifier.vagueness import VaguenessModel
from pipelines.settings import SearchSettings, VerifySettings

if __name__ == "__main__":
    for name in (DEFAULT_EMBEDDING_MODEL, SearchSettings().reranker, VerifySettings().judge):
        print(converted_model(name))
    embedder = LocalEmbedder(DEFAULT_EMBEDDING_MODEL)
    for model in (Classifier, SensitivityModel):
        model(embedder)  # Trains it, and caches the weights.
    VaguenessModel(embedder).probabilities(["Is it ready?"])
    role_model()
    token_scanner()
