from collections.abc import Sequence

from knowledge.search import Passage
from pipelines.settings import AnswerSettings


def within_budget(passages: Sequence[Passage], settings: AnswerSettings) -> tuple[Passage, ...]:
    return tuple(passages[: settings.sections])
