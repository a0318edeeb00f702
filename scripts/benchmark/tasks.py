"""Pools with a test part, and a truthful annotator, for the goals' benchmarks."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from aal.config.assemble import Assembler, pool_settings
from aal.config.build import Builder
from aal.config.compose import compose
from aal.experiment.trials import Trials
from aal.items.kinds import item_set
from aal.records import UNLABELLED, take

RARE = 0.03


@dataclass
class Task:
    pool: object
    assembler: Assembler
    classes: list
    labels: np.ndarray
    test: object
    test_labels: np.ndarray

    def learner(self, seed: int):
        return self.assembler.simulated_learner(self.pool, self.classes, seed)

    def answer(self, learner) -> bool:
        """Answer one question, if there is one."""
        if query := learner.ask():
            learner.tell(query, self.labels[query.item], 3 + (query.size or 0) / 8)
        return query is not None


@cache
def loaded(name: str):
    return Builder(compose([f"dataset={name}"]))("dataset").load()


def task(name: str, size: int, test_size: int, *overrides: str, draw: int = 0) -> Task:
    """`rare_NAME` is that data set with its last class thinned to 3%. Each `draw` is another sample."""
    dataset = loaded(name.removeprefix("rare_"))
    is_usable = item_set(dataset.items).askable & (dataset.targets != UNLABELLED)
    rows = np.random.default_rng(draw).permutation(np.flatnonzero(is_usable))
    if name.startswith("rare_"):
        is_last = dataset.targets[rows] == len(dataset.classes) - 1
        chance = RARE / (1 - RARE) * (~is_last).sum() / is_last.sum()
        rows = rows[~is_last | (np.random.default_rng(draw).random(len(rows)) < chance)]
    train, test = rows[:size], rows[size : size + test_size]
    items, labels = item_set(take(dataset.items, train)), np.array(dataset.classes, dtype=object)[dataset.targets]
    words = [*["features=lsa"] * (items.kind == "text" and "features=pretrained" not in overrides), *overrides]
    assembler = Assembler.for_pool(pool_settings(words), items.kind)
    pool = assembler.pool(items)
    return Task(pool, assembler, list(dataset.classes), labels[train], take(dataset.items, test), labels[test])


def suite_task(name: str, *overrides: str) -> Task:
    """The pool and the test items of one of the suite's tasks, with true labels and the classes' real names."""
    build = Builder(settings := compose(["experiment=suite", f"dataset=suite/{name}"]))
    dataset = getattr(source := build("dataset"), "source", source).load()
    data = Trials(dataset, build("split"), 0, "none", settings.limit, settings.test_limit, True).draw(0)
    assembler, names = Assembler.for_pool(pool_settings(overrides), "text"), np.array(data.classes, object)
    pool = assembler.pool(item_set(data.train))
    return Task(pool, assembler, list(names), names[data.train_targets], data.test, names[data.test_targets])
