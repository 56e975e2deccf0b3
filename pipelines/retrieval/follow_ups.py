"""An ellipsis such as "And the thermostat?" asks the last question of another subject."""

import re

from knowledge.access import Scope
from knowledge.search import Searcher
from knowledge.sections import title_of
from knowledge.terms import terms
from pipelines.curated.likeness import names_in
from pipelines.retrieval.findings import Search

_ELLIPSIS = re.compile(
    r"(?:and(?: (?:what|how) about)?|(?:what|how) about|same for)"
    r"(?: (?:for|on|with))? (?:the |my )?([\w -]{1,40})\??",
    re.I,
)
_LOOKED_AT = 5


class FollowUps:
    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher

    def spelled_out(self, search: Search) -> str | None:
        """The last question with its subject replaced, where both are titles or both are names."""
        asked = [each.text for each in search.history if each.role == "user"]
        whole = [each for each in asked if not _ELLIPSIS.fullmatch(each)]
        if not (whole and (ellipsis := _ELLIPSIS.fullmatch(search.text))):
            return None
        question, subject, scope = whole[-1], ellipsis[1], search.place.scope
        new, names = set(terms(subject)), names_in(question)
        if new and any(new <= title for title in self._titles(subject, scope)):
            old = next(iter(self._titles(question, scope)), set())
        else:
            old = names if subject.istitle() and len(names) == 1 else set()
        kept = [None if old.intersection(terms(word)) else word for word in question.split()]
        if None not in kept or new & old or not terms(" ".join(filter(None, kept))):
            return None
        kept[kept.index(None)] = subject
        return " ".join(filter(None, kept))

    def _titles(self, text: str, scope: Scope) -> list[set[str]]:
        passages = self._searcher.passages(self._searcher.scores(text, scope, 0, _LOOKED_AT), scope)
        return [set(terms(title_of(passage.heading))) for passage in passages]
