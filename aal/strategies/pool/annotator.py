"""What the answers so far say about an annotator: their time, their "can't tell", and how far to trust a snippet."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, softmax

from aal.costs.learned import LearnedCost, effort
from aal.records import WHOLE, Array, Query
from aal.strategies.pool.distances import products
from aal.strategies.pool.state import PoolState

RECENT = 300
TYPICAL, ENOUGH = 25, 200  # Words. More than ENOUGH is not expected to make an answer any better.
ANSWER_PRIOR, ANSWER_SPREAD = np.array([0.8, 0.8, 0.0]), np.array([1.5, 0.7, 0.7])
NEWTON_STEPS = 8
DECAYS = np.linspace(0.075, 1.5, 58)  # No annotator is taken to be as reliable on a snippet as on the whole.
# Most annotators lose little on a snippet, but some mostly guess.
DECAY_PRIOR = 0.75 * softmax(-DECAYS / 0.08) + 0.25 / len(DECAYS)
RIDGE = 1.0
HARDNESS = 0.85  # The items asked about are the hard ones, so even true labels follow the predictions only this far.


class Annotator:
    def __init__(self) -> None:
        self.cost = LearnedCost()
        self.answer_weights, self.answer_covariance = ANSWER_PRIOR, np.diag(ANSWER_SPREAD**2)
        self.decay_chances = DECAY_PRIOR

    def learn(self, state: PoolState) -> None:
        history = state.history[-RECENT:]
        timed = [(query, answer.seconds) for query, answer in history if answer.seconds]
        self.cost.fit([effort(query.text, query.size) for query, _ in timed], [seconds for _, seconds in timed])
        answered = np.array([answer.label is not None for _, answer in history])
        self._learn_answering(_answer_features([query for query, _ in history]), answered)
        self._learn_trust(state, [query for query, answer in history if answer.label is not None])

    def worth(self, options: Sequence[Query], rng: np.random.Generator | None) -> Array:
        """Return the information per second of each way to ask. With `rng`, the beliefs are drawn from their
        posteriors, so that a size in doubt is tried now and then.
        """
        weights, decay = self.answer_weights, self.decay
        if rng is not None:
            weights = rng.multivariate_normal(weights, self.answer_covariance)
            decay = rng.choice(DECAYS, p=self.decay_chances)
        chance = expit(_answer_features(options) @ weights)
        seconds = self.cost.expected([effort(query.text, query.size) for query in options], rng)
        # Under label noise, the labels needed grow with the inverse square of the answers' reliability.
        return chance * _share_of_enough(options) ** (2 * decay) / seconds

    @property
    def decay(self) -> float:
        """An answer's reliability is taken to be (words shown ÷ ENOUGH) to this power."""
        return float(DECAYS[np.searchsorted(np.cumsum(self.decay_chances), 0.5)])

    def _learn_answering(self, rows: Array, answered: Array) -> None:
        """Bayesian logistic regression, by Laplace's approximation."""
        weights = ANSWER_PRIOR
        for _ in range(NEWTON_STEPS):
            chance = expit(rows @ weights)
            # The floor damps the step, which would overshoot after a run of equal outcomes.
            curvature = rows.T * np.maximum(chance * (1 - chance), 0.1) @ rows + np.diag(ANSWER_SPREAD**-2)
            slope = rows.T @ (answered - chance) - (weights - ANSWER_PRIOR) / ANSWER_SPREAD**2
            weights = weights + np.linalg.solve(curvature, slope)
        self.answer_weights, self.answer_covariance = weights, np.linalg.inv(curvature)

    def _learn_trust(self, state: PoolState, labelled: list[Query]) -> None:
        """An answer is reliable in so far as the other answers predict it."""
        labelled = [query for query in labelled if query.item in state.targets]
        targets = np.array([state.targets[query.item] for query in labelled], dtype=np.int64)
        evidence = np.zeros(len(DECAYS))
        if len(set(targets)) > 1:
            rows = state.pool.rows[np.array([query.item for query in labelled])]
            given = (targets[:, None] == np.unique(targets)).astype(float)
            given -= given.mean(axis=0)
            predicted = HARDNESS * _left_out(products(rows, rows), given)
            coverage = np.where([query.view == WHOLE for query in labelled], 1.0, _share_of_enough(labelled))
            reliability = coverage ** DECAYS[:, None]
            agreement, strength = (given * predicted).sum(axis=1), (predicted**2).sum(axis=1)
            noise = given.var(axis=0).sum() / (given.shape[1] - 1)
            evidence = (reliability @ agreement - reliability**2 @ strength / 2) / noise
        self.decay_chances = softmax(evidence + np.log(DECAY_PRIOR))


def _left_out(kernel: Array, given: Array) -> Array:
    """Return each row's prediction by a ridge regression on all the others, in closed form."""
    kernel = kernel / max(float(np.diag(kernel).mean()), 1e-12)
    inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(kernel)))
    return given - inverse @ given / np.diag(inverse)[:, None]


def _answer_features(queries: Sequence[Query]) -> Array:
    rows = [(1.0, np.log(min(max(query.size, 1), 2 * ENOUGH) / TYPICAL), query.view == WHOLE) for query in queries]
    return np.array(rows).reshape(-1, 3)


def _share_of_enough(queries: Sequence[Query]) -> Array:
    return np.clip([query.size / ENOUGH for query in queries], 1 / ENOUGH, 1)
