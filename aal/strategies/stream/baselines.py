"""The stream strategies that the paper compares itself with, and random sampling."""

from __future__ import annotations

import numpy as np
import torch

from aal.models.lookup import Lookup
from aal.models.naive_bayes import NaiveBayes
from aal.protocols import State
from aal.records import Array
from aal.strategies.stream import criteria
from aal.strategies.stream.committee import Committee, as_bayesian, checked_threshold
from aal.strategies.stream.state import StreamState
from aal.utils import checks


class StreamRandom:
    threshold: float | None = None

    def refresh(self, state: StreamState) -> None:
        """The model plays no part."""

    def scores(self, features: Array) -> Array:
        return np.zeros(len(features))  # The learner breaks ties at random.


class FixedMix:
    """Mixes the entropy of a committee's votes with novelty, at a fixed weight.

    Args:
        rng: The source of every random choice.
        weight: The share of the vote entropy: 0 is the paper's low-likelihood, 1 qbc-entropy and 0.5 low-lik+qbc.
        threshold: Rows that score at least this are asked about. With None it moves, so that the questions last as long
            as the stream.
        members: The size of the committee, whose members are drawn from the model's posterior.
        gamma: What is added to each of a member's draws before they are normalised. More makes the members smoother.
        exploration: The reading of equation 6. "surprise" compares a row with a typical one of each class, "novelty" is
            1 less the geometric mean of its likelihood, and "literal" is the equation as printed.
    """

    needs_bins = True

    def __init__(
        self,
        rng: np.random.Generator,
        weight: float,
        threshold: float | None = 0.5,
        members: int = 3,
        gamma: float = 0.2,
        exploration: str = "novelty",
    ) -> None:
        self.weight = checks.number("strategy.weight", weight, 0, 1)
        self.threshold: float | None = checked_threshold(threshold)
        self.threshold_gives_way = threshold is None
        self.committee = Committee(members, gamma, rng, exploration)

    def refresh(self, state: StreamState) -> None:
        self.committee.draw(state)

    def scores(self, features: Array) -> Array:
        exploration, votes = self.committee(features)
        return criteria.mix(self.weight, criteria.vote_entropy(votes), exploration)

    def snapshot(self) -> State:
        return self.committee.snapshot()

    def restore(self, snapshot: State) -> None:
        self.committee.restore(snapshot)


class MinimalVariance:
    """After Zhu et al. 2007: asks where an ensemble, with one member for each recent chunk, varies the most.

    Their learner keeps a chunk of rows to choose from. Here a chunk is a run of labels, and each row is judged at once.

    Args:
        members: The size of the ensemble.
        chunk: The most labels that one member learns from.
    """

    needs_bins = True
    threshold: float | None = None

    def __init__(self, members: int = 5, chunk: int = 50) -> None:
        self.members = checks.whole_number("strategy.members", members, least=2)
        self.chunk = checks.whole_number("strategy.chunk", chunk)

    def refresh(self, state: StreamState) -> None:
        model = as_bayesian(state.model)
        self.log_prior = model.log_prior()[:, None]
        recent = np.argsort(state.times)[-self.members * self.chunk :]
        features, targets = state.features[recent], state.targets[recent]
        ensemble = [
            NaiveBayes(model.categories, model.alpha, device=self.log_prior.device) for _ in range(self.members)
        ]
        for member, chunk in zip(ensemble, np.array_split(np.arange(len(recent)), self.members), strict=True):
            member.fit(features[chunk], torch.from_numpy(targets[chunk]), state.classes)
        self.lookup = Lookup(torch.stack([member.likelihoods() for member in ensemble]))
        # Weights in inverse proportion to the members' error variances give the ensemble its least variance.
        errors = self._votes(features) - (targets == np.arange(state.classes)[:, None])
        precision = 1 / ((errors**2).mean(axis=(1, 2)) + 1e-9)
        self.weights = (precision / precision.sum())[:, None, None]

    def scores(self, features: Array) -> Array:
        votes = self._votes(features)
        return (self.weights * (votes - (self.weights * votes).sum(axis=0)) ** 2).sum(axis=(0, 1))

    def _votes(self, features: Array) -> Array:
        return (self.lookup(features) + self.log_prior).softmax(dim=1).numpy(force=True)
