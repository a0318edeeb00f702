"""Notice when a stream's classes have changed their meaning."""

from __future__ import annotations

import math

from aal.protocols import State

HEDGE = 0.1  # Keeps one mistaken label from counting for more than log(1 / HEDGE).
SETTLING = 30  # A model with fewer labels than this is expected to be wrong.


class DriftAlarm:
    """A CUSUM test (Page 1954) of whether blind guessing has come to explain new labels better than the model does."""

    def __init__(self, threshold: float) -> None:
        self.threshold = threshold
        self.since = 0
        """Labels from before this one are out of date."""
        self._evidence, self._began = 0.0, 0

    def goes_off(self, time: int, probability: float, classes: int) -> bool:
        """Take the model's probability for a label that it has not learned yet. Return whether to raise the alarm."""
        if not self._evidence:
            self._began = time
        if time - self.since >= SETTLING:
            self._evidence = max(0.0, self._evidence - math.log((1 - HEDGE) * probability * classes + HEDGE))
        if self._evidence < self.threshold:
            return False
        self.since, self._evidence = self._began, 0.0
        return True

    def snapshot(self) -> State:
        return {"since": self.since, "evidence": self._evidence, "began": self._began}

    def restore(self, snapshot: State) -> None:
        self.since, self._evidence, self._began = snapshot["since"], snapshot["evidence"], snapshot["began"]
