"""The usual baselines, which show whole items."""

from __future__ import annotations

import numpy as np
import torch

from aal.records import Array, Query
from aal.strategies.pool.state import PoolState
from aal.utils import checks


class Random:
    """Asks about random items.

    Args:
        rng: The source of every random choice.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def select(self, state: PoolState, count: int) -> list[Query]:
        return [state.pool.query(item) for item in state.subsample(count, self.rng)]


class Uncertainty:
    """Asks about the items of which the model is least sure.

    Args:
        rng: The source of every random choice.
        measure: "least_confident" for the probability of the likeliest class, or "entropy" for that of all classes.
        subsample: How many random candidates are scored each time, or None for all.
    """

    def __init__(self, rng: np.random.Generator, measure: str = "least_confident", subsample: int | None = 250) -> None:
        self.rng = rng
        self.measure = checks.one_of("strategy.measure", measure, ("least_confident", "entropy"))
        self.subsample = None if subsample is None else checks.whole_number("strategy.subsample", subsample)

    def select(self, state: PoolState, count: int) -> list[Query]:
        items = state.subsample(self.subsample and max(self.subsample, count), self.rng)
        if not len(items):
            return []
        probabilities = state.rivals(items)
        doubt = entropy(probabilities) if self.measure == "entropy" else _least_confidence(probabilities)
        return [state.pool.query(item) for item in items[highest(doubt, count)]]


def highest(values: Array, count: int) -> Array:
    """Return the places of the highest values, the earlier first in a tie, without sorting the rest."""
    places = np.flatnonzero(values >= np.partition(values, -min(count, len(values)))[-min(count, len(values))])
    return places[np.argsort(-values[places], kind="stable")[:count]]


def entropy(probabilities: torch.Tensor) -> Array:
    return torch.special.entr(probabilities).sum(dim=1).numpy()


def _least_confidence(probabilities: torch.Tensor) -> Array:
    return 1 - np.ascontiguousarray(probabilities.numpy().T).max(axis=0)  # A maximum over short rows is slow.
