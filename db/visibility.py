"""What a reader of the dashboard may see, as checks on rows and as conditions on queries."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Text, and_, cast, func, or_, true
from sqlalchemy.orm import Mapped

DEFAULT_QUEUE = "default"
"""The name of the queue whose tickets have no queue of their own."""


@dataclass(frozen=True)
class Visibility:
    """A reader's audiences and ticket queues. The default is all that is not confidential."""

    audiences: frozenset[str] | None = None
    """None is every audience."""
    queues: frozenset[str] = frozenset()
    """The queues that they have by name, which alone gives them a confidential one."""
    every_queue: bool = True
    """They also have every queue that is not confidential."""

    @property
    def is_unlimited(self) -> bool:
        return self.audiences is None and self.every_queue

    def admits(self, audiences: Collection[str] | None) -> bool:
        """Whether they may read what came from a place with all of these. None is all there are."""
        if self.audiences is None:
            return True
        return audiences is not None and self.audiences.issuperset(audiences)

    def has_queue(self, queue: str | None, *, confidential: bool = False) -> bool:
        if confidential:
            return queue in self._confidential_queues
        return self.every_queue or (queue or DEFAULT_QUEUE) in self.queues

    def admits_clause(self, column: Mapped[Any]) -> ColumnElement[bool]:
        """`admits`, for a JSON list of audiences."""
        if self.audiences is None:
            return true()
        # The databases share no JSON functions, so strike the reader's names out of its text.
        rest: ColumnElement[str] = cast(column, Text)
        for name in sorted(self.audiences):
            rest = func.replace(rest, json.dumps(name), "", type_=Text)
        return and_(column.is_not(None), ~rest.contains('"'))

    def queue_clause(self, queue: Mapped[Any], confidential: Mapped[bool]) -> ColumnElement[bool]:
        """`has_queue`, for those two columns."""
        ordinary = (
            true() if self.every_queue else func.coalesce(queue, DEFAULT_QUEUE).in_(self.queues)
        )
        return or_(
            and_(~confidential, ordinary), queue.in_(self._confidential_queues) & confidential
        )

    @property
    def _confidential_queues(self) -> frozenset[str]:
        """A confidential queue could be named "default" too, which every member has by default."""
        return self.queues - {DEFAULT_QUEUE}
