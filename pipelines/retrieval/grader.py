import math

from haystack import component

from pipelines.retrieval.findings import Findings
from pipelines.settings import AnswerSettings

_DOCUMENTS_REPORTED = 10


@component
class Grader:
    """Judges, with no model call, whether the sections can answer."""

    def __init__(self, settings: AnswerSettings) -> None:
        self._settings = settings

    @component.output_types(findings=Findings)
    def run(self, findings: Findings) -> dict[str, Findings]:
        grade = _grade(findings)
        read = tuple(passage for passage in findings.passages if passage.relevance is not None)
        turn = findings.turn
        documents = dict.fromkeys(passage.document for passage in findings.passages)
        turn.retrieved = tuple(documents)[:_DOCUMENTS_REPORTED]
        turn.trace.grade = round(grade, 3)
        turn.trace.sections = [
            {"document": each.document, "section": each.heading, "score": round(each.score, 3)}
            for each in read
        ]
        sufficient = bool(read) and grade >= self._settings.decline_below
        best = read[: self._settings.sections]
        return {"findings": Findings(findings.search, best, grade, sufficient)}


def _grade(findings: Findings) -> float:
    logits = [each.relevance for each in findings.passages if each.relevance is not None]
    return 1 / (1 + math.exp(-(max(logits) + 2) / 2)) if logits else 0.0
