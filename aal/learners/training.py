"""When a student is refitted: as it is needed, or in the background while a person reads."""

from __future__ import annotations

import logging
import threading
import time
from collections import deque
from statistics import median

import numpy as np

from aal.annotations.labels import Labels, TrainingLabels
from aal.learners.estimator import PoolEstimator
from aal.records import Array
from aal.utils.worker import Worker

log = logging.getLogger(__name__)

QUICK_REFIT = 0.04  # Seconds. No question waits longer for one.


class Training:
    def __init__(self, estimator: PoolEstimator, runs_ahead: bool = False) -> None:
        """With `runs_ahead`, documents are encoded in the background while a person reads."""
        self.estimator, self.runs_ahead = estimator, runs_ahead

    @property
    def lags(self) -> bool:
        """Whether a question goes by an earlier fit, so that nothing is lost by choosing it ahead."""
        return False

    def expect(self, labels: Labels) -> None:
        """Take notice that the next question will need these labels learned."""
        if self.runs_ahead and (encoding := self.estimator.pool.encoding):
            encoding.run_ahead(list(labels.targets))

    def read_ahead(self, items: Array) -> None:
        """Take notice that the next question will need these items' features."""

    def estimator_for(self, labels: Labels) -> PoolEstimator:
        self.estimator.learn(self.estimator.labels_for(labels))
        return self.estimator

    def latest(self, labels: Labels) -> PoolEstimator:
        """Return the estimator as it is, unless it has yet to be fitted."""
        return self.estimator if self.estimator.labels is not None else self.estimator_for(labels)

    def close(self) -> None:
        if encoding := self.estimator.pool.encoding:
            encoding.close()


class BackgroundTraining(Training):
    """Refits a copy of the student in a thread. A question waits for a refit that is quick, and otherwise goes by the
    student of an answer or two ago.
    """

    def __init__(self, estimator: PoolEstimator) -> None:
        super().__init__(estimator)
        self._changed = threading.Condition()
        self._wanted: TrainingLabels | None = None
        self._has_failed = False
        self._seconds: deque[float] = deque(maxlen=5)
        self._refitter = Worker(self._refit, "Refitting the model")
        self._ahead = np.zeros(0, dtype=np.int64)
        self._reader = Worker(lambda: estimator.pool.rows[self._ahead], "Encoding")

    @property
    def lags(self) -> bool:
        """An encoder at work slows every other thread."""
        encoding = self.estimator.pool.encoding
        with self._changed:
            return median(self._seconds or [0]) >= QUICK_REFIT or bool(encoding and encoding.is_busy)

    def expect(self, labels: Labels) -> None:
        if encoding := self.estimator.pool.encoding:
            encoding.run_ahead(list(labels.targets), encoding.exported)
        with self._changed:
            self._wanted = self.estimator.labels_for(labels)
        self._refitter.wake()

    def read_ahead(self, items: Array) -> None:
        self._ahead = items
        self._reader.wake()

    def estimator_for(self, labels: Labels) -> PoolEstimator:
        self.expect(labels)
        with self._changed:
            self._changed.wait_for(
                lambda: self._has_failed or self.estimator.labels == self._wanted,
                timeout=None if self.estimator.labels is None else 0 if self.lags else QUICK_REFIT,
            )
            # Here the caller gets to see the error, and a model that cannot be copied still learns.
            return super().estimator_for(labels) if self._has_failed else self.estimator

    def close(self) -> None:
        super().close()
        self._refitter.stop()
        self._reader.stop()

    def _refit(self) -> None:
        try:
            with self._changed:
                labels, start = self._wanted, time.monotonic()
                if labels is None or labels == self.estimator.labels or self._has_failed:
                    return
                estimator = self.estimator.clone(keeps_model=True)
            estimator.learn(labels)
        except Exception as error:
            log.warning("The model cannot be refitted in the background (%s), so questions will wait for it.", error)
            with self._changed:
                self._has_failed = True
                self._changed.notify_all()
            return
        with self._changed:
            self.estimator = estimator
            self._seconds.append(time.monotonic() - start)
            self._changed.notify_all()
