"""How much of the pool a learner wants the encoder's view of. Encoding can take longer than the labelling."""

from __future__ import annotations

from aal.annotations.labels import Labels
from aal.features.encoding import Encoding

FIRST_ANSWERS, PER_ANSWER, ENOUGH = 5, 24, 4_000


class Pace:
    """Waits for the largest sample, so that the result depends on the labels alone, as an export's must."""

    def encoded(self, encoding: Encoding, labels: Labels, predicting: bool) -> int:
        """Return the size of the sample to fit on."""
        return encoding.largest()


class WhatIsReady(Pace):
    """For people at the page, who must not be kept waiting."""

    def encoded(self, encoding: Encoding, labels: Labels, predicting: bool) -> int:
        return encoding.ready(labels.targets)


class ReadyOrAll(Pace):
    """For a workspace in a script: questions as on its page, and predictions as in its export."""

    def encoded(self, encoding: Encoding, labels: Labels, predicting: bool) -> int:
        return encoding.largest() if predicting else encoding.ready(labels.targets)


class ByAnswers(Pace):
    """For a script. Its questions must repeat from its seed, so their sample grows with the answers. Its predictions
    take all that this machine can encode in the head start, and repeat until the labels change.
    """

    def __init__(self) -> None:
        self._last: tuple[dict[int, int], int] | None = None
        self._has_waited = False

    def encoded(self, encoding: Encoding, labels: Labels, predicting: bool) -> int:
        count = min(PER_ANSWER * (len(labels.history) - FIRST_ANSWERS) - len(labels.targets), ENOUGH)
        for_questions = encoding.in_steps(count) if count > 0 else 0
        if not predicting:
            return for_questions
        if self._last is None or self._last[0] != labels.targets:
            encoding.wait(labels.targets, 0 if self._has_waited else encoding.head_start)
            self._last, self._has_waited = (dict(labels.targets), max(for_questions, encoding.ready(()))), True
        return self._last[1]
