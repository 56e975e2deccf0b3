from knowledge.encoders.entailment import EntailmentModel
from pipelines.verify.judge import Judge
from pipelines.verify.settings import VerifySettings


def load_judge(settings: VerifySettings) -> Judge:
    """It is the largest local model, so load it once, and only where a language model writes."""
    return EntailmentModel(settings.judge)
