"""What a strategy expects of the annotator: their seconds, their chance of an answer, and their reliability."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any, Self

import numpy as np
import torch
from scipy.special import logsumexp, softmax

from aal.costs.learned import LearnedCost
from aal.features.pool import Pool
from aal.features.sampled import stack
from aal.models.neutrality import SizeCurve
from aal.protocols import CostModel, Matrix, Neutrality, State, View, diagnostics_of, restored, snapshot_of
from aal.records import WHOLE, Array, Query
from aal.strategies.pool.distances import products
from aal.strategies.pool.state import PoolState

RECENT = 300  # Answers. An annotator changes over a long day.
ENOUGH = 200  # More words than this are not expected to make an answer any better.
DECAYS = np.linspace(0.075, 1.5, 58)  # No annotator is taken to be as reliable on a snippet as on the whole.
# Most annotators lose little on a snippet, but some mostly guess.
DECAY_PRIOR = 0.75 * softmax(-DECAYS / 0.08) + 0.25 / len(DECAYS)
DECAY_OF_TAGS = 0.5  # A tag may show anywhere, so an answer is worth as much as it has read.
RIDGE = 1.0
# Even true labels follow the predictions only so far: the items asked about are hard, and their words may say little.
HARDNESS, HARDNESS_PRIOR = np.array([0.1, 0.35, 0.6, 0.85])[:, None], np.array([0.1, 0.1, 0.2, 0.6])[:, None]


class Reliability:
    """An answer's reliability is taken to be (words shown ÷ ENOUGH) to the power `decay`."""

    def __init__(self, chances: Array = DECAY_PRIOR) -> None:
        self.chances = chances
        """Of each of DECAYS."""

    @property
    def decay(self) -> float:
        return float(DECAYS[np.searchsorted(np.cumsum(self.chances), 0.5)])

    def __call__(self, sizes: Array) -> Array:
        return _share_of_enough(sizes) ** self.decay

    def fit(self, state: PoolState, sizes: Array) -> None:
        """An answer is reliable in so far as the other answers predict it. `sizes` are those of the recent ones."""
        if state.thresholds is not None:
            self.chances = np.isclose(DECAYS, DECAY_OF_TAGS).astype(float)
            return
        recent = state.history[-RECENT:]
        is_labelled = [answer.label is not None and query.item in state.targets for query, answer in recent]
        labelled = [query for query, _ in compress(recent, is_labelled)]
        targets = np.array([state.targets[query.item] for query in labelled], dtype=np.int64)
        evidence = np.zeros(len(DECAYS))
        if len(set(targets)) > 1:
            rows = state.pool.rows[np.array([query.item for query in labelled])]
            given = (targets[:, None] == np.unique(targets)).astype(float)
            given -= given.mean(axis=0)
            predicted = _left_out(products(rows, rows), given)
            coverage = _share_of_enough(np.where([it.view == WHOLE for it in labelled], ENOUGH, sizes[is_labelled]))
            reliability = coverage ** DECAYS[:, None]
            agreement, strength = (given * predicted).sum(axis=1), (predicted**2).sum(axis=1)
            noise = given.var(axis=0).sum() / (given.shape[1] - 1)
            fits = HARDNESS * (reliability @ agreement) - HARDNESS**2 * (reliability**2 @ strength) / 2
            # Where no answer would teach much, the size hardly matters, so that case has less say.
            evidence = logsumexp(fits / noise, axis=0, b=HARDNESS_PRIOR * HARDNESS)
        self.chances = softmax(evidence + np.log(DECAY_PRIOR))

    def drawn(self, rng: np.random.Generator) -> Self:
        return type(self)((rng.choice(DECAYS, p=self.chances) == DECAYS).astype(float))

    def snapshot(self) -> State:
        return {"chances": self.chances}

    def restore(self, snapshot: State) -> None:
        self.chances = snapshot["chances"]


def _left_out(kernel: Array, given: Array) -> Array:
    """Return each row's prediction by a ridge regression on all the others, in closed form."""
    kernel = kernel / max(float(np.diag(kernel).mean()), 1e-12)
    inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(kernel)))
    return given - inverse @ given / np.diag(inverse)[:, None]


def _share_of_enough(sizes: Array) -> Array:
    return np.clip(sizes / ENOUGH, 1 / ENOUGH, 1)


@dataclass(frozen=True)
class Snippets:
    """Ways to ask. Texts and features are slow to make, so they are made only for a model that reads them."""

    sizes: Array
    whole: Array
    queries: Callable[[], Sequence[Query]]
    features: Callable[[], Matrix]

    @classmethod
    def of(cls, pool: Pool, queries: Sequence[Query]) -> Self:
        sizes, whole = np.array([q.size for q in queries]), np.array([q.view == WHOLE for q in queries])
        return cls(sizes, whole, lambda: queries, lambda: pool.features.transform([q.text for q in queries]))

    @classmethod
    def by_size(cls, pool: Pool, items: Array, view: View, sizes: Sequence[int]) -> list[Snippets]:
        """Return, for each size, what the view would show of the items."""
        features = cache(lambda: pool.snippets(items, view, sizes))

        def at(place: int, size: int) -> Snippets:
            shown = pool.shown_words(items, view, size)
            whole = shown == pool.words[items]
            return cls(shown, whole, lambda: [pool.query(n, view, size) for n in items], lambda: features()[place])

        return [at(place, size) for place, size in enumerate(sizes)]


class AnnotatorModel:
    """Joins the `cost` and `neutrality` groups. It learns from the history, so an undo or a change needs no care."""

    def __init__(self, cost: CostModel, neutrality: Neutrality) -> None:
        self.cost: Any = cost
        self.neutrality: Any = neutrality
        self.reliability = Reliability()
        self._learns_times, self._judges_length = isinstance(cost, LearnedCost), isinstance(neutrality, SizeCurve)
        self.observed = 0
        """How long the history was at the last `observe`."""
        self._shown: list[Query] = []
        self._shown_features: list[Matrix] = []

    def observe(self, state: PoolState, worth: Array | None = None) -> None:
        """Learn the annotator's times, and when they can tell.

        With the `worth` of the recent questions in average words, that stands for their size, and the annotator's
        reliability is learned too.
        """
        self.observed = len(state.history)
        if self._learns_times:
            timed = [(query, answer.seconds) for query, answer in state.history[-RECENT:] if answer.seconds]
            self.cost.fit_times([query for query, _ in timed], [seconds for _, seconds in timed])
        shown = [query for query, _ in state.history]
        sizes = torch.tensor([query.size for query in shown])
        if worth is not None:
            sizes = torch.cat([sizes[:-RECENT], torch.from_numpy(worth)])
            self.reliability.fit(state, worth)
        answered = torch.tensor([answer.label is not None for _, answer in state.history])
        if self._judges_length:
            self.neutrality.fit_lengths(sizes, torch.tensor([query.view == WHOLE for query in shown]), answered)
        elif shown:
            self.neutrality.fit(self._features_of(shown, state.pool), sizes, answered)

    def seconds(self, snippets: Snippets) -> Array:
        return self.cost.seconds_for(snippets.queries()) if self._learns_times else self.cost.expected(snippets.sizes)

    def chance(self, snippets: Snippets) -> Array:
        sizes = torch.from_numpy(snippets.sizes)
        if self._judges_length:
            return self.neutrality.at_lengths(sizes, torch.from_numpy(snippets.whole)).numpy(force=True)
        return self.neutrality(snippets.features(), sizes).numpy(force=True)

    def drawn(self, rng: np.random.Generator) -> Self:
        """Return a model whose beliefs are drawn from their posteriors, so that a size in doubt gets tried."""
        other = copy.copy(self)
        if self._judges_length:
            other.neutrality = self.neutrality.drawn(rng)
        other.reliability = self.reliability.drawn(rng)
        if self._learns_times:
            other.cost = self.cost.drawn(rng)
        return other

    def diagnostics(self) -> dict[str, float]:
        return diagnostics_of(self.cost)

    def snapshot(self) -> State:
        parts = {"cost": self.cost, "neutrality": self.neutrality, "reliability": self.reliability}
        return {"observed": self.observed, **{name: snapshot_of(part) for name, part in parts.items()}}

    def restore(self, snapshot: State) -> None:
        restored(self.cost, snapshot["cost"])
        self.reliability.restore(snapshot["reliability"])
        self.observed = snapshot["observed"] if restored(self.neutrality, snapshot["neutrality"]) else 0

    def _features_of(self, shown: list[Query], pool: Pool) -> Matrix:
        if shown[: len(self._shown)] != self._shown:
            self._shown, self._shown_features = [], []
        if new := shown[len(self._shown) :]:
            self._shown, self._shown_features = shown, [stack([*self._shown_features, pool.features_of(new)])]
        return self._shown_features[0]
