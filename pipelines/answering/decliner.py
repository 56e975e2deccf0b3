"""The pipeline step that replies when there is no answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from haystack import component
from more_itertools import take, unique_everseen

from knowledge.markdown.escaping import link, literal
from knowledge.search import Passage, Searcher
from knowledge.sections import SEPARATOR
from pipelines.answering.quoter import Quote
from pipelines.answering.small_talk import PhraseWriter
from pipelines.classifier.screen import ConfidentialityScreen
from pipelines.messages import Citation, Outcome, Reply
from pipelines.prompts import Prompts
from pipelines.retrieval.privacy import PrivacyFilter
from pipelines.turn import Finished, Turn

_RELATED = 3
_CANDIDATES = 12


@dataclass(frozen=True)
class Decline:
    """The decliner's input: a turn with no answer, and the closest sections to point to."""

    turn: Turn
    phrase: Literal["decline", "unhelpful", "private", "confidential_decline"] = "decline"
    closest: tuple[Passage, ...] = ()
    """Best first. Empty if the message is off topic."""
    quote: Quote | None = None
    """A quote from the first of them, if no model has judged whether it answers."""


@component
class Decliner:
    """Says that it has no answer, names the closest sections, and points to a person."""

    def __init__(
        self,
        phrases: PhraseWriter,
        prompts: Prompts,
        searcher: Searcher,
        privacy: PrivacyFilter,
        screen: ConfidentialityScreen,
    ) -> None:
        self._screen = screen
        self._phrases = phrases
        self._prompts = prompts
        self._searcher = searcher
        self._privacy = privacy

    @component.output_types(finished=Finished)
    def run(self, decline: Decline) -> dict[str, Finished]:
        if confidentiality := decline.turn.classification.confidentiality:
            decline = self._on_subject(decline)
        closest = _closest_three(decline.closest if decline.quote else _documents(decline.closest))
        turn = decline.turn.shaped_by(closest)
        related = [_citation(passage) for passage in closest]
        phrase = "code" if turn.asks_for_code else decline.phrase
        turn = turn.noting(
            declined_as="off_topic" if phrase == "decline" and not closest else phrase
        )
        if decline.quote and phrase == "decline":
            related[0] = decline.quote.citation
            unsure = self._prompts.phrase("unsure", section=_named(related[0]))
            parts = [unsure, decline.quote.text, self._listed("see_also", related[1:])]
        else:
            turn, text = self._phrases.say(turn, phrase)
            parts = [text, self._listed("closest", related)]
        # A confidential reply gets its own next step, which leads to no general contact or queue.
        helps = phrase not in ("code", "private") and turn.question.may_act and not confidentiality
        offers = helps and turn.may_offer_person
        if helps:
            turn, next_step = self._next_step(turn)
            parts.append(next_step)
        text = ("\n\n" if related else " ").join(filter(None, parts))
        reply = Reply(Outcome.DECLINED, text, related=tuple(related), offers_person=offers)
        return {"finished": Finished(turn, reply)}

    def _on_subject(self, decline: Decline) -> Decline:
        """Drops unrelated sections, so that a report of bribery is not met with a manual."""
        message = decline.turn.question.text
        kept = tuple(
            each
            for each in decline.closest[:_CANDIDATES]
            if self._screen.bears_on(message, f"{each.heading}\n{each.text}")
        )
        if decline.quote and kept[:1] == decline.closest[:1]:
            return replace(decline, closest=kept)
        phrase = "confidential_decline" if decline.phrase == "decline" else decline.phrase
        return Decline(decline.turn, phrase, kept)

    def _listed(self, phrase: str, sections: Sequence[Citation]) -> str:
        lines = "\n".join(f"- {_named(section)}" for section in sections)
        return lines and f"{self._prompts.phrase(phrase)}\n{lines}"

    def _next_step(self, turn: Turn) -> tuple[Turn, str]:
        if turn.ticket_id:
            return turn, self._prompts.phrase("on_ticket", ticket=turn.ticket_id)
        offer = self._prompts.phrase("offer_person")
        contact = self._searcher.contact(turn.question.place.scope)
        if contact is None or self._privacy.withholds(contact[0]):
            return turn, offer
        address, provenance = contact
        text = f"{self._prompts.phrase('contact', address=address)} {offer}"
        return turn.drawing_on(provenance), text


def _documents(passages: Sequence[Passage]) -> list[Passage]:
    """Drops curated answers: they rank first only for the model, which has rejected them."""
    return [passage for passage in passages if not passage.whole]


def _closest_three(passages: Sequence[Passage]) -> list[Passage]:
    """The best two, then the best from another page, since a link also shows nearby sections."""
    best = passages[:_CANDIDATES]
    pages = {each.document for each in best[:2]}
    chosen = [*best[:2], *(each for each in best if each.document not in pages), *best]
    return take(_RELATED, unique_everseen(chosen, lambda each: (each.document, each.heading)))


def _citation(passage: Passage) -> Citation:
    opening = passage.text.strip().partition("\n\n")[0]
    return Citation(passage.document, passage.heading, passage.url, opening)


def _named(section: Citation) -> str:
    page, *steps = section.section.split(SEPARATOR)
    title = " › ".join([page, *steps[-1:]]) or section.document
    if section.url:
        return link(title, section.url)
    return literal(title if title == section.document else f"{title} ({section.document})")
