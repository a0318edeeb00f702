"""Divide a data set into the items that a learner may ask about and the items that it is tested on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from aal.errors import AalError
from aal.items.kinds import item_set
from aal.records import UNLABELLED, Array, Dataset
from aal.utils import checks


@dataclass(frozen=True)
class Split:
    """Indices into a data set.

    Args:
        train: The items that the learner may ask about.
        test: The items that it is scored on. With None, each item is predicted before the learner may ask about it.
    """

    train: Array
    test: Array | None


@runtime_checkable
class Splitter(Protocol):
    def split(self, dataset: Dataset, seed: int, trial: int) -> Split: ...


class Published:
    """The data set's own split."""

    def split(self, dataset: Dataset, seed: int, trial: int) -> Split:
        if dataset.is_test is None:
            raise AalError("This data set has no published split. Use split=holdout.")
        return Split(np.flatnonzero(~dataset.is_test), np.flatnonzero(dataset.is_test))


@dataclass
class Holdout:
    """A stratified random split.

    Args:
        test_share: The share of each class that is held out.
        fixed: Whether every trial and seed gets the same split, rather than a new one.
    """

    test_share: float
    fixed: bool = False

    def __post_init__(self) -> None:
        checks.number("split.test_share", self.test_share, 0.01, 0.99)

    def split(self, dataset: Dataset, seed: int, trial: int) -> Split:
        groups, targets = _distinct_items(dataset)
        rng = np.random.default_rng(0 if self.fixed else [seed, trial])
        in_test = np.zeros(len(targets), dtype=bool)
        for target in np.unique(targets):
            members = rng.permutation(np.flatnonzero(targets == target))
            in_test[members[: min(round(self.test_share * len(members)), len(members) - 1)]] = True
        return _split_by(dataset, in_test[groups])


@dataclass
class CrossValidation:
    """Stratified folds. Each trial tests on the next fold, and the folds are drawn again when all are used.

    Args:
        folds: How many parts the data is cut into.
    """

    folds: int

    def __post_init__(self) -> None:
        checks.whole_number("split.folds", self.folds, least=2)

    def split(self, dataset: Dataset, seed: int, trial: int) -> Split:
        groups, targets = _distinct_items(dataset)
        repeat, fold = divmod(trial, self.folds)
        by_class = np.lexsort((np.random.default_rng([seed, repeat]).random(len(targets)), targets))
        return _split_by(dataset, np.isin(groups, by_class[fold :: self.folds]))


class NoTest:
    """For a goal that is about the pool itself. A published test part is left out of it."""

    def split(self, dataset: Dataset, seed: int, trial: int) -> Split:
        is_test = np.zeros(len(dataset.targets), dtype=bool) if dataset.is_test is None else dataset.is_test
        return Split(np.flatnonzero((dataset.targets != UNLABELLED) & ~is_test), np.zeros(0, dtype=np.int64))


class TimeOrder:
    """Test, then train, on every item in the data set's order."""

    def split(self, dataset: Dataset, seed: int, trial: int) -> Split:
        return Split(np.flatnonzero(dataset.targets != UNLABELLED), None)


def _distinct_items(dataset: Dataset) -> tuple[Array, Array]:
    """Return each item's group of identical items, and each group's class. A group is never divided.

    StratifiedGroupKFold does the like, but would change which rows a seed puts in a split.
    """
    firsts, groups = np.unique(item_set(dataset.items).original, return_inverse=True)
    targets = np.full(len(firsts), UNLABELLED)
    np.maximum.at(targets, groups, dataset.targets)
    # Most combinations of tags are too rare to be shared out.
    return groups, targets if dataset.tag_sets is None else targets.clip(max=0)


def _split_by(dataset: Dataset, in_test: Array) -> Split:
    labelled = dataset.targets != UNLABELLED
    split = Split(np.flatnonzero(labelled & ~in_test), np.flatnonzero(labelled & in_test))
    if not len(split.train) or not (labelled & in_test).any():
        raise AalError(f"{labelled.sum()} labelled items are too few to split for training and testing. Add more.")
    return split
