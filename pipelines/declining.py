from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from haystack import component

from knowledge.search import Passage, Searcher
from pipelines.messages import Outcome, Reply
from pipelines.privacy import Privacy
from pipelines.prompts import Prompts
from pipelines.speaker import Speaker
from pipelines.turn import Finished, Turn


@dataclass(frozen=True)
class Refusal:
    turn: Turn
    phrase: Literal["decline", "unhelpful", "private"] = "decline"
    closest: tuple[Passage, ...] = ()


@component
class Decliner:
    """Says no, with no source and no guess, and points to a person where one could help."""

    def __init__(
        self,
        speaker: Speaker,
        prompts: Prompts,
        searcher: Searcher,
        privacy: Privacy,
        offer_person: Callable[[Turn], None],
    ) -> None:
        self._speaker = speaker
        self._prompts = prompts
        self._searcher = searcher
        self._privacy = privacy
        self._offer_person = offer_person

    @component.output_types(finished=Finished)
    def run(self, refusal: Refusal) -> dict[str, Finished]:
        phrase = "code" if refusal.turn.asks_for_code else refusal.phrase
        turn, text = self._speaker.say(refusal.turn, phrase)
        if phrase in ("code", "private") or not turn.question.may_act:
            return {"finished": Finished(turn, Reply(Outcome.DECLINED, text))}
        if turn.ticket_id:
            text += " " + self._prompts.phrase("on_ticket", ticket=turn.ticket_id)
            return {"finished": Finished(turn, Reply(Outcome.DECLINED, text))}
        address = self._searcher.contact(turn.question.place.scope)
        if address and not self._privacy.withholds(address):
            text += " " + self._prompts.phrase("contact", address=address)
        self._offer_person(turn)
        text += " " + self._prompts.phrase("offer_person")
        return {"finished": Finished(turn, Reply(Outcome.DECLINED, text, offers_person=True))}
