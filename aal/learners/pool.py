"""The learner that chooses among a fixed set of items."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from os import PathLike
from typing import Any, Protocol, runtime_checkable

import numpy as np
import torch

from aal import checks
from aal.data.items import as_label
from aal.errors import AalError
from aal.features.pool import Pool, stack
from aal.learners.ledger import Ledger
from aal.learners.predictor import Predictor
from aal.protocols import Classifier, Predicts, Transforms
from aal.records import Answer, Array, Label, Query
from aal.strategies.pool.state import PoolState, PoolStrategy


@runtime_checkable
class Polish(Protocol):
    def __call__(self, state: PoolState) -> tuple[Transforms, Predicts]:
        """Return the model to predict with. It may be slow, since it is not used to choose questions."""


class PoolLearner:
    """Made by `aal.pool_learner`. The model is refitted when it is next needed, not when it is told."""

    def __init__(
        self,
        pool: Pool,
        model: Classifier,
        strategy: PoolStrategy,
        classes: Iterable[Label] = (),
        batch_size: int = 1,
        polish: Polish | None = None,
    ) -> None:
        self.pool, self.model, self.strategy, self.polish = pool, model, strategy, polish
        self.batch_size = checks.whole_number("batch_size", batch_size)
        self.ledger = Ledger(pool, classes)
        self._described: dict[str, Array] = getattr(pool.features, "described", {})
        for name in self._described:
            if self.classes and name not in map(str, self.classes):
                raise AalError(f"features.descriptions names {name!r}, which is not one of the classes {self.classes}.")
        for name in () if self.classes else self._described:
            self.add_class(name)
        self._waiting: deque[Query] = deque()
        self._asked: set[Query] = set()
        self._fitted_on: tuple[dict[int, int], int] | None = None
        self._predictor: Predictor | None = None

    @property
    def classes(self) -> list[Label]:
        return list(self.ledger.classes)

    @property
    def labels(self) -> list[Label | None]:
        """The label that each item has been given, or None."""
        targets = map(self.ledger.targets.get, self.pool.original.tolist())
        return [None if target is None else self.ledger.classes[target] for target in targets]

    def ask(self) -> Query | None:
        """Return the next question, the same one until it is answered, or None when nothing is left."""
        if not self._waiting:
            self._waiting.extend(self.propose(self.batch_size))
        if not self._waiting:
            return None
        self._asked.add(self._waiting[0])
        return self._waiting[0]

    def tell(self, query: Query, label: Label | None, seconds: float | None = None) -> None:
        """Answer a question. None means "can't tell", and a new label adds a class."""
        if not isinstance(query, Query):
            raise AalError(
                f"tell takes the question that ask returned, not {query!r:.40}. To label an item, use teach."
            )
        if query not in self._asked:
            raise AalError(f"Item {query.item} is not waiting for an answer. To change an answer, use correct.")
        answer = Answer(as_label(label), None if seconds is None else checks.number("seconds", seconds))
        self.ledger.record(query, answer)
        self._close(query.item)

    def teach(self, item: int, label: Label) -> None:
        """Give an item a label without being asked."""
        entry, name = self.ledger.entry(item), as_label(label)
        if name is None:
            raise AalError("teach needs a label. To take one back, use correct(item, None).")
        self.ledger.correct(entry, name)
        self._close(entry)

    def correct(self, item: int | Query, label: Label | None) -> None:
        """Change the answer about an item. None turns it into "can't tell"."""
        entry = self.ledger.entry(item.item if isinstance(item, Query) else item)
        if entry not in self.ledger.targets and all(query.item != entry for query, _ in self.ledger.history):
            raise AalError(f"Item {entry} has no answer to correct. Use tell or teach.")
        self.ledger.correct(entry, as_label(label))
        if entry in self.ledger.targets:
            self._close(entry)

    def add_class(self, label: Label) -> None:
        self.ledger.add_class(label)

    def predict(self, items: Iterable[Any]) -> list[Label]:
        return self.predictor().predict(items)

    def predict_proba(self, items: Iterable[Any]) -> Array:
        """Return probabilities with columns in the order of `classes`."""
        return self.predictor().predict_proba(items)

    def save(self, path: str | PathLike[str]) -> None:
        """Save the model, for `aal.load_model` and `python -m aal predict`."""
        self.predictor().save(path)

    def propose(self, count: int, exclude: Iterable[int] = ()) -> list[Query]:
        """Choose questions without asking them, for a caller that keeps its own queue and writes to the ledger."""
        return self.strategy.select(self.state(exclude), count)

    def predictor(self) -> Predictor:
        state = self.state()
        if self._predictor is None:
            polished = self.polish(state) if self.polish else (self.pool.features, self.model)
            width = self.pool.items.shape[1] if isinstance(self.pool.items, np.ndarray) else None
            self._predictor = Predictor(*polished, self.classes, self.pool.kind, self.pool.columns, width)
        return self._predictor

    def state(self, exclude: Iterable[int] = ()) -> PoolState:
        targets, classes = self.ledger.targets, max(1, len(self.ledger.classes))
        if self._fitted_on != (targets, len(self.ledger.classes)):
            self._fit(classes)
            self._fitted_on, self._predictor = (dict(targets), len(self.ledger.classes)), None
        return PoolState(self.pool, self.model, classes, targets, self.ledger.history, *self.ledger.open_items(exclude))

    def _fit(self, classes: int) -> None:
        features = self.pool.rows[np.fromiter(self.ledger.targets, dtype=np.int64)]
        targets = list(self.ledger.targets.values())
        if self._described:
            features = stack([features, np.array(list(self._described.values()))])
            targets += [list(map(str, self.classes)).index(name) for name in self._described]
        self.model.fit(features, torch.tensor(targets, dtype=torch.long), classes)

    def _close(self, item: int) -> None:
        self._waiting = deque(query for query in self._waiting if query.item != item)
        self._asked = {query for query in self._asked if query.item != item}
