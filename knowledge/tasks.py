"""Carries out the work that the dashboard has requested, in whichever process gets to it first."""

from db.common.errors import FootnoteError
from db.engine.database import Database
from db.engine.faults import FAULTS
from db.library.documents import Source
from db.library.tasks import Action, SourceTask, find_task, finish_task, set_attempts
from knowledge.activity import task_lock_name
from knowledge.ingestion import SyncReport
from knowledge.library import Library
from knowledge.progress import OnProgress, StoppedError, ignore_progress

# A source that kills its process must not do so for ever.
MOST_ATTEMPTS = 3


class TaskRunner:
    """Runs a task under a lock, which the system frees if the process dies."""

    def __init__(self, database: Database, library: Library) -> None:
        self._database = database
        self._library = library

    def run(self, task: SourceTask, on_progress: OnProgress = ignore_progress) -> SyncReport | None:
        """Does nothing if another process has it. A failure is stored, and then raised."""
        with self._database.lock(task_lock_name(task), wait=False) as is_ours:
            if not is_ours:
                return None
            with self._database.read() as session:
                current = find_task(session, task.source_id, task.action)
                source = session.get(Source, task.source_id)
            return self._attempt(current, source, on_progress) if current and source else None

    def _attempt(
        self, task: SourceTask, source: Source, on_progress: OnProgress
    ) -> SyncReport | None:
        self._set_attempts(task, task.attempts + 1)
        try:
            report = self._carry_out(task, source, on_progress)
        except StoppedError:
            self._set_attempts(task, task.attempts)
            raise
        except FAULTS:
            raise  # The task stays, and is tried again.
        except Exception as error:
            is_explained = isinstance(error, FootnoteError)
            cause = str(error) if is_explained else f"{type(error).__name__}. See the server's log."
            self._library.note_failure(source, cause)
            self._finish(task)
            raise
        self._finish(task)
        return report

    def _carry_out(
        self, task: SourceTask, source: Source, on_progress: OnProgress
    ) -> SyncReport | None:
        if task.attempts >= MOST_ATTEMPTS:
            raise FootnoteError(
                f"The attempt to {task.action} it was cut off {MOST_ATTEMPTS} times. "
                "See the server's log, check its memory and its database, and try again."
            )
        if task.action == Action.SYNC:
            self._library.forget_refusals(source)
            return self._library.sync(source, on_progress)
        if task.action == Action.REMOVE:
            self._library.remove(source, on_progress)
        else:
            self._library.relabel(source, on_progress)
        return None

    def _set_attempts(self, task: SourceTask, attempts: int) -> None:
        with self._database.write() as session:
            set_attempts(session, task, attempts)

    def _finish(self, task: SourceTask) -> None:
        with self._database.write() as session:
            finish_task(session, task)
