import re
from collections.abc import Callable

from haystack import component

from pipelines.declining import Refusal
from pipelines.language import languages_differ
from pipelines.llm import LanguageModel, ModelError
from pipelines.messages import Outcome, Progress, Reply
from pipelines.prompts import Prompts
from pipelines.retrieval.findings import Findings
from pipelines.settings import AnswerSettings
from pipelines.verify.evidence import Evidence
from pipelines.verify.verifier import Verified, Verifier

_NO_ANSWER = re.compile(r"NO\\?_ANSWER")
# Models also say it in their own words.
_CANNOT_ANSWER = re.compile(
    r"""
    \b(?:i|sources?|documents?|documentation|context|sections?)\b [^.]{0,30}?
        (?:n[’']t|\bnot|\bcannot|\bunable\ to)\s(?:\w+\s)?
        (?:know|find|answer|say|contain|mention|cover|specify|provide|have)\b
    | \bno\ (?:information|mention|details)\b | \bnot\ (?:mentioned|specified|stated)\b
    """,
    re.I | re.X,
)


@component
class Writer:
    """Has the model answer, and sends what is verified. Else the findings go to be quoted."""

    def __init__(
        self, model: LanguageModel | None, prompts: Prompts, settings: AnswerSettings
    ) -> None:
        self._model = model
        self._prompts = prompts
        self._settings = settings

    @component.output_types(reply=Reply, findings=Findings, refusal=Refusal)
    def run(self, findings: Findings) -> dict[str, Reply | Findings | Refusal]:
        turn, question = findings.turn, findings.turn.question
        if not self._model or not turn.may_call_model:
            return {"findings": findings}
        evidence = [Evidence.of(passage) for passage in findings.passages]
        turn.drew_on.update(passage.audience for passage in findings.passages)
        verifier = Verifier(evidence)
        messages = self._prompts.messages(
            "answer",
            sources=evidence,
            question=question.text,
            history=turn.history,
            tone=question.place.tone,
        )
        try:
            with turn.timed("write"):
                if turn.on_progress:
                    draft = self._model.stream(turn, messages, _relay(verifier, turn.on_progress))
                else:
                    draft = self._model.reply(turn, messages)
        except ModelError:
            return {"findings": findings}

        text = draft.text or ""
        verified = verifier.verify(text)
        turn.trace.removed += verified.removed
        if _declines(text, verified, evidence[0]):
            return {"refusal": Refusal(turn)}
        if not verified.is_enough:
            return {"findings": findings}
        confident = findings.grade >= self._settings.confident_from
        return {
            "reply": Reply(Outcome.ANSWERED, verified.text, verified.sources, confident=confident)
        }


def _declines(draft: str, verified: Verified, source: Evidence) -> bool:
    """Whether the model itself says, in any way, that the sections do not answer."""
    # Without its "I can't find the Enterprise plan", the rest would pass for that plan's price.
    if _NO_ANSWER.search(draft) or any(
        _CANNOT_ANSWER.search(each["text"]) for each in verified.removed
    ):
        return True
    cites_nothing = not verified.sources and "[" not in draft
    return cites_nothing and languages_differ(draft, source.text)


def _relay(verifier: Verifier, on_progress: Progress) -> Callable[[str], None]:
    """Passes on the verified part of a growing draft whenever that changes."""
    shown = ""

    def on_text(draft: str) -> None:
        nonlocal shown
        verified = verifier.verify(draft, finished=False)
        if verified.sources and verified.text != shown:
            shown = verified.text
            on_progress(shown)

    return on_text
