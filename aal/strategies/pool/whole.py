"""The usual baselines, which show whole items."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor

from aal.records import Array, Query
from aal.strategies.pool.posterior import squared_distances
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


class AmongCandidates(ABC):
    """Chooses whole items among some that are drawn at random.

    Args:
        rng: The source of every random choice.
        subsample: How many random candidates are scored each time, or None for all.
    """

    def __init__(self, rng: np.random.Generator, subsample: int | None = 1_000) -> None:
        self.rng = rng
        self.subsample = None if subsample is None else checks.whole_number("strategy.subsample", subsample)

    def select(self, state: PoolState, count: int) -> list[Query]:
        items = state.subsample(self.subsample and max(self.subsample, count), self.rng)
        chosen = self.choose(state, items, min(count, len(items))) if len(items) else []
        return [state.pool.query(item) for item in items[chosen]]

    @abstractmethod
    def choose(self, state: PoolState, items: Array, count: int) -> list[int]:
        """Return places in `items`, the best first."""


class Uncertainty(AmongCandidates):
    """Asks about the items of which the model is least sure (Settles 2009, section 3.1).

    Args:
        rng: The source of every random choice.
        measure: "least_confident" for the probability of the likeliest class, "margin" for its lead over the second,
            or "entropy" for the probabilities of all classes.
        subsample: How many random candidates are scored each time, or None for all.
    """

    def __init__(self, rng: np.random.Generator, measure: str = "least_confident", subsample: int | None = 250) -> None:
        super().__init__(rng, subsample)
        self.measure = checks.one_of("strategy.measure", measure, tuple(MEASURES))

    def choose(self, state: PoolState, items: Array, count: int) -> list[int]:
        return highest(MEASURES[self.measure](state.rivals(items)), count).tolist()


class Bald(AmongCandidates):
    """Asks where plausible models are each sure, but disagree (Houlsby et al. 2011, equation 2).

    Args:
        rng: The source of every random choice.
        subsample: How many random candidates are scored each time.
        samples: How many models are drawn.
    """

    def __init__(self, rng: np.random.Generator, subsample: int = 1_000, samples: int = 20) -> None:
        super().__init__(rng, checks.whole_number("strategy.subsample", subsample))
        self.samples = checks.whole_number("strategy.samples", samples, least=2)

    def choose(self, state: PoolState, items: Array, count: int) -> list[int]:
        drawn = state.samples(items, self.samples, self.rng)
        return highest(entropy(drawn.mean(dim=0)) - entropy(drawn).mean(axis=0), count).tolist()


class CoreSet(AmongCandidates):
    """Asks about the item that is furthest from any label (Sener and Savarese 2018, algorithm 1)."""

    def choose(self, state: PoolState, items: Array, count: int) -> list[int]:
        rows, labelled = state.beside_asked(items)
        gaps, chosen = nearest(rows, labelled), []
        for _ in range(count):
            chosen.append(int(gaps.argmax()))
            gaps = gaps.minimum(nearest(rows, rows[chosen[-1:]]))
            gaps[chosen] = -1
        return chosen


class Badge(AmongCandidates):
    """Asks about items whose gradients are large and unlike each other (Ash et al. 2020, algorithm 1)."""

    def choose(self, state: PoolState, items: Array, count: int) -> list[int]:
        rows = state.embeddings(items)
        errors = state.rivals(items).to(rows, copy=True)
        errors[torch.arange(len(rows)), errors.argmax(dim=1)] -= 1
        # A gradient is the outer product of these two, so its products with others are products of theirs.
        lengths = errors.square().sum(dim=1) * rows.square().sum(dim=1)
        chosen, gaps = [int(lengths.argmax())], torch.full_like(lengths, torch.inf)
        while len(chosen) < count:  # k-means++
            last = chosen[-1]
            gaps = gaps.minimum(lengths + lengths[last] - 2 * (errors @ errors[last]) * (rows @ rows[last]))
            chances = gaps.clamp(min=1e-12).numpy(force=True).astype(float)
            chances[chosen] = 0
            chosen.append(int(self.rng.choice(len(rows), p=chances / chances.sum())))
        return chosen


class TypiClust(AmongCandidates):
    """Asks about the most typical item of the largest cluster that has no label (Hacohen et al. 2022, algorithm 1).

    Args:
        rng: The source of every random choice.
        subsample: How many random candidates are clustered each time, or None for all.
        neighbours: An item's typicality is one over its mean distance from so many of its cluster.
    """

    def __init__(self, rng: np.random.Generator, subsample: int | None = 1_000, neighbours: int = 20) -> None:
        super().__init__(rng, subsample)
        self.neighbours = checks.whole_number("strategy.neighbours", neighbours)

    def choose(self, state: PoolState, items: Array, count: int) -> list[int]:
        rows, labelled = state.beside_asked(items)
        clusters = k_means(torch.cat([rows, labelled]), len(labelled) + count, self.rng)
        own, size = clusters[: len(rows)], len(labelled) + count
        sizes, labels = own.bincount(minlength=size), clusters[len(rows) :].bincount(minlength=size)
        is_left, chosen = torch.ones_like(own, dtype=torch.bool), []
        for _ in range(count):
            cluster = torch.where(sizes > 0, sizes - len(clusters) * labels, -(len(clusters) ** 2)).argmax()
            members = ((own == cluster) & is_left).nonzero()[:, 0]
            distances = squared_distances(rows[members], rows[members]).sqrt()
            near = distances.topk(min(self.neighbours + 1, len(members)), largest=False).values
            chosen.append(int(members[near.sum(dim=1).argmin()]))
            is_left[chosen[-1]], sizes[cluster], labels[cluster] = False, sizes[cluster] - 1, labels[cluster] + 1
        return chosen


def k_means(rows: Tensor, count: int, rng: np.random.Generator, steps: int = 5) -> Tensor:
    """Return each row's cluster. It starts from k-means++, on distances that are worked out once."""
    among = squared_distances(rows, rows).numpy(force=True)
    starts, gaps = [int(rng.integers(len(rows)))], np.full(len(rows), np.inf)
    while len(starts) < count:
        gaps = np.minimum(gaps, among[starts[-1]])
        starts.append(int((gaps * rng.exponential(size=len(rows)) ** -1).argmax()))
    centres = rows[starts]
    for _ in range(steps):
        clusters = squared_distances(rows, centres).argmin(dim=1)
        sizes = clusters.bincount(minlength=count)[:, None]
        sums = torch.zeros_like(centres).index_add_(0, clusters, rows)
        centres = torch.where(sizes > 0, sums / sizes.clamp(min=1), centres)
    return clusters


def nearest(rows: Tensor, others: Tensor) -> Tensor:
    """Return each row's squared distance from the nearest of the others."""
    return squared_distances(rows, others).amin(dim=1) if len(others) else rows.new_full([len(rows)], torch.inf)


def highest(values: Array, count: int) -> Array:
    """Return the places of the highest values, the earlier first in a tie, without sorting the rest."""
    places = np.flatnonzero(values >= np.partition(values, -min(count, len(values)))[-min(count, len(values))])
    return places[np.argsort(-values[places], kind="stable")[:count]]


def entropy(probabilities: Tensor) -> Array:
    return torch.special.entr(probabilities).sum(dim=-1).numpy()


def _least_confidence(probabilities: Tensor) -> Array:
    return 1 - np.ascontiguousarray(probabilities.numpy().T).max(axis=0)  # A maximum over short rows is slow.


def _smallness_of_margin(probabilities: Tensor) -> Array:
    first, second = torch.nn.functional.pad(probabilities, (0, 1)).topk(2).values.T
    return (second - first).numpy()


MEASURES = {"least_confident": _least_confidence, "margin": _smallness_of_margin, "entropy": entropy}
