"""A second look, by meaning, at a message that names a topic but matches no rule."""

import tomllib
from functools import cached_property
from importlib.resources import files

from knowledge.encoders import Embedder, Vectors
from pipelines.actions.reading.intents import Intent, Reading, Request
from pipelines.actions.reading.rules import common, orders, people, products

LEAST_SIMILARITY = 0.6
# A ticket that nobody wanted costs more than a lookup that nobody wanted.
LEAD_OVER_DOCUMENTS = {Intent.PERSON: 0.1}
USUAL_LEAD = 0.05
MOST_WORDS = 25
FIRST_PERSON = common.any_of(r"i|me|my|mine|we|our")
TOPICS = {
    Intent.WARRANTY: common.any_of(rf"{products.COVER}|cover(?:ed|age)?|repair"),
    Intent.ORDER: common.any_of(rf"{orders.ORDER}|ordered|bought|paid|deliver\w*|arriv\w+|ship\w*"),
    Intent.TICKET_STATUS: people.TICKET_OF_MINE,
    Intent.PERSON: people.ABOUT_PEOPLE,
}
VETOES = {
    Intent.WARRANTY: products.WARRANTY_POLICY,
    Intent.ORDER: orders.POLICY,
    Intent.TICKET_STATUS: orders.POLICY,
    Intent.PERSON: people.NOT_A_REQUEST,
}


class Paraphrases:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def request(self, reading: Reading) -> Request | None:
        candidates = _candidates(reading.words)
        if not candidates:
            return None
        vector = self._embedder.embed_queries([reading.words])[0]
        nearness = {name: (vectors @ vector).max() for name, vectors in self._examples.items()}
        intent = max(candidates, key=lambda each: nearness[each])
        lead = nearness[intent] - nearness["documents"]
        if nearness[intent] < LEAST_SIMILARITY or lead < LEAD_OVER_DOCUMENTS.get(
            intent, USUAL_LEAD
        ):
            return None
        return Request(intent, firm=intent is Intent.PERSON)

    @cached_property
    def _examples(self) -> dict[str, Vectors]:
        examples = tomllib.loads((files(__package__) / "examples.toml").read_text("utf-8"))
        return {name: self._embedder.embed_queries(texts) for name, texts in examples.items()}


def _candidates(words: str) -> list[Intent]:
    """Nearly every question for the documents has none, and so costs no embedding."""
    general = common.HOW_TO.search(words) or common.SUPPOSING.search(words)
    if general or len(words.split()) > MOST_WORDS or people.UNWILLING.search(words):
        return []
    return [
        intent
        for intent, topic in TOPICS.items()
        if topic.search(words)
        and not VETOES[intent].search(words)
        and (intent is Intent.PERSON or FIRST_PERSON.search(words))
    ]
