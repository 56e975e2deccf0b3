"""Ways to say something false with nothing but the source's own words and numbers."""

import re
from collections.abc import Sequence

from pipelines.verify.claims import Claim
from pipelines.verify.evidence import Evidence
from pipelines.verify.facts import facts, units

# With this share of its terms in one line, a statement is a restatement of that line.
_RESTATED = 0.7


def contradicts(text: str, evidence: Sequence[Evidence]) -> bool:
    claim = Claim.of(text)
    lines = [line for each in evidence for line in each.lines.values()]
    rows = [row for each in evidence for row in each.rows]
    return (
        _flips_a_negation(claim, lines)
        or _misplaces_a_number(claim, lines)
        or _changes_a_unit(text, evidence)
        or any(_reads_the_wrong_column(text, claim, row) for row in rows)
    )


def _flips_a_negation(claim: Claim, lines: Sequence[Claim]) -> bool:
    def disagrees(line: Claim) -> bool:
        # Where both deny something, they may only word the denial differently.
        one_denies = bool(claim.negated) != bool(line.negated)
        return one_denies and bool((claim.negated | line.negated) & claim.terms & line.terms)

    # A denial that the claim takes in whole settles it, whatever else the claim says.
    denials = [line for line in lines if line.negated and len(line.terms) > 1]
    if any(line.terms <= claim.terms for line in denials):
        return not claim.negated
    needed = _RESTATED * len(claim.terms)
    restated = [line for line in lines if len(line.terms & claim.terms) >= needed]
    return bool(restated) and all(map(disagrees, restated))


def _misplaces_a_number(claim: Claim, lines: Sequence[Claim]) -> bool:
    """Whether the line that is most like the claim gives another number of the same thing."""
    likeness = [len((line.terms & claim.terms) - claim.numbers) for line in lines]
    best = max(likeness, default=0)
    closest = [line for line, like in zip(lines, likeness, strict=True) if like == best]
    return bool(closest) and any(
        all(unit in line.measures and not numbers & line.numbers for line in closest)
        for unit, numbers in claim.measures.items()
    )


def _changes_a_unit(text: str, evidence: Sequence[Evidence]) -> bool:
    for number, claimed in units(text).items():
        given = set().union(*(each.units.get(number, ()) for each in evidence))
        # A unit may be left out, but a percentage is no count of anything.
        allowed = given if given == {"%"} else given | {""}
        if given and "" not in given and not claimed <= allowed:
            return True
    return False


def _reads_the_wrong_column(text: str, claim: Claim, row: dict[str, str]) -> bool:
    """Whether it names a column, but gives the like value of a column that it does not name."""
    named = {name for name in row if (head := Claim.of(name).terms) and head <= claim.terms}
    stated = facts(text)
    used = {name for name, cell in row.items() if (held := facts(cell)) and held <= stated}
    return not named & used and any(
        _shape(row[wanted]) == _shape(row[taken]) for wanted in named for taken in used
    )


def _shape(cell: str) -> str:
    return re.sub(r"[\d.,]+", "0", cell)
