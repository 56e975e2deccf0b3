"""Whether given evidence supports one statement."""

from collections.abc import Sequence

from knowledge.markdown.rendering import plain
from knowledge.terms import terms, words
from pipelines.language import languages_differ
from pipelines.verify.draft import Statement
from pipelines.verify.evidence import Evidence
from pipelines.verify.facts import facts

_CONNECTIVE_WORDS = """
    yes no not sure okay sorry glad happy hope help let know need want like follow following step
    here however therefore additionally example instance include including such other another more
    first then next finally simply using use make get try way well both each either only
"""
_LEAST_COVERAGE = 0.6
_SHORTEST_QUOTE = 3


def claim_terms(text: str) -> set[str]:
    """The terms that make a claim, without those that only hold an answer together."""
    return set(terms(plain(text))) - set(terms(_CONNECTIVE_WORDS))


def objection(statement: Statement, evidence: Sequence[Evidence], asked: set[str]) -> str | None:
    """Why the statement may not be sent on this evidence, or None if it may."""
    translated = _is_quoted_translation(statement, evidence)
    known = set().union(*(each.facts for each in evidence))
    if invented := facts(statement.text, in_words=not translated) - known:
        return f"not in the sources: {', '.join(sorted(invented))}"
    if translated:
        return None
    claimed = claim_terms(statement.text)
    covered = claimed & set().union(*(each.terms for each in evidence))
    if len(covered) < _LEAST_COVERAGE * len(claimed):
        return "not supported by the sources"
    return None


def _is_quoted_translation(statement: Statement, evidence: Sequence[Evidence]) -> bool:
    for quote in statement.quotes:
        quoted = words(quote)
        for each in evidence:
            literal = " ".join(quoted) in " ".join(words(plain(each.text)))
            if literal and len(quoted) >= _SHORTEST_QUOTE:
                return languages_differ(statement.text, plain(each.text))
    return False
