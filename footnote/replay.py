"""Runs `footnote replay`: reads a channel's past, replays each question and stores the results."""

import asyncio
from collections import Counter
from contextlib import closing
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy.orm import Session

from bots.chat import ChatError
from bots.delivery.async_database import AsyncDatabase
from bots.history import History
from bots.limits import Limits
from bots.platforms.base import Platform
from bots.replay import DiscussionReader, Opening, openings
from db import curated, limits
from db.common.errors import FootnoteError
from db.engine.base import now
from db.privacy import erasure_guard
from db.replay import questions
from db.replay.questions import (
    AnsweredBy,
    DraftState,
    ReplayedAuthor,
    ReplayedChannel,
    ReplayedQuestion,
    SkippedMessage,
)
from footnote.analytics.grouping import group_by_meaning
from footnote.app import App
from knowledge.ids import digest
from knowledge.progress import OnProgress, ignore_progress
from pipelines.messages import Outcome, Place
from pipelines.replay.discussion import Discussion, Remark, SkipReason
from pipelines.replay.replayer import ModelUnavailableError, ReplayResult
from pipelines.turn import Usage

# Reading the thread, an answer, and a second one after a better search.
CALLS_FOR_A_QUESTION = 3
MODEL_ATTEMPTS = 3
OVER_BUDGET = (
    "The rest of today's limits.daily_model_calls is kept for live questions: a replay stops at "
    "half. Wait for midnight (UTC), or raise the limit."
)


@dataclass
class ReplayReport:
    """What one run found in its period, including what an earlier run had already worked out."""

    channel: ReplayedChannel
    since: datetime
    outcomes: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    unchanged: int = 0
    model_calls: int = 0
    stopped_by: str | None = None
    """Why the run ended early, if it did."""

    def count(self, result: ReplayedQuestion | SkippedMessage) -> None:
        if isinstance(result, SkippedMessage):
            self.skipped[result.reason] += 1
        else:
            self.outcomes[result.outcome] += 1


def replay_channel(
    app: App,
    platform: Platform[Any],
    channel: str,
    days: int,
    *,
    again: bool = False,
    on_progress: OnProgress = ignore_progress,
) -> ReplayReport:
    """`again` also repeats the questions that have not changed since an earlier replay."""

    async def run(store: AsyncDatabase) -> ReplayReport:
        settings = app.live_settings.of_platform(platform.name, store)
        await settings.refresh()
        async with platform.history(channel, settings, store) as history:
            reader = DiscussionReader(history, store)
            replay = ChannelReplay(app, store, history, reader, await reader.place())
            return await replay.run(now() - timedelta(days), again, on_progress)

    # One at a time, since together they would take the live bot's share of the rate limits.
    with app.database.lock("replay", wait=False) as held:
        if not held:
            raise FootnoteError("Another replay is running. Wait for it to end.")
        with closing(AsyncDatabase(app.database)) as store:
            try:
                return asyncio.run(run(store))
            except ChatError as error:
                raise FootnoteError(str(error)) from error


class ChannelReplay:
    """One run over one channel. Each result is stored at once, so the next run can resume."""

    def __init__(
        self,
        app: App,
        store: AsyncDatabase,
        history: History,
        reader: DiscussionReader,
        place: Place,
    ) -> None:
        self._app = app
        self._store = store
        self._history = history
        self._reader = reader
        self._place = place
        self._replayer = app.answering.replayer()
        self._has_model = self._replayer.model is not None
        self._staff = sorted(reader.settings.staff)

    async def run(self, since: datetime, again: bool, on_progress: OnProgress) -> ReplayReport:
        channel = await self._store.write(questions.begin, self._channel())
        if again:
            await self._store.write(questions.outdate, channel.id, since)
        report = ReplayReport(channel, since)
        try:
            await self._replay_all(report, on_progress)
        except (ChatError, FootnoteError) as error:
            if not (report.outcomes or report.skipped):
                await self._store.write(questions.remove_if_empty, channel.id)
                raise
            report.stopped_by = str(error)
        await asyncio.to_thread(self._group_declined, channel.id)
        return report

    def _channel(self) -> ReplayedChannel:
        return ReplayedChannel(
            platform=self._place.platform,
            channel=self._place.channel,
            name=self._history.channel.name,
            audiences=self._place.audiences,
            draft_audiences=self._reader.draft_audiences(self._place),
            knows_staff=bool(self._staff),
        )

    async def _replay_all(self, report: ReplayReport, on_progress: OnProgress) -> None:
        # How many messages there are is unknown until the end, so progress is measured in time.
        began, minute, minutes_read, seen = now(), timedelta(minutes=1), 0, set()
        threads = self._history.threads(report.since)
        async for opening in openings(threads, self._reader.settings.is_staff):
            if await self._reader.settings_have_changed():
                raise FootnoteError("The channel's settings or its staff have changed.")
            minutes_read = max(minutes_read, (began - opening.asked_at) // minute)
            on_progress("Replaying", minutes_read, (began - report.since) // minute)
            if reason := self._reader.skip_unread(opening):
                report.skipped[reason] += 1
            else:
                report.count(await self._result_of(opening, report))
                seen.add(opening.message.id)
        await self._store.write(questions.finish, report.channel.id, report.since, seen)

    async def _result_of(
        self, opening: Opening, report: ReplayReport
    ) -> ReplayedQuestion | SkippedMessage:
        channel_id, message_id = report.channel.id, opening.message.id
        sources = self._place.scope.sources
        setup = self._place.audiences, sources and sorted(sources), self._staff, self._has_model
        stamp = digest(opening.version, setup)
        earlier = await self._store.read(questions.earlier_result, channel_id, message_id)
        if earlier and earlier.stamp == stamp:
            report.unchanged += isinstance(earlier, ReplayedQuestion)
            return earlier
        while True:
            last_erasure = await self._store.read(erasure_guard.latest)
            result = await self._work_out(opening, report)
            result.channel_id, result.message_id = channel_id, message_id
            result.stamp, result.asked_at = stamp, opening.asked_at
            if await self._store.write(self._store_unless_outdated, result, last_erasure):
                return result

    async def _work_out(
        self, opening: Opening, report: ReplayReport
    ) -> ReplayedQuestion | SkippedMessage:
        if 0 < self._app.settings.limits.message_characters < len(opening.message.text):
            return SkippedMessage(reason=SkipReason.TOO_LONG)
        discussion = await self._reader.read(opening)
        if isinstance(discussion, SkipReason):
            return SkippedMessage(reason=discussion)
        result = await self._replay(discussion, report)
        if isinstance(result, SkipReason):
            return SkippedMessage(reason=result)
        return _row_of(discussion, result, self._place.platform, opening.parts[0].link)

    async def _replay(
        self, discussion: Discussion, report: ReplayReport
    ) -> ReplayResult | SkipReason:
        def count(usage: Usage) -> None:
            if usage.model_calls:
                report.model_calls += usage.model_calls
                with self._app.database.write() as session:
                    limits.count_replay_calls(session, usage.model_calls)

        failures = 0
        while True:
            await asyncio.sleep(self._replayer.seconds_to_wait())
            await self._store.read(self._check_budget)
            try:
                return await asyncio.to_thread(
                    self._replayer.replay, discussion, self._place, count
                )
            except ModelUnavailableError:
                if (failures := failures + 1) == MODEL_ATTEMPTS:
                    raise

    def _check_budget(self, session: Session) -> None:
        budget = Limits(self._app.settings.limits, self._app.phrases.phrase)
        if self._has_model and not budget.has_budget_to_spare(session, CALLS_FOR_A_QUESTION):
            raise FootnoteError(OVER_BUDGET)

    def _store_unless_outdated(
        self,
        session: Session,
        result: ReplayedQuestion | SkippedMessage,
        last_erasure: datetime | None,
    ) -> bool:
        """False if somebody was forgotten meanwhile, whose words it may hold."""
        if erasure_guard.latest(session) != last_erasure:
            return False
        if isinstance(result, ReplayedQuestion):
            if result.outcome == Outcome.FAILED:
                result.stamp = ""
            if curated.any_from_thread(session, self._place.channel, result.message_id):
                result.close_draft(None)
        questions.store(session, result)
        return True

    def _group_declined(self, channel_id: int) -> None:
        app = self._app
        with app.database.read() as session:
            declined = questions.declined_questions(session, channel_id)
        same_meaning = app.settings.analytics.same_meaning
        groups = group_by_meaning(
            list(declined.values()), app.knowledge.local_embedder, same_meaning
        )
        first_of: dict[int, int] = {}
        topics = {
            question_id: first_of.setdefault(group, question_id)
            for question_id, group in zip(declined, groups, strict=True)
        }
        with app.database.write() as session:
            questions.set_topics(session, topics)


def _answered_by(answers: list[Remark]) -> AnsweredBy | None:
    if not answers:
        return None
    if not all(each.author.is_staff for each in answers):
        return AnsweredBy.MEMBERS
    return AnsweredBy.STAFF_BELOW if answers[0].is_below else AnsweredBy.STAFF


def _row_of(
    discussion: Discussion, result: ReplayResult, platform: str, link: str | None
) -> ReplayedQuestion:
    reply, answers, draft = result.reply, result.answers, result.draft
    authors = {each.author for each in (discussion.question, *answers)}
    return ReplayedQuestion(
        link=link,
        asker_id=discussion.question.author.id,
        question=discussion.question.text,
        outcome=reply.outcome,
        confident=reply.confident,
        reply=reply.text,
        sources=[asdict(source) for source in reply.sources],
        related=[asdict(section) for section in reply.related],
        answer="\n\n".join(each.text for each in answers),
        answered_by=_answered_by(answers),
        solved=discussion.solved,
        draft_state=DraftState.WAITING if draft else None,
        draft_question=draft.question if draft else "",
        draft_answer=draft.answer if draft else "",
        authors=[
            ReplayedAuthor(user=each.id, platform=platform, email=each.email) for each in authors
        ],
    )
