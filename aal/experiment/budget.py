"""How much a trial may spend."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Self

from aal.errors import AalError
from aal.experiment.trials import Trials
from aal.items.base import ItemSet
from aal.items.kinds import item_set
from aal.protocols import CostModel

LABELS_PER_CLASS, FEWEST_LABELS = 10, 100
SAMPLE = 100


@dataclass(frozen=True)
class Budget:
    """In the cost's unit."""

    limit: float
    expected: float
    """The limit, or for a stream that keeps to a rate instead, what that is likely to come to."""

    @classmethod
    def of(
        cls, source: Trials, unit: str, limit: float | None, share: float | None, rate: float | None, seconds: float
    ) -> Self:
        """`seconds` is the default under a cost in seconds."""
        if share is not None:
            if unit != "labels" or limit is not None:
                raise AalError("budget_share counts labels. Use it with cost=unit, and without budget.")
            limit = math.ceil(share * len(source.draw(0).order))
        if rate is not None:
            limit = limit or math.inf
            return cls(limit, min(limit, rate * len(source.draw(0).order)))
        labels = max(LABELS_PER_CLASS * len(source.dataset.classes), FEWEST_LABELS)
        limit = limit or (labels if unit == "labels" else seconds)
        return cls(limit, limit)

    @classmethod
    def open_ended(cls, source: Trials, cost: CostModel) -> Self:
        """For a goal that ends by itself, at the latest when every item has been read."""
        return cls(math.inf, float(cost.expected(item_set(source.draw(0).train).words).sum()))

    def questions(self, cost: CostModel, items: ItemSet) -> float:
        """Return about how many whole items it pays for."""
        first = type(items)(items.values[:SAMPLE])
        return self.limit / float(cost.expected(first.words).mean())
