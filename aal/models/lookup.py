"""Score rows under several naive Bayes models at once. It uses NumPy, whose calls cost less than torch's."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from aal.records import Array

CHUNK = 2_048


class Lookup:
    def __init__(self, likelihoods: Tensor) -> None:
        """Take p(value | class), of shape (models, classes, features, categories)."""
        self.models, self.classes, features, categories = likelihoods.shape
        # Each feature gets a first slot that adds nothing, where a missing value's -1 lands.
        table = np.zeros((features, categories + 1, self.models * self.classes))
        table[:, 1:] = torch.log(likelihoods).flatten(0, 1).permute(1, 2, 0).cpu().numpy()
        self.table = table.reshape(features * (categories + 1), self.models * self.classes)
        self.offsets = np.arange(features)[:, None] * (categories + 1) + 1

    def __call__(self, bins: Array) -> Array:
        """Return log p(row | class), of shape (models, classes, rows). With rows last, reductions are quickest."""
        if len(bins) > CHUNK:
            return np.concatenate([self(bins[start : start + CHUNK]) for start in range(0, len(bins), CHUNK)], axis=2)
        sums = np.add.reduce(self.table.take(bins.T + self.offsets, axis=0))
        return np.ascontiguousarray(sums.T).reshape(self.models, self.classes, len(bins))


def softmax(scores: Array) -> Array:
    """Normalise over the last axis but one."""
    powers = np.exp(scores - np.maximum.reduce(scores, axis=-2, keepdims=True))
    powers /= np.add.reduce(powers, axis=-2, keepdims=True)
    return powers
