"""A weighted sum of several models' scores, each on its own reading of the items."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from aal.protocols import Matrix, Predicts, State
from aal.records import WORDS, Array

Readings: TypeAlias = "dict[str, Matrix]"
"""The same items' features, under the name of each way to read them."""


@dataclass(frozen=True)
class Mix:
    bias: Array
    """For each class."""
    linear: dict[str, Array] = field(default_factory=dict)
    """By reading, weights of shape (columns, classes)."""
    models: list[tuple[str, Predicts, Array]] = field(default_factory=list)
    """A reading, the model that takes it, and a weight for its score of each class."""

    def scores(self, readings: Readings) -> Array:
        total = np.tile(self.bias, (readings[WORDS].shape[0], 1)).astype(np.float32)
        for reading, weight in self.linear.items():
            total += readings[reading] @ weight
        for reading, model, weight in self.models:
            total += weight * scores_of(model.predict_proba(readings[reading]))
        return total

    def predict_proba(self, features: Any) -> Tensor:
        return torch.from_numpy(softmax(self.scores(features), axis=1))

    def __add__(self, other: Mix) -> Mix:
        linear = self.linear | {name: weight + self.linear.get(name, 0) for name, weight in other.linear.items()}
        return Mix(self.bias + other.bias, linear, self.models + other.models)

    def rescaled(self, factor: Array | float, shift: Array | float = 0.0) -> Mix:
        """Either may be one number, or one for each class."""
        factors = np.broadcast_to(factor, self.bias.shape).astype(np.float32)
        linear = {reading: weight * factors for reading, weight in self.linear.items()}
        models = [(reading, model, weight * factors) for reading, model, weight in self.models]
        return Mix(self.bias * factors + shift, linear, models)

    def without(self, reading: str) -> Mix:
        linear = {name: weight for name, weight in self.linear.items() if name != reading}
        return replace(self, linear=linear, models=[part for part in self.models if part[0] != reading])

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)


def scores_of(probabilities: Tensor) -> Array:
    """Return logarithms that sum to 0 in each row."""
    scores = np.log(probabilities.numpy() + 1e-9)
    return scores - scores.mean(axis=1, keepdims=True)
