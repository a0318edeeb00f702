"""Draw a trial's data. It depends on the seed and the trial alone, so that strategies can be compared in pairs."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from aal.data.splits import Splitter
from aal.errors import AalError
from aal.experiment.session import TrialData
from aal.items.kinds import item_set
from aal.oracles.base import Knowledge
from aal.records import UNLABELLED, Array, Dataset, take
from aal.utils import checks
from aal.utils.randomness import generator

SEED_LABELS = {"none": 0, "one": 1, "commonest": 2, "each": None}


class Trials:
    def __init__(
        self,
        dataset: Dataset,
        splitter: Splitter,
        seed: int,
        seed_labels: str | int,
        limit: int | None,
        test_limit: int | None = None,
        oracle_has_own_part: bool = False,
    ) -> None:
        """An oracle's own part is half of what the split holds out. The other half is the test part."""
        self.dataset, self.splitter, self.seed, self.oracle_has_own_part = dataset, splitter, seed, oracle_has_own_part
        self.seed_labels = seed_labels
        if seed_labels not in tuple(SEED_LABELS) and not (type(seed_labels) is int and seed_labels >= 0):
            raise AalError(f"seed_labels must be a whole number or one of {', '.join(SEED_LABELS)}: not {seed_labels}.")
        self.limit = None if limit is None else checks.whole_number("limit", limit, least=2)
        self.test_limit = self.limit if test_limit is None else checks.whole_number("test_limit", test_limit, least=2)
        self._last: TrialData | None = None
        self._last_key = b""

    def draw(self, trial: int) -> TrialData:
        """Successive trials on the same split share their `train` and `test` objects."""
        split = self.splitter.split(self.dataset, self.seed, trial)
        key = split.train.tobytes() + b"|" + (b"" if split.test is None else split.test.tobytes())
        if self._last is None or key != self._last_key:
            self._last, self._last_key = self._gather(split.train, split.test), key
        data = self._last
        count = len(data.train_targets)
        order = np.arange(count) if data.test is None else generator(self.seed, trial, "order").permutation(count)
        if isinstance(self.seed_labels, int):  # The first of a stream, and random items of a pool.
            if self.seed_labels >= count:
                raise AalError(f"seed_labels={self.seed_labels} leaves none of the {count:,} items to ask about.")
            return replace(data, order=order, seeds=order[: self.seed_labels])
        members = data.memberships(data.train_targets[order])
        commonest = np.argsort(-members.sum(axis=0), kind="stable")[: SEED_LABELS[self.seed_labels]]
        firsts = dict.fromkeys(order[members[:, target].argmax()] for target in commonest if members[:, target].any())
        return replace(data, order=order, seeds=np.array(list(firsts), dtype=np.int64))

    def _gather(self, train: Array, test: Array | None) -> TrialData:
        dataset = self.dataset
        items, least = item_set(dataset.items), max(1, dataset.min_words)
        labelled = [item for item in train if dataset.targets[item] != UNLABELLED]
        train = np.array([item for item in labelled if items.is_long_enough(item, least)], dtype=np.int64)
        if not len(train):
            raise AalError(f"No training document has {least} words. Lower dataset.min_words.")
        experience = None
        if test is None:
            train = train[: self.limit]
        else:
            train, (test, experience) = _thinned(train, self.limit), self._held_out(test, items.original)
        pool = take(dataset.items, train)
        knowledge = Knowledge(
            pool,
            None if experience is None else take(dataset.items, experience),
            dataset.targets[[] if experience is None else experience],
            len(dataset.classes),
            None if dataset.answers is None else dataset.answers[train],
        )
        return TrialData(
            train=pool,
            train_targets=dataset.targets[train],
            test=None if test is None else take(dataset.items, test),
            test_targets=dataset.targets[[] if test is None else test],
            classes=dataset.classes,
            columns=dataset.columns,
            positions=train,
            order=train[:0],
            seeds=train[:0],
            knowledge=knowledge,
            spelled_out=dataset.spelled_out,
            tag_sets=dataset.tag_sets,
            suggestions=None if dataset.suggestions is None else dataset.suggestions[train],
        )

    def _held_out(self, items: Array, original: Array) -> tuple[Array, Array]:
        """Return the test part and the oracle's. Copies of an item stay together."""
        if not self.oracle_has_own_part:
            return _thinned(items, self.test_limit), _thinned(items, self.limit)
        half = _thinned(items, (len(items) + 1) // 2)
        own = items[~np.isin(original[items], original[half])]
        if not len(own):
            raise AalError("Too few items are held out for the oracle to have some of its own. Use oracle=perfect.")
        return _thinned(items, min(len(half), self.test_limit or len(half))), _thinned(own, self.limit)


def _thinned(items: Array, limit: int | None) -> Array:
    return items if limit is None else np.sort(np.random.default_rng(0).permutation(items)[:limit])
