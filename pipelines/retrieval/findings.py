from dataclasses import dataclass

from knowledge.search import Passage
from pipelines.turn import Turn


@dataclass(frozen=True)
class Search:
    turn: Turn
    query: str
    phrasings: tuple[str, ...] = ()
    standalone: bool = False
    """The query needs no help from the conversation, and no rewriting."""

    @property
    def context(self) -> str:
        """The last exchange, which a follow-up leans on."""
        last = () if self.standalone else self.turn.history[-2:]
        return "\n".join(utterance.text for utterance in last)


@dataclass(frozen=True)
class Findings:
    search: Search
    passages: tuple[Passage, ...]
    """Best first. Once reranked, there is one for each section."""
    grade: float = 0.0
    """From 0 to 1: how likely it is that the passages answer."""
    sufficient: bool = False

    @property
    def turn(self) -> Turn:
        return self.search.turn
