"""What happens to graded findings: they are used, searched for again, or given up on."""

from haystack import component
from pydantic import BaseModel, Field

from pipelines.declining import Refusal
from pipelines.language import languages_differ
from pipelines.llm import LanguageModel, ModelError
from pipelines.prompts import Prompts
from pipelines.retrieval.findings import Findings, Search
from pipelines.routing.routes import Route
from pipelines.routing.small_talk import Chat
from pipelines.settings import AnswerSettings
from pipelines.verify.evidence import Evidence

_MOST_PHRASINGS = 4


class Rewrite(BaseModel):
    question: str = Field(min_length=1)
    phrasings: list[str]


class Verdict(BaseModel):
    answerable: bool


@component
class Corrector:
    """Passes on findings that answer. For weak ones, a model may rephrase the question, once."""

    def __init__(
        self, model: LanguageModel | None, prompts: Prompts, settings: AnswerSettings
    ) -> None:
        self._model = model
        self._prompts = prompts
        self._settings = settings

    @component.output_types(findings=Findings, search=Search, chat=Chat, refusal=Refusal)
    def run(self, findings: Findings) -> dict[str, Findings | Search | Chat | Refusal]:
        turn = findings.turn
        if kind := turn.small_talk_if_unanswered:
            if not findings.sufficient:
                return {"chat": Chat(turn, kind)}
            turn.trace.route = Route.QUESTION
        if turn.trace.route == Route.OUT_OF_SCOPE:
            covered = findings.sufficient and "```" in findings.passages[0].text
            return {"findings": findings} if covered else {"refusal": Refusal(turn, "code")}
        if self._settings.always_rewrite and (retry := self._rewritten(findings)):
            return {"search": retry}
        if findings.sufficient and self._model_agrees(findings):
            return {"findings": findings}
        if _is_worth_rewriting(findings) and (retry := self._rewritten(findings)):
            return {"search": retry}
        return {"refusal": Refusal(turn)}

    def _rewritten(self, findings: Findings) -> Search | None:
        turn = findings.turn
        if not self._model or not turn.may_call_model or findings.search.standalone:
            return None
        messages = self._prompts.messages(
            "rewrite",
            question=turn.question.text,
            history=turn.history,
            headings=[passage.heading for passage in findings.passages],
        )
        try:
            with turn.timed("rewrite"):
                rewrite = self._model.structured(turn, messages, Rewrite)
        except ModelError:
            return None
        return Search(turn, rewrite.question, tuple(rewrite.phrasings[:_MOST_PHRASINGS]), True)

    def _model_agrees(self, findings: Findings) -> bool:
        turn = findings.turn
        if not (self._settings.model_grader and self._model and turn.may_call_model):
            return True
        messages = self._prompts.messages(
            "grade",
            question=findings.search.query,
            history=turn.history,
            sources=[Evidence.of(passage) for passage in findings.passages],
        )
        try:
            with turn.timed("grade"):
                return self._model.structured(turn, messages, Verdict).answerable
        except ModelError:
            return True


def _is_worth_rewriting(findings: Findings) -> bool:
    if not findings.passages:
        return False
    # The encoders see nothing in a question that is in another language than the documents.
    return findings.on_topic or languages_differ(findings.search.query, findings.passages[0].chunk)
