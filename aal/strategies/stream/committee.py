"""A naive Bayes model and a committee drawn from its posterior, ready to score rows."""

from __future__ import annotations

import math
from typing import Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor

from aal.errors import AalError
from aal.models.lookup import Lookup
from aal.protocols import State
from aal.records import Array
from aal.strategies.stream import criteria
from aal.strategies.stream.state import StreamState
from aal.utils import checks

EXPLORATIONS = ("surprise", "novelty", "literal")
PAPERS_THRESHOLD = 0.5
FEW_ROWS = 8


@runtime_checkable
class Bayesian(Protocol):
    """What the stream paper's strategies need of a model. `NaiveBayes` explains each."""

    categories: int
    alpha: float

    def likelihoods(self) -> Tensor: ...

    def bins_in_use(self) -> Array: ...

    def log_prior(self) -> Tensor: ...

    def committee(self, members: int, gamma: float, generator: torch.Generator) -> Tensor: ...


class Committee:
    def __init__(self, members: int, gamma: float, rng: np.random.Generator, exploration: str = "novelty") -> None:
        self.members = checks.whole_number("strategy.members", members, least=2)
        self.gamma = checks.number("strategy.gamma", gamma)
        self.exploration = checks.one_of("strategy.exploration", exploration, EXPLORATIONS)
        self.generator = torch.Generator().manual_seed(int(rng.integers(2**63)))
        self._before_draw = self.generator.get_state()

    def draw(self, state: StreamState) -> None:
        model = as_bayesian(state.model)
        own, self.in_use = model.likelihoods(), model.bins_in_use()
        self.likelihoods, self.log_prior = own.numpy(force=True), model.log_prior()[:, None].numpy(force=True)
        self.log_counts = self.log_prior + math.log(len(state.targets))
        self._before_draw = self.generator.get_state()
        drawn = model.committee(self.members, self.gamma, self.generator)
        if self.exploration == "surprise":
            own = own.new_tensor(criteria.against_typical(self.likelihoods, self.in_use))
        self.lookup = Lookup(torch.cat([own[None], drawn]))

    def snapshot(self) -> State:
        """A resumed learner refreshes its strategy, which then draws the present members again."""
        return {"generator": self._before_draw.numpy()}

    def restore(self, snapshot: State) -> None:
        self._before_draw = torch.tensor(snapshot["generator"])
        self.generator.set_state(self._before_draw)

    def __call__(self, bins: Array) -> tuple[Array, Array]:
        """Return each row's score for exploration, and each member's p(class | row)."""
        sums = self.lookup.on_the_host(bins) if len(bins) <= FEW_ROWS else self.lookup(bins).numpy(force=True)
        own, joint = sums[0], sums[1:] + self.log_prior
        votes = np.exp(joint - np.logaddexp.reduce(joint, axis=1, keepdims=True))
        if self.exploration == "surprise":
            return criteria.surprise(own, self.log_counts), votes
        if self.exploration == "literal":
            return criteria.likelihood(own), votes
        return criteria.novelty(own, np.add.reduce(bins >= 0, axis=1)), votes


def as_bayesian(model: object) -> Bayesian:
    if not isinstance(model, Bayesian):
        raise AalError("This strategy needs model=naive_bayes. strategy=stream_recommended works with any model.")
    return model


def checked_threshold(threshold: float | None) -> float:
    return PAPERS_THRESHOLD if threshold is None else checks.number("strategy.threshold", threshold, 0, 1)
