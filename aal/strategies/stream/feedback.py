"""Algorithm 1 of the stream paper."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from aal.protocols import State
from aal.records import Array
from aal.strategies.stream import criteria
from aal.strategies.stream.committee import Committee, checked_threshold
from aal.strategies.stream.state import StreamState
from aal.utils import checks

REWARDS = ("relative", "settled", "literal")
RECENT_CHANGES = 10
LEAST_CHANGE = 1e-12  # A row of missing values changes no likelihood.


class Feedback:
    """Mixes disagreement with novelty, and moves the mix by how much each label changed the model.

    The defaults here serve settings that were stored without them. Today's are in conf/strategy/feedback.yaml.

    Args:
        rng: The source of every random choice.
        threshold: Rows that score at least this are asked about. With None it moves, so that the questions last as long
            as the stream.
        beta: The share of disagreement in the score, at the start.
        learning_rate: After each label, β is multiplied by this and by exp(reward) (equation 8).
        epsilon: β stays between this and 1 less this.
        members: The size of the committee, whose members are drawn from the model's posterior.
        gamma: What is added to each of a member's draws before they are normalised. More makes the members smoother.
        exploration: The reading of equation 6. "surprise" compares a row with a typical one of each class, "novelty" is
            1 less the geometric mean of its likelihood, and "literal" is the equation as printed.
        reward: The reading of equation 11. "relative" compares a change with the last ten, "literal" is the equation as
            printed, and "settled" is 1 less that.
    """

    needs_bins = True

    def __init__(
        self,
        rng: np.random.Generator,
        threshold: float | None = 0.5,
        beta: float = 0.5,
        learning_rate: float = 0.5,
        epsilon: float = 0.1,
        members: int = 3,
        gamma: float = 0.2,
        exploration: str = "novelty",
        reward: str = "settled",
    ) -> None:
        self.threshold: float | None = checked_threshold(threshold)
        self.threshold_gives_way = threshold is None
        self.beta = checks.number("strategy.beta", beta, 0, 1)
        self.learning_rate = checks.positive("strategy.learning_rate", learning_rate)
        self.epsilon = checks.number("strategy.epsilon", epsilon, 0, 0.5)
        self.reading = checks.one_of("strategy.reward", reward, REWARDS)
        self.committee = Committee(members, gamma, rng, exploration)
        self.reward = 0.0
        self._least, self._most = math.inf, -math.inf
        self._recent: deque[float] = deque(maxlen=RECENT_CHANGES)
        self._before: Array | None = None

    def refresh(self, state: StreamState) -> None:
        self.committee.draw(state)
        before, after = self._before, self.committee.likelihoods
        self._before = after
        if before is None or not state.is_feedback:
            return
        in_use = self.committee.in_use
        if len(before) < len(after):  # A new class had the prior's uniform likelihoods.
            before = np.concatenate([before, np.ones_like(after[len(before) :]) / in_use.sum(axis=1, keepdims=True)])
        change = criteria.symmetric_kl(before[:, in_use], after[:, in_use])
        self.reward = self._reward(change, labels=int(state.times.max()) + 1)
        self.beta = criteria.next_beta(self.beta, self.reward, self.learning_rate, self.epsilon)

    def scores(self, features: Array) -> Array:
        exploration, votes = self.committee(features)
        return criteria.mix(self.beta, criteria.disagreement(votes), exploration)

    def diagnostics(self) -> dict[str, float]:
        return {"beta": self.beta, "reward": self.reward}

    def snapshot(self) -> State:
        changes = {"changes": [self._least, self._most], "recent": list(self._recent)}
        return {"beta": self.beta, "reward": self.reward, **changes, "committee": self.committee.snapshot()}

    def restore(self, snapshot: State) -> None:
        self.beta, self.reward = snapshot["beta"], snapshot["reward"]
        self._least, self._most = snapshot["changes"]
        self._recent = deque(snapshot["recent"], RECENT_CHANGES)
        self.committee.restore(snapshot["committee"])

    def _reward(self, change: float, labels: int) -> float:
        if self.reading == "relative":
            # The nth label is an nth of the evidence. Unless that is made up for, the reward only tells the time.
            change = max(change * labels, LEAST_CHANGE)
            reward = criteria.relative(change, self._recent)
            self._recent.append(change)
            return reward
        self._least, self._most = min(self._least, change), max(self._most, change)
        scaled = criteria.rescaled(change, self._least, self._most)
        return scaled if self.reading == "literal" else 1 - scaled
