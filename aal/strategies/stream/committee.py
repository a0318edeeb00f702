"""A naive Bayes model and a committee drawn from its posterior, ready to score rows."""

from __future__ import annotations

from typing import Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor

from aal import checks
from aal.errors import AalError
from aal.models.lookup import Lookup, softmax
from aal.protocols import State
from aal.records import Array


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
    def __init__(self, members: int, gamma: float, rng: np.random.Generator) -> None:
        self.members = checks.whole_number("strategy.members", members, least=2)
        self.gamma = checks.number("strategy.gamma", gamma)
        self.generator = torch.Generator().manual_seed(int(rng.integers(2**63)))
        self._before_draw = self.generator.get_state()

    def draw(self, model: Bayesian) -> None:
        self.likelihoods, self.log_prior = model.likelihoods().cpu(), model.log_prior().cpu().numpy()[:, None]
        self.in_use = model.bins_in_use()
        self._before_draw = self.generator.get_state()
        drawn = model.committee(self.members, self.gamma, self.generator).cpu()
        self.lookup = Lookup(torch.cat([self.likelihoods[None], drawn]))

    def snapshot(self) -> State:
        """A resumed learner refreshes its strategy, which then draws the present members again."""
        return {"generator": self._before_draw.numpy()}

    def restore(self, snapshot: State) -> None:
        self._before_draw = torch.tensor(snapshot["generator"])
        self.generator.set_state(self._before_draw)

    def __call__(self, bins: Array) -> tuple[Array, Array]:
        """Return the model's log p(row | class), and each member's p(class | row)."""
        log_likelihood = self.lookup(bins)
        return log_likelihood[0], softmax(log_likelihood[1:] + self.log_prior)


def as_bayesian(model: object) -> Bayesian:
    if not isinstance(model, Bayesian):
        raise AalError("This strategy needs model=naive_bayes. strategy=stream_recommended works with any model.")
    return model


def values_present(bins: Array) -> Array:
    return np.add.reduce(bins >= 0, axis=1)
