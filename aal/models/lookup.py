"""Score rows under several naive Bayes models at once."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from aal.records import Array


class Lookup:
    def __init__(self, likelihoods: Tensor) -> None:
        """Take p(value | class), of shape (models, classes, features, categories)."""
        self.models, self.classes, features, categories = likelihoods.shape
        # Each feature gets a first slot that adds nothing, where a missing value's -1 lands.
        table = torch.nn.functional.pad(likelihoods.log(), (1, 0))
        self.table = table.flatten(0, 1).flatten(1).T.contiguous()
        self.offsets = np.arange(features) * (categories + 1) + 1

    def __call__(self, bins: Array) -> Tensor:
        """Return log p(row | class), of shape (models, classes, rows)."""
        places = torch.as_tensor(bins + self.offsets, device=self.table.device)
        parts = [self.table[some].sum(dim=1) for some in places.split(2_048)]
        return (torch.cat(parts) if len(parts) > 1 else parts[0]).T.reshape(self.models, self.classes, len(bins))

    @cached_property
    def host_table(self) -> Array:
        return self.table.numpy(force=True)

    def on_the_host(self, bins: Array) -> Array:
        """The same for a few rows, where each call to torch would cost more than all the sums."""
        return self.host_table[bins + self.offsets].sum(axis=1).T.reshape(self.models, self.classes, len(bins))
