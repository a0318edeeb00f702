"""The learner that sees each row once, and must decide on it at once."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import Any

import numpy as np
import torch

from aal import checks
from aal.capabilities import Incremental, restored, snapshot_of
from aal.data.items import as_label, as_row
from aal.errors import AalError
from aal.learners.checkpoint import Origin, write_checkpoint
from aal.learners.drift import DriftAlarm
from aal.learners.memory import Memory
from aal.learners.pacing import Pacer
from aal.learners.predictor import Predictor
from aal.protocols import Classifier, Featurizer, State
from aal.records import MAX_CLASSES, Array, Label
from aal.strategies.stream.state import StreamState, StreamStrategy

SHORTEST_SCAN, LONGEST_SCAN = 8, 1_024
LABELS_PER_REFIT = 0.02  # A model that cannot be updated is refitted when this share of its rows is new.


class StreamLearner:
    """Made by `aal.stream_learner`.

    Bins and scales come from the rows seen so far. They are refitted each time that number doubles, until `warm_up`.
    """

    def __init__(
        self,
        features: Featurizer,
        model: Classifier,
        strategy: StreamStrategy,
        pacer: Pacer,
        origin: Origin,
        warm_up: int = 1_024,
        memory: int = 1_000,
        half_life: float | None = None,
        drift: float | None = None,
        columns: tuple[str, ...] = (),
    ) -> None:
        self.features, self.model, self.strategy, self.pacer, self.columns = features, model, strategy, pacer, columns
        self.origin = origin
        self._incremental = model if isinstance(model, Incremental) else None
        self.warm_up = checks.whole_number("stream.warm_up", warm_up)
        self.capacity = checks.whole_number("stream.memory", memory, least=2)
        self.half_life = None if half_life is None else checks.positive("stream.half_life", half_life)
        self.alarm = None if drift is None else DriftAlarm(checks.positive("stream.drift", drift))
        self._classes: list[Label] = []
        self._width: int | None = None
        self._memory = Memory(0, 0)
        self._known = np.empty((0, 0))  # The features of the remembered rows.
        self._sample: list[Array] = []
        self._sample_used = self._labels_used = self._rows_used = 0
        self._awaits_label = False

    @property
    def classes(self) -> list[Label]:
        """The labels told so far, in order of their first appearance."""
        return list(self._classes)

    def wants(self, row: Iterable[Any]) -> bool:
        """Take one look at a row, and return whether its label is worth asking for."""
        return self.scan(self._checked(row)[None])[1]

    def tell(self, row: Iterable[Any], label: Label | None) -> None:
        """Learn a row's label, whether or not it was asked for. None, for "can't tell", teaches nothing."""
        name = as_label(label)
        is_new = name not in self._classes
        if is_new and len(self._classes) >= MAX_CLASSES:
            raise AalError(f"There can be at most {MAX_CLASSES:,} classes. Are these the labels?")
        values = self._checked(row)
        was_asked, self._awaits_label = self._awaits_label, False
        if name is None:
            return
        if not was_asked and len(self._sample) < self.warm_up:
            self._sample.append(values)
        if not self._classes:
            self._memory = Memory(self.capacity, len(values))
        self._calibrate()
        if is_new:
            self._classes.append(name)
        self._learn(values, self._classes.index(name), is_new)

    def predict(self, rows: Iterable[Any]) -> list[Label]:
        return self.predictor().predict(rows)

    def predict_proba(self, rows: Iterable[Any]) -> Array:
        """Return probabilities with columns in the order of `classes`."""
        return self.predictor().predict_proba(rows)

    def save(self, path: str | PathLike[str]) -> None:
        """Save the model, for `aal.load_model` and `python -m aal predict`."""
        self.predictor().save(path)

    def checkpoint(self, path: str | PathLike[str]) -> None:
        """Save the whole learner, with the rows that it remembers, for `aal.resume`."""
        content = {
            "classes": self._classes,
            "width": self._width,
            "sample": np.array(self._sample),
            "used": [self._sample_used, self._labels_used, self._rows_used],
            "awaits_label": self._awaits_label,
            **{name: snapshot_of(part) for name, part in self._parts().items()},
        }
        write_checkpoint(path, self.origin, "stream", content)

    def restore(self, checkpoint: State) -> None:
        self._classes, self._width = checkpoint["classes"], checkpoint["width"]
        self._sample, self._awaits_label = list(checkpoint["sample"]), checkpoint["awaits_label"]
        self._sample_used, self._labels_used, self._rows_used = checkpoint["used"]
        if self._classes:
            self._memory = Memory(self.capacity, checkpoint["width"])
        was_restored = {name: restored(part, checkpoint[name]) for name, part in self._parts().items()}
        if self._classes:
            self._fit_features()
            if not was_restored["model"]:
                self._refit()
            self._refresh(is_feedback=False)
        self.origin.generators.restore(checkpoint["generators"])

    def predictor(self) -> Predictor:
        return Predictor(self.features, self.model, self.classes, "table", self.columns, self._width)

    @property
    def reach(self) -> int:
        """How many rows `scan` scores together: about as many as pass between two questions."""
        return min(max(SHORTEST_SCAN, self.pacer.seen // (self.pacer.asked + 1)), LONGEST_SCAN)

    def scan(self, rows: Array) -> tuple[int, bool]:
        """Decide on float rows as `wants` would, one after another, but faster. It may stop early, and always does
        at a wanted row. Return how many rows it looked at, and whether it wants the last of them.
        """
        if not self._classes:
            rows, wanted = rows[:1], self.pacer.take_first()
        else:
            rows = rows[: self.reach] if len(rows) > SHORTEST_SCAN else rows
            if self._sample_used < self.warm_up:
                self._calibrate()
                if self._sample_used < self.warm_up:
                    rows = rows[: self._next_calibration() - len(self._sample)]
            # Rounding hides the last bits, which may depend on how many rows are scored together.
            scores = self.strategy.scores(self.features.transform(rows)).round(8).tolist()
            wanted = self.pacer.first_wanted(scores, self.strategy.threshold, len(self._classes) == 1)
        looked_at = len(rows) if wanted is None else wanted + 1
        if (room := self.warm_up - len(self._sample)) > 0:
            self._sample.extend(rows[: min(room, looked_at)].copy())
        self._awaits_label = wanted is not None
        return looked_at, self._awaits_label

    def _parts(self) -> dict[str, object]:
        learning = {"model": self.model, "strategy": self.strategy, "memory": self._memory}
        return {**learning, "pacer": self.pacer, "alarm": self.alarm}

    def _checked(self, row: Iterable[Any]) -> Array:
        values = as_row(row, self._width, self.columns)
        self._width = len(values)
        return values

    def _next_calibration(self) -> int:
        return min(2 * self._sample_used, self.warm_up)

    def _calibrate(self) -> None:
        if self._sample_used >= self.warm_up or len(self._sample) < self._next_calibration():
            return
        self._sample_used = len(self._sample)
        self._fit_features()
        if self._classes:
            self._refit()
            self._refresh(is_feedback=False)

    def _fit_features(self) -> None:
        self.features.fit(np.array(self._sample[: self._sample_used]))
        known = self.features.transform(self._memory.rows if self._classes else self._sample[0][None])
        self._known = np.zeros((self.capacity, known.shape[1]), dtype=known.dtype)
        self._known[: len(known)] = known

    def _learn(self, row: Array, target: int, is_new: bool) -> None:
        features = self._known[self._memory.add(row, target)] = self.features.transform(row[None])[0]
        if not is_new and self._has_drifted(features, target):
            self._refit()
        elif self._incremental is not None and self._memory.added > 1:
            self._incremental.update(features, target)
        elif is_new or self._memory.added - self._labels_used >= LABELS_PER_REFIT * self._rows_used:
            self._refit()
        self._refresh(is_feedback=self.pacer.seen > 0)

    def _has_drifted(self, features: Array, target: int) -> bool:
        if self.alarm is None:
            return False
        probability = float(self.model.predict_proba(features[None])[0, target])
        return self.alarm.goes_off(self._memory.added - 1, probability, len(self._classes))

    def _refit(self) -> None:
        memory, weights = self._memory, None
        order = np.argsort(memory.times)
        if self.alarm is not None:  # A class that has not been seen since a drift keeps its old rows.
            is_current = memory.times[order] >= self.alarm.since
            order = order[is_current | ~np.isin(memory.targets[order], memory.targets[order][is_current])]
        if self.half_life is not None and self._incremental is None:
            weights = torch.from_numpy(_recency(memory.targets[order], self.half_life))
        self.model.fit(self._known[order], torch.from_numpy(memory.targets[order]), len(self._classes), weights)
        self._labels_used, self._rows_used = memory.added, len(order)

    def _refresh(self, is_feedback: bool) -> None:
        memory = self._memory
        known = self._known[: memory.added]
        self.strategy.refresh(
            StreamState(self.model, len(self._classes), known, memory.targets, memory.times, is_feedback)
        )


def _recency(targets: Array, half_life: float) -> Array:
    """Halve a row's weight for every `half_life` later rows of its own class."""
    weights = np.empty(len(targets))
    for target in np.unique(targets):
        members = np.flatnonzero(targets == target)
        weights[members] = 0.5 ** (np.arange(len(members))[::-1] / half_life)
    return weights
