"""Choose the next question at once, from a queue that is refilled in the background."""

from __future__ import annotations

import math
import threading
import time
from collections import deque

import numpy as np

from aal.errors import AalError
from aal.labelling.book import Book
from aal.labelling.replay import replay
from aal.labelling.worker import Worker
from aal.labelling.workspace import Workspace
from aal.learners.pool import PoolLearner
from aal.records import Query

QUEUE = 12
HOLD_SECONDS = 1_800  # After this, an item that someone left open may go to someone else.


class ActiveChooser:
    """A random share of the items is set aside for checks. The strategy never chooses those, so they stay a fair
    sample however many of the hard items it has used up.
    """

    def __init__(self, workspace: Workspace, learner: PoolLearner, guard: threading.Condition) -> None:
        self.workspace, self.learner, self.guard = workspace, learner, guard
        self.share = workspace.book.settings["check_share"]
        pool = learner.pool
        labelled = pool.original[[label is not None for label in workspace.documents.labels]]
        order = np.random.default_rng(0).permutation(np.setdiff1d(np.flatnonzero(pool.askable), labelled))
        self.reserve: list[int] = order[: math.floor(self.share * len(order))].tolist()
        self._queue: deque[Query] = deque()
        self._changes, self._served = 0, -1
        self._heard: set[int] = set()
        self._is_dry = False
        self._failure: Exception | None = None
        self.worker = Worker(self._refill, "Choosing questions")
        self.worker.wake()

    def changed(self) -> None:
        self._changes += 1
        self.worker.wake()

    def choose(self) -> tuple[Query, str] | None:
        """The caller holds the guard, which is let go while this waits for a refill."""
        book = self.workspace.book
        while True:
            questions = [*book.answered.values(), *book.open_questions()]
            checks = sum(question.purpose == "check" for question in questions)
            is_due = checks + 1 <= self.share * (len(questions) + 1) and self._is_time_for_a_check(book)
            if is_due and (check := self._check(book)):
                return check
            while self._queue:
                if self._is_still_wanted(query := self._queue.popleft(), book):
                    return query, "chosen"
            if self._served == self._changes and self._failure is not None:
                failure = self._failure
                self.changed()
                raise AalError(f"The strategy failed: {failure}")
            if self._served == self._changes and self._is_dry:
                self.changed()  # Someone's hold may have lapsed by the next call.
                return self._check(book)
            self.worker.wake()
            self.guard.wait()

    def close(self) -> None:
        self.worker.stop()

    def _is_time_for_a_check(self, book: Book) -> bool:
        """After the share is raised, checks must not come in a row to make up for the past."""
        recent = list(book.answered.values())[::-1][: math.floor(1 / self.share) - 1]
        return all(question.purpose != "check" for question in recent)

    def _check(self, book: Book) -> tuple[Query, str] | None:
        used = _held(book) | {question.query.item for question in book.answered.values()}
        item = next((item for item in self.reserve if item not in used), None)
        return None if item is None else (self.learner.pool.query(item), "check")

    def _is_still_wanted(self, query: Query, book: Book) -> bool:
        """The queue was made a moment ago, and its item may have been shown or labelled since."""
        about_it = [question for question in book.answered.values() if question.query.item == query.item]
        is_news = any(question.id not in self._heard or question.label is not None for question in about_it)
        return not is_news and query.item not in _held(book)

    def _refill(self) -> None:
        book = self.workspace.book
        with self.guard:
            changes, classes, answered = self._changes, list(book.classes), list(book.answered.values())
            exclude = {*self.reserve, *_held(book)}
        queries, failure = [], None
        try:
            replay(self.learner, self.workspace.documents, classes, answered)
            proposed = self.learner.propose(QUEUE, exclude)
            queries = [q for q in proposed if q.item not in self.learner.ledger.targets and q.item not in exclude]
        except Exception as error:
            failure = error
        with self.guard:
            self._queue, self._served, self._is_dry, self._failure = deque(queries), changes, not queries, failure
            self._heard = {question.id for question in answered}
            self.guard.notify_all()


def _held(book: Book) -> set[int]:
    now = time.time()
    return {question.query.item for question in book.open_questions() if now - question.opened < HOLD_SECONDS}
