"""How long a simulated annotator really takes, which need not be what the learner expects."""

from __future__ import annotations

import numpy as np

from aal.protocols import CostModel
from aal.records import Query
from aal.utils import checks


class Reader:
    """How long a simulated annotator really takes, which may differ from what the cost model expects.

    Args:
        rng: The source of every random choice.
        deciding: It takes this many times the cost of an empty question.
        reading: It takes this many times what the question's words add to that.
        spread: The standard deviation of the seconds' logarithm. The mean time stays the same.
        breaks: The share of questions that take a minute more.
    """

    def __init__(
        self,
        rng: np.random.Generator,
        deciding: float = 1.0,
        reading: float = 1.0,
        spread: float = 0.0,
        breaks: float = 0.0,
    ) -> None:
        self.rng = rng
        self.deciding, self.reading = (
            checks.positive("reader.deciding", deciding),
            checks.number("reader.reading", reading),
        )
        self.spread, self.breaks = (
            checks.number("reader.spread", spread, 0, 3),
            checks.number("reader.breaks", breaks, 0, 1),
        )

    def seconds(self, cost: CostModel, query: Query) -> float:
        seconds = self.reading * float(cost.expected(np.array([query.size]))[0])
        if self.deciding != self.reading:
            seconds += (self.deciding - self.reading) * float(cost.expected(np.array([0]))[0])
        return seconds * self.rng.lognormal(-(self.spread**2) / 2, self.spread) + 60 * (self.rng.random() < self.breaks)
