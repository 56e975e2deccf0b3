from collections.abc import Callable
from dataclasses import replace
from time import perf_counter

from haystack import component

from pipelines.declining import Refusal
from pipelines.directives import Draft, read_draft
from pipelines.llm import LanguageModel, ModelError
from pipelines.lookup import Found, Lookup
from pipelines.messages import Outcome, Progress, Reply
from pipelines.prompts import Prompts
from pipelines.turn import Finished, Turn, Usage, ms_since
from pipelines.verify.evidence import Evidence
from pipelines.verify.verifier import Verified, Verifier

Next = dict[str, Finished | Lookup | Refusal | Turn]


@component
class Writer:
    """Lets the model decide what to do with the sections, and sends only what is verified."""

    def __init__(self, model: LanguageModel | None, prompts: Prompts) -> None:
        self._model = model
        self._prompts = prompts

    @component.output_types(finished=Finished, lookup=Lookup, handover=Turn, refusal=Refusal)
    def run(self, found: Found) -> Next:
        passages = found.findings.passages
        turn = found.turn.drawing_on(*(name for each in passages for name in each.audiences))
        evidence = [Evidence.of(passage) for passage in passages]
        verifier = Verifier(evidence)
        turn, draft = self._draft(turn, evidence, verifier, not found.is_rephrased)
        if draft is None:
            return {"lookup": Lookup(turn, must_quote=True)}
        if draft.tool in turn.tools:
            return {"handover": replace(turn, handover=draft.tool)}
        verified = verifier.verify("" if draft.declines else draft.answer)
        turn = turn.noting(removed=(*turn.trace.removed, *verified.removed))
        if verified.is_enough:
            return {"finished": Finished(turn, self._answer(draft, verified))}
        if draft.queries and not found.is_rephrased:
            return {"lookup": Lookup(turn, draft.queries, found.findings)}
        if draft.declines or "[" not in draft.answer:
            return {"refusal": Refusal(turn, closest=passages)}
        return {"lookup": Lookup(turn, must_quote=True)}

    def _draft(
        self, turn: Turn, evidence: list[Evidence], verifier: Verifier, may_search: bool
    ) -> tuple[Turn, Draft | None]:
        if not (self._model and turn.may_call_model):
            return turn, None
        start, usage, question = perf_counter(), Usage(), turn.question
        messages = self._prompts.messages(
            "answer",
            sources=evidence,
            question=question.text,
            history=turn.history,
            tone=question.place.tone,
            tools=turn.tools,
            may_search=may_search,
        )
        try:
            if turn.on_progress:
                message = self._model.stream(usage, messages, _relay(verifier, turn.on_progress))
            else:
                message = self._model.reply(usage, messages)
            draft = read_draft(message.text or "")
        except ModelError:
            draft = None
        return turn.spending(usage).timed(write=ms_since(start)), draft

    def _answer(self, draft: Draft, verified: Verified) -> Reply:
        complete = not (draft.not_covered or verified.removed)
        return Reply(Outcome.ANSWERED, verified.text, verified.sources, confident=complete)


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
