"""Whether given evidence supports one statement."""

import re
from collections.abc import Sequence

from knowledge.markdown.rendering import plain
from knowledge.terms import words
from pipelines.language import languages_differ
from pipelines.verify.claims import Claim
from pipelines.verify.contradictions import contradicts
from pipelines.verify.draft import Statement
from pipelines.verify.evidence import Evidence
from pipelines.verify.facts import facts

_TOO_MUCH_UNSUPPORTED = 0.4
_SHORTEST_QUOTE = 2
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\b[A-Z]{3,}\b")
_CODE = re.compile(r"```.*\n((?s:.*?))(?:```|\Z)|`([^`\n]+)`")
_PLACEHOLDER = re.compile(r"\bYOUR_[A-Z_]+\b|<[a-z_ -]+>")


def objection(
    statement: Statement, evidence: Sequence[Evidence], context: frozenset[str]
) -> str | None:
    """Why the statement may not be sent on this evidence, or None if it may.

    `context` holds the terms of all that the model was shown, cited or not.
    """
    text = _CODE.sub(lambda code: _PLACEHOLDER.sub("", code[0]), statement.text)
    translated = _is_quoted_translation(statement, evidence)
    invented = facts(text, in_words=not translated).difference(*(each.facts for each in evidence))
    code = " ".join(map("".join, _CODE.findall(text)))
    invented |= set(words(code)).difference(*(each.words for each in evidence))
    if not (translated or statement.is_label):
        invented |= {name for name in _NAME.findall(plain(text)) if Claim.of(name).terms - context}
    if invented:
        return f"not in the sources: {', '.join(sorted(invented))}"
    if translated or statement.is_label or statement.is_code:
        return None
    # The product's name is in every sentence about it, true or false.
    asserted = Claim.of(text).terms.difference(*(each.title_terms for each in evidence))
    unsupported = asserted.difference(*(each.terms for each in evidence))
    if unsupported and len(unsupported) / len(asserted) >= _TOO_MUCH_UNSUPPORTED:
        return "not supported by the sources"
    return "contradicts the sources" if contradicts(text, evidence) else None


def _is_quoted_translation(statement: Statement, evidence: Sequence[Evidence]) -> bool:
    for quote in statement.quotes:
        quoted = words(quote)
        for each in evidence:
            literal = " ".join(quoted) in " ".join(words(plain(each.text)))
            if literal and len(quoted) >= _SHORTEST_QUOTE:
                return languages_differ(statement.text, plain(each.text))
    return False
