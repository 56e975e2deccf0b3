from collections.abc import Sequence
from typing import Protocol

Pair = tuple[str, str]
"""A premise, and a claim to hold against it."""
Chances = tuple[float, float]
"""That the claim follows from the premise, and that the premise denies it."""


class Judge(Protocol):
    def weigh(self, pairs: Sequence[Pair]) -> Sequence[Chances]: ...
