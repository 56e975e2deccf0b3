"""What is being done to each source, kept in SQL so that every replica can show it."""

import time
from dataclasses import dataclass

from db.engine.database import Database
from db.library.tasks import (
    Action,
    SourceTask,
    SyncProgress,
    all_progress,
    all_tasks,
    find_task,
    set_progress,
)
from knowledge.progress import OnProgress

RECORD_SECONDS = 1.0


class RemovalRequestedError(Exception):
    """Ends the sync of a source that is to be removed."""


@dataclass(frozen=True)
class Activity:
    """Work on a source that is waiting or under way."""

    stage: str
    done: int = 0
    total: int = 0
    """0 where there is nothing to count."""
    is_removal: bool = False


class ProgressRecorder:
    """An `OnProgress` that passes progress on, and now and then stores it."""

    def __init__(self, database: Database, source_id: str, on_progress: OnProgress) -> None:
        self._database = database
        self._source_id = source_id
        self._on_progress = on_progress
        self._stage, self._recorded_at = "", 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._on_progress(stage, done, total)
        if stage == self._stage and time.monotonic() - self._recorded_at < RECORD_SECONDS:
            return
        with self._database.write() as session:
            if find_task(session, self._source_id, Action.REMOVE):
                raise RemovalRequestedError
            set_progress(session, self._source_id, stage, done, total)
        self._stage, self._recorded_at = stage, time.monotonic()


def activities(database: Database) -> dict[str, Activity]:
    """By the source's id, for those that have any."""
    with database.read() as session:
        progress = {each.source_id: each for each in all_progress(session)}
        tasks = {(each.source_id, each.action): each for each in all_tasks(session)}
    found = {}
    for source_id in progress.keys() | {source_id for source_id, _ in tasks}:
        sync = tasks.get((source_id, Action.SYNC))
        if (source_id, Action.REMOVE) in tasks:
            found[source_id] = Activity("Removing", is_removal=True)
        elif _is_locked(database, source_id):
            found[source_id] = _syncing(progress.get(source_id))
        elif sync:
            found[source_id] = _waiting(database, sync)
        elif (source_id, Action.RELABEL) in tasks:
            found[source_id] = Activity("Updating the index")
    return found


def task_lock_name(task: SourceTask) -> str:
    return f"{task.source_id}.{task.action}"


def _syncing(progress: SyncProgress | None) -> Activity:
    if not progress:
        return Activity("Syncing")
    return Activity(progress.stage, progress.done, progress.total if progress.total > 1 else 0)


def _waiting(database: Database, task: SourceTask) -> Activity:
    was_cut_off = task.attempts and not _is_locked(database, task_lock_name(task))
    return Activity("Interrupted, and waiting to resume" if was_cut_off else "Waiting to sync")


def _is_locked(database: Database, name: str) -> bool:
    with database.lock(name, wait=False) as free:
        return not free
