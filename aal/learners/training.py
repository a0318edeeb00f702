"""When a student is refitted: as it is needed, or in the background while a person reads."""

from __future__ import annotations

import logging
import math
import threading
import time
from collections import deque
from statistics import median

import numpy as np

from aal.annotations.labels import Labels, Lesson
from aal.learners.student import Student
from aal.records import Array
from aal.utils.worker import Worker

log = logging.getLogger(__name__)

QUICK_REFIT, PATIENCE = 0.1, 1.0  # Seconds.


class Training:
    def __init__(self, student: Student, runs_ahead: bool = False) -> None:
        """With `runs_ahead`, documents are encoded in the background while a person reads."""
        self.student, self.runs_ahead = student, runs_ahead

    @property
    def lags(self) -> bool:
        """Whether a question goes by an earlier fit, so that nothing is lost by choosing it ahead."""
        return False

    def expect(self, labels: Labels) -> None:
        """Take notice that the next question will need these labels learned."""
        if self.runs_ahead and (encoding := self.student.pool.encoding):
            encoding.run_ahead(list(labels.targets), labels.seconds + encoding.head_start)

    def read_ahead(self, items: Array) -> None:
        """Take notice that the next question will need these items' features."""

    def student_for(self, labels: Labels) -> Student:
        self.student.learn(self.student.lesson_for(labels))
        return self.student

    def latest(self, labels: Labels) -> Student:
        """Return the student as it is, unless it has yet to be fitted."""
        return self.student if self.student.lesson is not None else self.student_for(labels)

    def close(self) -> None:
        if encoding := self.student.pool.encoding:
            encoding.close()


class BackgroundTraining(Training):
    """Refits a copy of the student in a thread. A question waits for a refit that is quick, and otherwise goes by the
    student of an answer or two ago.
    """

    def __init__(self, student: Student) -> None:
        super().__init__(student)
        self._changed = threading.Condition()
        self._wanted: Lesson | None = None
        self._has_failed = False
        self._seconds: deque[float] = deque(maxlen=5)
        self._refitter = Worker(self._refit, "Refitting the model")
        self._ahead = np.zeros(0, dtype=np.int64)
        self._reader = Worker(lambda: student.pool.rows[self._ahead], "Encoding")

    @property
    def lags(self) -> bool:
        with self._changed:
            return median(self._seconds or [0]) >= QUICK_REFIT

    def expect(self, labels: Labels) -> None:
        if encoding := self.student.pool.encoding:
            encoding.run_ahead(list(labels.targets), math.inf)
        with self._changed:
            self._wanted = self.student.lesson_for(labels)
        self._refitter.wake()

    def read_ahead(self, items: Array) -> None:
        self._ahead = items
        self._reader.wake()

    def student_for(self, labels: Labels) -> Student:
        self.expect(labels)
        with self._changed:
            patience = 0 if self.lags else PATIENCE
            self._changed.wait_for(
                lambda: self._has_failed or self.student.lesson == self._wanted,
                timeout=None if self.student.lesson is None else patience,
            )
            # Here the caller gets to see the error, and a model that cannot be copied still learns.
            return super().student_for(labels) if self._has_failed else self.student

    def close(self) -> None:
        super().close()
        self._refitter.stop()
        self._reader.stop()

    def _refit(self) -> None:
        try:
            with self._changed:
                lesson, start = self._wanted, time.monotonic()
                if lesson is None or lesson == self.student.lesson or self._has_failed:
                    return
                student = self.student.copy()
            student.learn(lesson)
        except Exception as error:
            log.warning("The model cannot be refitted in the background (%s), so questions will wait for it.", error)
            with self._changed:
                self._has_failed = True
                self._changed.notify_all()
            return
        with self._changed:
            self.student = student
            self._seconds.append(time.monotonic() - start)
            self._changed.notify_all()
