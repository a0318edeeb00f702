"""A naive Bayes model and a committee drawn from its posterior, ready to score rows."""

from __future__ import annotations

import numpy as np
import torch

from aal import checks
from aal.errors import AalError
from aal.models.lookup import Lookup, softmax
from aal.models.naive_bayes import NaiveBayes
from aal.protocols import Classifier
from aal.records import Array


class Committee:
    def __init__(self, members: int, gamma: float, rng: np.random.Generator) -> None:
        self.members = checks.whole_number("strategy.members", members, least=2)
        self.gamma = checks.number("strategy.gamma", gamma)
        self.generator = torch.Generator().manual_seed(int(rng.integers(2**63)))

    def draw(self, model: Classifier) -> None:
        bayes = as_naive_bayes(model)
        self.likelihoods, self.log_prior = bayes.likelihoods(), bayes.log_prior()[:, None]
        self.in_use = bayes.support.numpy() > 0
        drawn = bayes.committee(self.members, self.gamma, self.generator)
        self.lookup = Lookup(torch.cat([self.likelihoods[None], drawn]))

    def __call__(self, bins: Array) -> tuple[Array, Array]:
        """Return the model's log p(row | class), and each member's p(class | row)."""
        log_likelihood = self.lookup(bins)
        return log_likelihood[0], softmax(log_likelihood[1:] + self.log_prior)


def as_naive_bayes(model: Classifier) -> NaiveBayes:
    if not isinstance(model, NaiveBayes):
        raise AalError("This strategy needs model=naive_bayes. strategy=stream_recommended works with any model.")
    return model


def values_present(bins: Array) -> Array:
    return np.add.reduce(bins >= 0, axis=1)
