from dataclasses import dataclass

from knowledge.search import Passage
from pipelines.turn import Turn

_LONGEST_CONTEXT = 2000


@dataclass(frozen=True)
class Search:
    turn: Turn
    query: str
    phrasings: tuple[str, ...] = ()
    standalone: bool = False
    """The query needs no help from the conversation, and no rewriting."""

    @property
    def in_context(self) -> str | None:
        """The query followed by the last exchange, which a follow-up leans on."""
        last = [] if self.standalone else [each.text for each in self.turn.history[-2:]]
        return "\n".join([self.query, *last])[:_LONGEST_CONTEXT] if last else None


@dataclass(frozen=True)
class Findings:
    search: Search
    passages: tuple[Passage, ...]
    """Best first. Once reranked, there is one for each section."""
    grade: float = 0.0
    """From 0 to 1: how likely it is that the passages answer."""
    sufficient: bool = False
    on_topic: bool = True
    """False where the question is so far from the documents as to be worth no model call."""

    @property
    def turn(self) -> Turn:
        return self.search.turn
