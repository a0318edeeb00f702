"""How far to trust an answer that was given on a snippet."""

from __future__ import annotations

from typing import Self

import numpy as np
from scipy.special import softmax

from aal.protocols import State
from aal.records import WHOLE, Array
from aal.strategies.pool.distances import products
from aal.strategies.pool.state import PoolState

RECENT = 300  # Answers. An annotator changes over a long day.
ENOUGH = 200  # More words than this are not expected to make an answer any better.
DECAYS = np.linspace(0.075, 1.5, 58)  # No annotator is taken to be as reliable on a snippet as on the whole.
# Most annotators lose little on a snippet, but some mostly guess.
DECAY_PRIOR = 0.75 * softmax(-DECAYS / 0.08) + 0.25 / len(DECAYS)
DECAY_OF_TAGS = 0.5  # A tag may show anywhere, so an answer is worth as much as it has read.
RIDGE = 1.0
HARDNESS = 0.85  # The items asked about are the hard ones, so even true labels follow the predictions only this far.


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

    def fit(self, state: PoolState) -> None:
        """An answer is reliable in so far as the other answers predict it."""
        if state.thresholds is not None:
            self.chances = np.isclose(DECAYS, DECAY_OF_TAGS).astype(float)
            return
        recent = state.history[-RECENT:]
        labelled = [query for query, answer in recent if answer.label is not None and query.item in state.targets]
        targets = np.array([state.targets[query.item] for query in labelled], dtype=np.int64)
        evidence = np.zeros(len(DECAYS))
        if len(set(targets)) > 1:
            rows = state.pool.rows[np.array([query.item for query in labelled])]
            given = (targets[:, None] == np.unique(targets)).astype(float)
            given -= given.mean(axis=0)
            predicted = HARDNESS * _left_out(products(rows, rows), given)
            coverage = _share_of_enough(np.array([ENOUGH if q.view == WHOLE else q.size for q in labelled]))
            reliability = coverage ** DECAYS[:, None]
            agreement, strength = (given * predicted).sum(axis=1), (predicted**2).sum(axis=1)
            noise = given.var(axis=0).sum() / (given.shape[1] - 1)
            evidence = (reliability @ agreement - reliability**2 @ strength / 2) / noise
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
