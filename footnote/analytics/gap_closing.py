"""Closes and reopens knowledge gaps as the documents change, without a language model."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime

from more_itertools import map_reduce

from db.analytics import gaps
from db.analytics.topics import TopicQuestion
from db.conversations import Exchange
from db.engine.base import now
from db.engine.database import Database
from footnote.analytics.grouping import query_of
from knowledge.access import Scope
from knowledge.search import Passage
from knowledge.terms import terms

Find = Callable[[str, Scope], tuple[Passage | None, bool]]
"""The best passage for a question in a scope, and whether the bot would answer from it."""
Miss = tuple[TopicQuestion, Exchange]

# When this many of a gap's commonest wordings still fail, the rarer ones are not tried.
_MOST_FAILED_WORDINGS = 3


class GapCloser:
    """Searches again for missed questions, and closes only those that can now be answered."""

    def __init__(
        self,
        database: Database,
        find: Find,
        scope_of: Callable[[Exchange], Scope],
        decline_below: float,
    ) -> None:
        self._database = database
        self._find = find
        self._scope_of = scope_of
        self._decline_below = decline_below

    def searches(self, only_topic: int | None = None) -> Iterator[None]:
        """Rechecks what was missed before the documents last changed, the largest gap first.

        It yields after each search, with the result stored, so the caller may stop at any point.
        """
        with self._database.read() as session:
            changed_at = gaps.knowledge_changed_at(session)
            if changed_at is None:
                return
            stale = [only_topic] if only_topic else gaps.stale_topics(session, changed_at)
        for topic_id in stale:
            for scope, wordings in self._misses(topic_id, changed_at).items():
                yield from self._recheck(scope, wordings)

    def _misses(self, topic_id: int, changed_at: datetime) -> dict[Scope, list[list[Miss]]]:
        """A topic's stale misses, grouped by scope and then by wording, the commonest first."""
        found: dict[Scope, dict[str, list[Miss]]] = defaultdict(lambda: defaultdict(list))
        with self._database.read() as session:
            misses = gaps.stale_misses(session, topic_id, changed_at)
        for asked, exchange in misses:
            found[self._scope_of(exchange)][asked.wording].append((asked, exchange))
        return {
            scope: sorted(wordings.values(), key=len, reverse=True)
            for scope, wordings in found.items()
        }

    def _recheck(self, scope: Scope, wordings: list[list[Miss]]) -> Iterator[None]:
        any_closed = False
        for tried, misses in enumerate(wordings, 1):
            started = now()
            best, sufficient = self._find(query_of(misses[-1][1]), scope)
            found = {"nearest": best and best.document, "nearest_section": best and best.heading}
            with self._database.write() as session:
                digest = gaps.section_digest(session, best.section_id) if best else None
                answered = [
                    asked
                    for asked, exchange in misses
                    if best and sufficient and self._is_new_evidence(exchange, best, digest)
                ]
                ids = [asked.exchange_id for asked, _ in misses]
                gaps.update_misses(session, ids, checked_at=started, closed_at=None, **found)
                for closed_at, same in map_reduce(answered, lambda each: each.closed_at).items():
                    ids = [each.exchange_id for each in same]
                    gaps.update_misses(session, ids, closed_at=closed_at or started)
                any_closed |= bool(answered)
                untried = [asked for each in wordings[tried:] for asked, _ in each]
                is_hopeless = not any_closed and tried >= _MOST_FAILED_WORDINGS
                # A closed one is always tried, since it may have to reopen.
                if give_up := is_hopeless and not any(asked.closed_at for asked in untried):
                    ids = [asked.exchange_id for asked in untried]
                    gaps.update_misses(session, ids, checked_at=started)
            yield
            if give_up:
                return

    def _is_new_evidence(self, miss: Exchange, best: Passage, digest: str | None) -> bool:
        """Whether the passage is new to this miss. One downvoted or refused before is no fix."""
        grade = miss.trace.get("grade")
        if not miss.sources and grade is not None and grade < self._decline_below:
            return True
        read, cited = (
            [each for each in seen if (each["document"], each["section"]) == _place(best)]
            for seen in (miss.trace.get("sections", []), miss.sources)
        )
        if digest and read and all("digest" in each for each in read):
            return all(each["digest"] != digest for each in read)
        # A curated answer has no digest, but an edit shows in what was quoted from it.
        held = set(terms(f"{best.heading} {best.text}"))
        return not (read or cited) or any(set(terms(each["quote"])) - held for each in cited)


def _place(passage: Passage) -> tuple[str, str]:
    return passage.document, passage.heading
