from dataclasses import dataclass

from pipelines.verify.evidence import Evidence

UNSUPPORTED = "not supported by the sources"
CONTRADICTED = "contradicts the sources"
MISPLACED = "gives a number that the sources have for something else"


@dataclass(frozen=True)
class Ruling:
    """With neither supporters nor an objection, the statement claims nothing."""

    supporters: tuple[Evidence, ...] = ()
    objection: str | None = None
