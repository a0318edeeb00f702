"""Algorithm 1 of the stream paper."""

from __future__ import annotations

import math

import numpy as np

from aal import checks
from aal.protocols import State
from aal.records import Array
from aal.strategies.stream import criteria
from aal.strategies.stream.committee import Committee, as_bayesian, values_present
from aal.strategies.stream.state import StreamState


class Feedback:
    """Mixes disagreement with novelty, and moves the mix by how much each label changed the model.

    Read literally, the reward is high while labels change the model a lot, so that β, the weight of exploitation,
    starts high and falls. The paper's Figure 3 shows the reverse. So does `reward="settled"`: 1 less the literal one.
    """

    needs_bins = True

    def __init__(
        self,
        rng: np.random.Generator,
        threshold: float = 0.5,
        beta: float = 0.5,
        learning_rate: float = 0.5,
        epsilon: float = 0.1,
        members: int = 3,
        gamma: float = 0.2,
        exploration: str = "novelty",
        reward: str = "settled",
    ) -> None:
        self.threshold: float | None = checks.number("strategy.threshold", threshold, 0, 1)
        self.beta = checks.number("strategy.beta", beta, 0, 1)
        self.learning_rate = checks.positive("strategy.learning_rate", learning_rate)
        self.epsilon = checks.number("strategy.epsilon", epsilon, 0, 0.5)
        self.literal_likelihood = (
            checks.one_of("strategy.exploration", exploration, ("novelty", "literal")) == "literal"
        )
        self.literal_reward = checks.one_of("strategy.reward", reward, ("settled", "literal")) == "literal"
        self.committee = Committee(members, gamma, rng)
        self.reward = 0.0
        self._least, self._most = math.inf, -math.inf
        self._before: Array | None = None

    def refresh(self, state: StreamState) -> None:
        self.committee.draw(as_bayesian(state.model))
        before, after = self._before, self.committee.likelihoods.numpy()
        self._before = after
        if before is None or not state.is_feedback:
            return
        in_use = self.committee.in_use
        if len(before) < len(after):  # A new class had the prior's uniform likelihoods.
            before = np.concatenate([before, np.ones_like(after[len(before) :]) / in_use.sum(axis=1, keepdims=True)])
        change = criteria.symmetric_kl(before[:, in_use], after[:, in_use])
        self._least, self._most = min(self._least, change), max(self._most, change)
        scaled = criteria.rescaled(change, self._least, self._most)
        self.reward = scaled if self.literal_reward else 1 - scaled
        self.beta = criteria.next_beta(self.beta, self.reward, self.learning_rate, self.epsilon)

    def scores(self, features: Array) -> Array:
        log_likelihood, votes = self.committee(features)
        if self.literal_likelihood:
            exploration = criteria.likelihood(log_likelihood)
        else:
            exploration = criteria.novelty(log_likelihood, values_present(features))
        return criteria.mix(self.beta, criteria.disagreement(votes), exploration)

    def diagnostics(self) -> dict[str, float]:
        return {"beta": self.beta, "reward": self.reward}

    def snapshot(self) -> State:
        changes = [self._least, self._most]
        return {"beta": self.beta, "reward": self.reward, "changes": changes, "committee": self.committee.snapshot()}

    def restore(self, snapshot: State) -> None:
        self.beta, self.reward = snapshot["beta"], snapshot["reward"]
        self._least, self._most = snapshot["changes"]
        self.committee.restore(snapshot["committee"])
