"""Topics and gaps as the dashboard and the report read them, and the work that keeps them fresh."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from more_itertools import consume, map_reduce
from sqlalchemy import ColumnElement

from bots.platforms import PLATFORM_NAMES
from db.analytics import gaps
from db.analytics.filters import Filters
from db.analytics.gaps import TopicDemand
from db.analytics.topics import TopicQuestion, drop_empty_topics, newest_ungrouped_ids, ungroup
from db.conversations import Exchange
from db.engine.database import Database
from db.feedback import set_verdict
from footnote.analytics.gap_closing import GapCloser
from footnote.analytics.grouping import TopicGrouper, is_question, title_of
from footnote.live_settings import LiveSettings
from footnote.settings import Settings
from footnote.wiring.knowledge import KnowledgeParts
from knowledge.access import Scope
from knowledge.search import Passage
from pipelines.messages import Place
from pipelines.retrieval.findings import Findings, Search

_WORDINGS = 10
_GROUPED_WHILE_WAITING = 50


@dataclass(frozen=True)
class QuestionGroup(TopicDemand):
    """Questions that mean the same."""

    examples: list[Exchange]
    """One for each wording, the commonest first."""
    state: TopicQuestion
    """The gap state of the commonest wording."""

    @property
    def questions(self) -> list[str]:
        return [title_of(example) for example in self.examples]

    @property
    def nearest(self) -> str | None:
        return self.state.nearest


class Analytics:
    """Reads topics and gaps, and keeps them up to date."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        knowledge: KnowledgeParts,
        search: Callable[[Search], Findings],
        live_settings: LiveSettings,
    ) -> None:
        self._live_settings = live_settings
        self._settings = settings
        self._database = database
        self._knowledge = knowledge
        self._search = search

    def topics(self, filters: Filters, rows: slice = slice(50)) -> list[QuestionGroup]:
        return self._groups(filters, gaps.any_question(), rows)

    def gaps(
        self, filters: Filters, rows: slice = slice(50), closed: bool = False
    ) -> list[QuestionGroup]:
        return self._groups(filters, gaps.missed(closed=closed), rows)

    def gap(self, topic_id: int, filters: Filters | None = None) -> QuestionGroup | None:
        """A topic's open misses or, if there are none, its closed ones."""
        for closed in (False, True):
            among = gaps.missed(closed=closed) & gaps.in_topic(topic_id)
            if found := self._groups(filters or Filters(), among, slice(1)):
                return found[0]
        return None

    def refresh(self, searches: int | None = None) -> None:
        """Groups new questions, and runs at most `searches` searches to close gaps."""
        with self._database.lock("grouping"):
            self._grouper().group()
        library = self._knowledge.library
        # Halfway through a sync, a document may be missing or may still lack its vectors.
        if any(map(library.is_syncing, library.catalog.sources())):
            return
        with self._database.write() as session:
            drop_empty_topics(session)
            gaps.reopen_orphans(session)
        consume(islice(self._closer().searches(), searches))

    def recheck(self, topic_id: int) -> None:
        """Rechecks one gap at once, after staff have written an answer for it."""
        consume(islice(self._closer().searches(topic_id), _WORDINGS))

    def recheck_exchange(self, exchange_id: int) -> None:
        with self._database.read() as session:
            asked = session.get(TopicQuestion, exchange_id)
        if asked and asked.topic_id:
            self.recheck(asked.topic_id)

    def recheck_closed_by(self, document: str) -> None:
        """Reopens at once what a curated answer no longer answers, now that staff changed it."""
        with self._database.write() as session:
            gaps.reopen_orphans(session, only=document)
            topic_ids = gaps.topics_closed_by(session, document)
        consume(islice(chain.from_iterable(map(self._closer().searches, topic_ids)), _WORDINGS))

    def mark(self, exchange: Exchange, is_right: bool | None) -> None:
        """Stores staff's verdict, or removes it. A wrong reply's question becomes an open gap."""
        with self._database.write() as session:
            set_verdict(session, exchange.id, is_right)
            if not (exchange.counted and is_question(exchange)):
                # It belongs to a topic only while it is marked wrong.
                ungroup(session, exchange.id)
            elif is_right is False:
                gaps.reopen(session, exchange.id)
        self.catch_up()

    def catch_up(self) -> None:
        """Groups the last few questions, quickly enough to do before showing a page."""
        with self._database.lock("grouping", wait=False) as held:
            if held:
                self._grouper().group(partial(newest_ungrouped_ids, limit=_GROUPED_WHILE_WAITING))

    def _groups(
        self, filters: Filters, among: ColumnElement[bool], rows: slice
    ) -> list[QuestionGroup]:
        with self._database.read() as session:
            ranked = gaps.ranked_topics(session, filters, among, rows)
            ids = [demand.id for demand in ranked]
            wordings = gaps.commonest_wordings(session, filters, among, ids, _WORDINGS)
        by_topic = map_reduce(wordings, lambda pair: pair[0].topic_id)
        return [
            QuestionGroup(**vars(demand), examples=[each for _, each in pairs], state=pairs[0][0])
            for demand in ranked
            if (pairs := by_topic.get(demand.id))
        ]

    def _grouper(self) -> TopicGrouper:
        same_meaning = self._settings.analytics.same_meaning
        return TopicGrouper(self._database, self._knowledge.local_embedder, same_meaning)

    def _closer(self) -> GapCloser:
        decline_below = self._settings.answers.decline_below
        return GapCloser(self._database, self._best_passage, self._scope_of, decline_below)

    def _best_passage(self, query: str, scope: Scope) -> tuple[Passage | None, bool]:
        findings = self._search(Search(query, Place("analytics", scope)))
        return next(iter(findings.passages), None), findings.sufficient

    def _scope_of(self, exchange: Exchange) -> Scope:
        is_chat = exchange.platform in PLATFORM_NAMES
        platform = self._live_settings.current().platform(exchange.platform) if is_chat else None
        return Scope(
            None if exchange.audiences is None else frozenset(exchange.audiences),
            platform.channel(exchange.channel).sources if platform else None,
        )
