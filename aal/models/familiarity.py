"""How unlike its pool an item is."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from aal.models import tensors
from aal.models.saved import SavedModule
from aal.records import ENCODER, WORDS

EXPECTED = 0.05  # The share of familiar items that are flagged.
HELD_OUT, MOST_HELD_OUT = 0.25, 1_000
ROWS_PER_CENTRE, MOST_CENTRES, FEWEST_ROWS = 4, 1_000, 20
STEPS = 4


class Familiarity(SavedModule):
    """The distance to the nearest of many centres of the pool. None stands for one row alone, which it would reveal.

    Shapes: it takes features, or a dict of them by view, and gives a score for each item.
    """

    centres: Tensor
    threshold: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_empty("centres", "threshold")

    def fit(self, features: Any) -> None:
        """The rows come in random order. The threshold is set on some that no centre has seen."""
        rows = self._rows(features)
        held_out, rows = rows.tensor_split([min(MOST_HELD_OUT, int(HELD_OUT * len(rows)))])
        self.centres = rows[: max(1, min(MOST_CENTRES, len(rows) // ROWS_PER_CENTRE))]
        for _ in range(STEPS):  # k-means
            members = torch.cdist(rows, self.centres).argmin(dim=1)
            sizes = members.bincount(minlength=len(self.centres))[:, None]
            sums = torch.zeros_like(self.centres).index_add_(0, members, rows)
            self.centres = (sums / sizes.clamp(min=1))[sizes[:, 0] > 1]
        self.centres = self.centres.half()
        ranked = self._distances(held_out).sort(descending=True).values
        self.threshold = ranked[max(0, int(EXPECTED * (len(ranked) + 1)) - 1)]

    def forward(self, features: Any) -> Tensor:
        """Return scores of which those over 1 count as unfamiliar."""
        return self._distances(self._rows(features)) / self.threshold.clamp(min=1e-6)

    def _distances(self, rows: Tensor) -> Tensor:
        return torch.cdist(rows, self.centres.float()).amin(dim=1)

    def _rows(self, features: Any) -> Tensor:
        best = features.get(ENCODER, features[WORDS]) if isinstance(features, dict) else features
        return tensors.sketched(tensors.as_tensor(best, self.device)).to(self.device)
