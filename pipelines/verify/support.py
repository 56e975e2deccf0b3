"""Whether given evidence supports one statement."""

from collections.abc import Sequence

from knowledge.markdown.rendering import plain
from knowledge.terms import words
from pipelines.language import languages_differ
from pipelines.verify.claims import Claim
from pipelines.verify.draft import Statement
from pipelines.verify.evidence import Evidence
from pipelines.verify.facts import facts

_LEAST_COVERAGE = 0.6
# With this share of its terms in one line, a statement is a restatement of that line.
_RESTATED = 0.7
_SHORTEST_QUOTE = 3


def objection(statement: Statement, evidence: Sequence[Evidence]) -> str | None:
    """Why the statement may not be sent on this evidence, or None if it may."""
    translated = _is_quoted_translation(statement, evidence)
    known = set().union(*(each.facts for each in evidence))
    if invented := facts(statement.text, in_words=not translated) - known:
        return f"not in the sources: {', '.join(sorted(invented))}"
    if translated:
        return None
    claim = Claim.of(statement.text)
    # The product's name is in every sentence about it, true or false.
    asserted = claim.terms.difference(*(each.title_terms for each in evidence))
    unsupported = asserted.difference(*(each.terms for each in evidence))
    if len(unsupported) > (1 - _LEAST_COVERAGE) * len(asserted):
        return "not supported by the sources"
    lines = [line for each in evidence for line in each.lines.values()]
    if _flips_a_negation(claim, lines) or _misplaces_a_number(claim, lines):
        return "contradicts the sources"
    return None


def _flips_a_negation(claim: Claim, lines: Sequence[Claim]) -> bool:
    def disagrees(line: Claim) -> bool:
        # Where both deny something, they may only word the denial differently.
        one_denies = bool(claim.negated) != bool(line.negated)
        return one_denies and bool((claim.negated | line.negated) & claim.terms & line.terms)

    restated = [
        line for line in lines if len(line.terms & claim.terms) >= _RESTATED * len(claim.terms)
    ]
    return bool(restated) and all(map(disagrees, restated))


def _misplaces_a_number(claim: Claim, lines: Sequence[Claim]) -> bool:
    """Whether the line that is most like the claim gives another number of the same unit."""
    likeness = [len((line.terms & claim.terms) - claim.numbers) for line in lines]
    best = max(likeness, default=0)
    closest = [line for line, like in zip(lines, likeness, strict=True) if like == best]
    return any(
        all(unit in line.measures and not numbers & line.numbers for line in closest)
        for unit, numbers in claim.measures.items()
        if closest
    )


def _is_quoted_translation(statement: Statement, evidence: Sequence[Evidence]) -> bool:
    for quote in statement.quotes:
        quoted = words(quote)
        for each in evidence:
            literal = " ".join(quoted) in " ".join(words(plain(each.text)))
            if literal and len(quoted) >= _SHORTEST_QUOTE:
                return languages_differ(statement.text, plain(each.text))
    return False
