"""What the simulation loop drives: one learner on one trial's data."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import compress
from typing import Any, Protocol

import numpy as np

from aal.learners.predictor import Predictor
from aal.oracles.base import Knowledge
from aal.records import Answer, Array, Items, Query


@dataclass(frozen=True)
class TrialData:
    """One trial's items. Targets index `classes`, and are for the session and the oracle, never for the learner."""

    train: Items
    train_targets: Array
    test: Items | None
    """None under test-then-train."""
    test_targets: Array
    classes: tuple[str, ...]
    columns: tuple[str, ...]
    positions: Array
    """Where each item of `train` stands in the data set."""
    order: Array
    """Indices into `train`, in the order in which a stream passes."""
    seeds: Array
    """Indices into `train` whose labels are free."""
    knowledge: Knowledge
    """For the oracle alone."""
    spelled_out: tuple[str, ...] = ()
    tag_sets: Array | None = None
    """As a data set's. If there are any, the targets index them."""
    suggestions: Array | None = None
    """Another model's targets for `train`."""

    def label(self, target: int) -> Any:
        return self.classes[target] if self.tag_sets is None else list(compress(self.classes, self.tag_sets[target]))

    def memberships(self, targets: Array) -> Array:
        """Return whether each of these targets has each class."""
        return targets[:, None] == np.arange(len(self.classes)) if self.tag_sets is None else self.tag_sets[targets]


@dataclass(frozen=True)
class Predictions:
    """Probabilities of shape (items, all the data set's classes), beside the true targets."""

    probabilities: Array
    targets: Array
    thresholds: Array | None = None
    """With several tags an item, `targets` has the shape of the probabilities."""

    @classmethod
    def aligned(cls, probabilities: Array, known: list, classes: tuple[str, ...], targets: Array) -> Predictions:
        """Put a learner's columns, named by `known`, in the data set's order. A class that it lacks gets 0."""
        full = np.zeros((len(probabilities), len(classes)))
        full[:, [classes.index(label) for label in known]] = probabilities
        return cls(full, targets)


class Session(Protocol):
    def ask(self) -> Query | None:
        """Return the next question, whose item indexes `TrialData.train`, or None when the data has run out."""

    def tell(self, query: Query, answer: Answer) -> None: ...

    def finish(self) -> dict[str, float]:
        """End the trial, and return any baselines to report beside it."""

    def predictions(self) -> Predictions:
        """Predict the test part; under test-then-train, return the predictions made so far."""

    def goal_scores(self) -> dict[str, float | None]:
        """Return the scores that a goal adds to the curve."""

    def outcome(self) -> dict[str, float | None]:
        """Return what is measured only at the end."""

    def diagnostics(self) -> dict[str, float]:
        """Return the strategy's own numbers, for TensorBoard and diagnostics.csv."""

    def predictor(self) -> Predictor: ...
