"""The stream paper's two pool baselines, which learn from feedback which criterion to follow."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import torch

from aal.protocols import State
from aal.records import Array, Query
from aal.strategies.pool.distances import nearest_distance
from aal.strategies.pool.state import PoolState
from aal.strategies.pool.whole import entropy
from aal.utils import checks

MOST_ROUNDS = 16  # Enough for every question that a team has open.


class Rounds:
    """Choices that are waiting for their feedback. One that nobody answers teaches nothing."""

    def __init__(self) -> None:
        self.waiting: list[State] = []

    def add(self, queries: list[Query], **facts: object) -> None:
        self.waiting = [*self.waiting[1 - MOST_ROUNDS :], {"items": [query.item for query in queries], **facts}]

    def answered(self, state: PoolState) -> Iterator[State]:
        """Yield, and forget, the rounds with an answer that the student has had its chance to learn from."""
        for waiting in list(self.waiting):
            if any(item in state.targets or item in state.unanswered for item in waiting["items"]):
                self.waiting = [other for other in self.waiting if other is not waiting]
                yield waiting


class Exploration:
    """Osugi, Kun and Scott 2005: a coin chooses between the smallest margin and the farthest item.

    The coin favours exploring for as long as exploring turns the model's predictions.

    Args:
        rng: The source of every random choice.
        learning_rate: A factor on the chance of exploring, applied at each update.
        epsilon: That chance stays between this and 1 less this.
        subsample: How many random items are scored for each choice.
    """

    needs_one_class = True

    def __init__(
        self, rng: np.random.Generator, learning_rate: float = 1.0, epsilon: float = 0.1, subsample: int = 2_500
    ) -> None:
        self.rng, self.subsample = rng, checks.whole_number("strategy.subsample", subsample)
        self.learning_rate = checks.positive("strategy.learning_rate", learning_rate)
        self.epsilon = checks.number("strategy.epsilon", epsilon, 0, 0.5)
        self.chance = 1 - self.epsilon
        self._rounds = Rounds()

    def select(self, state: PoolState, count: int) -> list[Query]:
        items = state.subsample(max(self.subsample, count), self.rng)
        if not len(items):
            return []
        for past in self._rounds.answered(state):
            self._reward(past["before"], state.probabilities(past["watched"]).numpy())
        probabilities = state.probabilities(items).numpy()
        explores = self.rng.random() < self.chance
        scores = _remoteness(state, items) if explores else -_margin(probabilities)
        queries = [state.pool.query(item) for item in items[np.argsort(-scores, kind="stable")[:count]]]
        if explores:
            self._rounds.add(queries, watched=items, before=probabilities)
        return queries

    def diagnostics(self) -> dict[str, float]:
        return {"exploration": self.chance}

    def snapshot(self) -> State:
        return {"chance": self.chance, "rounds": self._rounds.waiting}

    def restore(self, snapshot: State) -> None:
        self.chance, self._rounds.waiting = snapshot["chance"], snapshot["rounds"]

    def _reward(self, before: Array, after: Array) -> None:
        cosine = 0.0
        if before.shape == after.shape:
            before, after = before - 1 / before.shape[1], after - 1 / after.shape[1]  # Signed, as an SVM's outputs are.
            cosine = float((before * after).sum() / max(np.linalg.norm(before) * np.linalg.norm(after), 1e-12))
        self.chance = max(
            min(self.chance * self.learning_rate * math.exp(3 - 4 * cosine), 1 - self.epsilon), self.epsilon
        )


class Comb:
    """Baram, El-Yaniv and Luz 2004: EXP4 weighs three experts, rewarded by the entropy of the predicted classes.

    The experts are the smallest margin, the farthest item, and, for their costly error reduction, the greatest entropy.

    Args:
        rng: The source of every random choice.
        sharpness: How strongly an expert's advice favours the items that it rates highest.
        gamma: The share of the choice that is left to chance. It is also the step size of the experts' weights.
        subsample: How many random items are scored for each choice.
    """

    needs_one_class = True

    def __init__(
        self, rng: np.random.Generator, sharpness: float = 100.0, gamma: float = 0.1, subsample: int = 2_500
    ) -> None:
        self.rng, self.subsample = rng, checks.whole_number("strategy.subsample", subsample)
        self.sharpness = checks.positive("strategy.sharpness", sharpness)
        self.gamma = checks.number("strategy.gamma", checks.positive("strategy.gamma", gamma), 0, 1)
        self.log_weights = np.zeros(3)
        self._rounds = Rounds()

    def select(self, state: PoolState, count: int) -> list[Query]:
        items = state.subsample(max(self.subsample, count), self.rng)
        if not len(items):
            return []
        for past in self._rounds.answered(state):
            gain = math.exp(_class_entropy(state.probabilities(past["watched"]))) - math.exp(past["before"])
            self.log_weights += self.gamma * past["credit"] * (gain - (1 - math.e)) / (2 * math.e - 2)
        probabilities = state.probabilities(items)
        ratings = np.array([-_margin(probabilities.numpy()), _remoteness(state, items), entropy(probabilities)], float)
        spread = np.maximum(np.ptp(ratings, axis=1, keepdims=True), 1e-12)
        advice = np.exp(self.sharpness * (ratings - ratings.max(axis=1, keepdims=True)) / spread)
        # The effective pool: what some expert rates near its best.
        effective = np.argsort(-advice.max(axis=0), kind="stable")[: max(count, int((advice.max(axis=0) > 0.05).sum()))]
        advice = advice[:, effective] / advice[:, effective].sum(axis=1, keepdims=True)
        chances = (1 - self.gamma) * self._weights() @ advice + self.gamma / len(effective)
        drawn = self.rng.choice(len(effective), min(count, len(effective)), replace=False, p=chances / chances.sum())
        credit = (advice[:, drawn] / chances[drawn]).mean(axis=1) / len(effective)
        queries = [state.pool.query(item) for item in items[effective[drawn]]]
        self._rounds.add(queries, watched=items, before=_class_entropy(probabilities), credit=credit)
        return queries

    def diagnostics(self) -> dict[str, float]:
        return dict(zip(("margin", "farthest", "entropy"), self._weights().tolist(), strict=True))

    def snapshot(self) -> State:
        return {"log_weights": self.log_weights, "rounds": self._rounds.waiting}

    def restore(self, snapshot: State) -> None:
        self.log_weights, self._rounds.waiting = snapshot["log_weights"].copy(), snapshot["rounds"]

    def _weights(self) -> Array:
        weights = np.exp(self.log_weights - self.log_weights.max())
        return weights / weights.sum()


def _margin(probabilities: Array) -> Array:
    ranked = np.sort(probabilities, axis=1)
    return ranked[:, -1] - ranked[:, -min(2, ranked.shape[1])]


def _remoteness(state: PoolState, items: Array) -> Array:
    return nearest_distance(state.pool.rows[items], state.pool.rows[np.fromiter(state.targets, dtype=np.int64)])


def _class_entropy(probabilities: torch.Tensor) -> float:
    """The entropy of the shares of the predicted classes, from 0 to 1."""
    shares = torch.bincount(probabilities.argmax(dim=1)) / len(probabilities)
    return float(torch.special.entr(shares).sum()) / math.log(max(2, probabilities.shape[1]))
