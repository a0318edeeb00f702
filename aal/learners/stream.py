"""The learner that sees each row once, and must decide on it at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import torch

from aal.errors import AalError
from aal.items.kinds import item_set
from aal.items.values import as_items, as_label, as_row, kind_like, unwrapped
from aal.learners.budget import BudgetManager
from aal.learners.drift import DriftAlarm
from aal.learners.memory import Memory
from aal.learners.names import NamedExamples, checked_descriptions, class_text, refuse_typos
from aal.learners.predictor import Predictor, listed
from aal.learners.sample import DOCUMENTS, Sample, kept
from aal.learners.saving import save_model
from aal.learners.stream_columns import Columns
from aal.models.naive_bayes import NaiveBayes
from aal.protocols import Classifier, Featurizer, State, restored, snapshot_of
from aal.records import MAX_CLASSES, NOUNS, UNLABELLED, Array, Items, Kind, Label, take
from aal.storage.cache import uncached
from aal.storage.checkpoint import Origin, write_checkpoint
from aal.strategies.stream.state import StreamState, StreamStrategy
from aal.utils import checks

SHORTEST_SCAN, LONGEST_SCAN = 8, 1_024
FAMILIAR = 2_000  # The passing items that stand for what is familiar.
LABELS_PER_REFIT = 0.02  # A model that cannot be updated is refitted when this share of its rows is new.


class Parts(NamedTuple):
    """Those that depend on the kind of item."""

    kind: Kind
    features: Featurizer
    model: Classifier
    reads_names: bool = False


class StreamLearner:
    """Made by `aal.stream_learner`. The first item decides whether it takes numbers, mixed rows or documents.

    Its features come from the items seen so far, as `Sample` describes.

    Args:
        parts: The features and the model, for the kind of item that is expected.
        parts_for: Makes them anew, if the first item is of another kind.
        strategy: Scores each passing item.
        manager: Turns scores into decisions that keep to a threshold, a rate or a budget.
        origin: The settings and random generators, for checkpoints.
        warm_up: Bins and scales are fitted on this many first rows.
        memory: How many labelled items are kept, for a model that must be refitted.
        half_life: In a refit, an item's weight halves with this many newer ones of its class. With None it stays.
        drift: With this much evidence that the model has gone wrong, older labels are dropped. With None they stay.
        columns: The names of a row's values, if they are known.
    """

    def __init__(
        self,
        parts: Parts,
        parts_for: Callable[[Kind], Parts],
        strategy: StreamStrategy,
        manager: BudgetManager,
        origin: Origin,
        warm_up: int = 1_024,
        memory: int = 1_000,
        half_life: float | None = None,
        drift: float | None = None,
        columns: tuple[str, ...] = (),
    ) -> None:
        self.strategy, self.manager, self.origin, self._parts_for = strategy, manager, origin, parts_for
        self._columns = Columns(columns)
        self.warm_up = checks.whole_number("stream.warm_up", warm_up)
        self.capacity = checks.whole_number("stream.memory", memory, least=2)
        self.half_life = None if half_life is None else checks.positive("stream.half_life", half_life)
        self.alarm = None if drift is None else DriftAlarm(checks.positive("stream.drift", drift))
        self._classes: list[Label] = []
        self._descriptions: dict[Label, str] = {}
        self._width: int | None = None
        self._known = np.empty((0, 0))  # The features of the remembered rows.
        self._names: NamedExamples | None = None
        self._labels_used = self._rows_used = self._classes_told = 0
        self._awaits_label = False
        self.was_given_classes = False
        """Then a label that is nearly one of them is refused, and -1 is no label."""
        self._adopt(parts)

    def __repr__(self) -> str:
        return (
            f"aal.StreamLearner after {self.manager.seen:,} {NOUNS[self.kind] if self.manager.seen else 'items'}\n"
            f"  classes: {listed(map(repr, self._classes))}\n"
            f"  asked about: {self.manager.asked:,}, and told: {self._memory.added:,}\n"
            f"  settings: {self.origin.recipe.in_short}"
        )

    @property
    def classes(self) -> list[Label]:
        """Those that it was given, and then the labels told so far, in order of their first appearance."""
        return list(self._classes)

    @property
    def columns(self) -> tuple[str, ...]:
        return self._columns.names

    def wants(self, row: Any) -> bool:
        """Take one look at an item, and return whether its label is worth asking for."""
        with uncached():
            return self.scan(self._checked(row))[1]

    def tell(self, row: Any, label: Label | None) -> None:
        """Learn an item's label, whether or not it was asked for. None, for "can't tell", teaches nothing."""
        name = self._allowed(label)
        if self.was_given_classes and name is not None and name not in self._classes:
            name = None if name == UNLABELLED else name
            refuse_typos([] if name is None else [name], self._classes)
        rows = self._checked(row)
        was_asked, self._awaits_label = self._awaits_label, False
        if name is None:
            return
        if not was_asked:
            self._sample.add(rows)
        with uncached():
            self._calibrate()
            if name not in self._classes:
                self._classes.append(name)
                self._place_names()
            self._learn(rows, self._classes.index(name))

    def add_class(self, label: Label) -> None:
        if (name := self._allowed(label)) is None:
            raise AalError("A class needs a name.")
        if name not in self._classes:
            self._classes.append(name)
            if self._sample.seen_at_fit:
                with uncached():
                    self._place_names()
                    self._refit()
                    self._refresh(is_feedback=False)

    def name_classes(self, classes: Iterable[Label], descriptions: Mapping[Label, str]) -> None:
        """Say beforehand what the classes are. Their names and descriptions are evidence about documents."""
        names = [name for name in map(self._allowed, classes) if name is not None]
        self._descriptions = checked_descriptions(descriptions, names)
        self._classes = list(dict.fromkeys([*self._classes, *names, *self._descriptions]))

    def predict(self, rows: Iterable[Any]) -> list[Label]:
        with uncached():
            return self.predictor().predict(rows)

    def predict_proba(self, rows: Iterable[Any]) -> Array:
        """Return probabilities with columns in the order of `classes`."""
        if not self._sample.seen_at_fit:
            return np.full((len(as_items(rows)), len(self._classes)), 1 / max(1, len(self._classes)))
        with uncached():
            return self.predictor().predict_proba(rows)

    def save(self, path: str | PathLike[str]) -> None:
        """Save the model, for `aal.load_model` or, if the name ends in .onnx, ONNX Runtime."""
        with uncached():
            save_model(self.deployed(), path, self._sample.fitted)

    def unfamiliar(self, rows: Iterable[Any]) -> Array:
        """Return a score for each item, higher for the less like those that its features were last fitted on."""
        with uncached():
            return self.deployed().unfamiliar(rows)

    def deployed(self) -> Predictor:
        fitted = self._sample.fitted
        rows = take(fitted, np.random.default_rng(0).permutation(len(fitted))[:FAMILIAR])
        return (
            self.predictor().familiar_with(self.features.transform(rows), len(rows)) if len(rows) else self.predictor()
        )

    def relearn(self, rows: Items, labels: Sequence[Label], classes: Sequence[Label], descriptions: Mapping) -> None:
        """Go on with these checked items' labels, oldest first, in place of all that it was told."""
        for row in take(rows, np.arange(0 if self._sample.seen else len(rows))):
            checked = self._checked(row)  # The first one replaces the sample.
            self._sample.add(checked)
        self._classes, self._descriptions = list(classes), dict(descriptions)
        self._memory = Memory(self.capacity, self._width)
        for row, label in zip(rows, labels, strict=True):
            self._memory.add(kept(self._checked(row)[0]), self._classes.index(label))
        self._classes_told = len(set(labels))
        if self.alarm is not None:
            self.alarm.since = min(self.alarm.since, len(labels))
        if self._sample.seen:
            with uncached():
                self._sample.renew()
                self._fit_features()
                if self._classes:
                    self._refit()
                    self._refresh(is_feedback=False)

    def wanted_among(self, rows: Items) -> list[int]:
        """Return the places of those checked items that `wants` would want, without any label between."""
        wanted, start = [], 0
        with uncached():
            while start < len(rows):
                looked_at, is_wanted = self.scan(rows[start:])
                start += looked_at
                wanted += [start - 1] * is_wanted
        return wanted

    def checkpoint(self, path: str | PathLike[str]) -> None:
        """Save the whole learner, with the items that it remembers, for `aal.resume`."""
        content = {
            "classes": self._classes,
            "descriptions": self._descriptions,
            "was_given_classes": self.was_given_classes,
            "filled": sorted(self._columns.filled),
            "kind": self.kind,
            "columns": self.columns,
            "width": self._width,
            **self._sample.snapshot(),
            "used": [self._sample.seen_at_fit, self._labels_used, self._rows_used],
            "awaits_label": self._awaits_label,
            **{name: snapshot_of(part) for name, part in self._resumable().items()},
        }
        write_checkpoint(path, self.origin, "stream", content)

    def restore(self, checkpoint: State) -> None:
        self._classes, self._descriptions = checkpoint["classes"], checkpoint["descriptions"]
        self._width, names = checkpoint["width"], tuple(checkpoint["columns"])
        self._columns = Columns(names, set(checkpoint["filled"]))
        self._adopt(self._parts_for(checkpoint["kind"]))
        seen_at_fit, *used = checkpoint["used"]
        self._sample.restore(checkpoint, seen_at_fit)
        (self._labels_used, self._rows_used), self._awaits_label = used, checkpoint["awaits_label"]
        parts = self._resumable() if checkpoint["memory"]["added"] else self._resumable() | {"memory": None}
        was_restored = {name: restored(part, checkpoint[name]) for name, part in parts.items()}
        self._classes_told = len(set(self._memory.targets.tolist()))
        if seen_at_fit:
            with uncached():
                self._fit_features()
            if not was_restored["model"]:
                self._refit()
            self._refresh(is_feedback=False)
        self.origin.generators.restore(checkpoint["generators"])

    def predictor(self) -> Predictor:
        """Until it has seen an item it has no features, and so predicts no class."""
        classes = self.classes if self._sample.seen_at_fit else []
        numeric = item_set(self._sample.fitted).numeric if self.kind == "mixed" else ()
        return Predictor(self.features, self.model, classes, self.kind, self.columns, self._width, numeric=numeric)

    @property
    def reach(self) -> int:
        """How many rows `scan` scores together: about as many as pass between two questions."""
        return min(max(SHORTEST_SCAN, self.manager.seen // (self.manager.asked + 1)), LONGEST_SCAN)

    def scan(self, rows: Items) -> tuple[int, bool]:
        """Decide on checked items as `wants` would, one after another, but faster. It may stop early, and always does
        at a wanted one. Return how many it looked at, and whether it wants the last of them.
        """
        if not self._memory.added:
            rows, wanted = self._checked(rows[0]), self.manager.take_first()
        else:
            rows = rows[: self.reach] if len(rows) > SHORTEST_SCAN else rows
            self._calibrate()
            rows = rows[: int(min(len(rows), self._sample.until_due))]
            # Rounding hides the last bits, which may depend on how many rows are scored together.
            scores = self.strategy.scores(self.features.transform(rows)).round(8).tolist()
            wanted = self.manager.first_wanted(scores, self.strategy.threshold, self._classes_told == 1)
        looked_at = len(rows) if wanted is None else wanted + 1
        self._sample.add(rows[:looked_at])
        if self._classes and not self._memory.added:  # The names alone can predict.
            self._calibrate()
        self._awaits_label = wanted is not None
        return looked_at, self._awaits_label

    def _adopt(self, parts: Parts) -> None:
        self.kind, self.features, self.model, self._reads_names = parts
        self._incremental = self.model if isinstance(self.model, NaiveBayes) else None
        self._sample = Sample(DOCUMENTS, slides=True) if self.kind == "text" else Sample(self.warm_up)
        self._memory = Memory(self.capacity, self._width)

    def _resumable(self) -> dict[str, object]:
        learning = {"model": self.model, "strategy": self.strategy, "memory": self._memory}
        return {**learning, "pacer": self.manager, "alarm": self.alarm}

    def _allowed(self, label: Any) -> Label | None:
        name = as_label(label)
        if len(self._classes) >= MAX_CLASSES and name not in self._classes:
            raise AalError(f"There can be at most {MAX_CLASSES:,} classes. Are these the labels?")
        return name

    def _checked(self, row: Any) -> Items:
        """Return the item as a list, or a table, of one."""
        is_first = not self._sample.seen
        row = self._columns.from_frame(unwrapped(row), None if is_first else self.kind)
        kind = kind_like(row) if is_first else self.kind
        if is_first and self._descriptions and kind != "text":
            raise AalError(f"Descriptions are evidence about documents, and these items are {NOUNS[kind]}.")
        width = None if is_first else self._width
        columns = self._columns.with_those_of(row) if kind == "mixed" else self.columns
        rows = as_row(row, width, columns)[None] if kind == "table" else as_items([row], kind, None, columns)
        if is_first:
            parts = Parts(kind, self.features, self.model, self._reads_names) if kind == self.kind else None
            parts, self._width = parts or self._parts_for(kind), len(rows[0]) if kind == "table" else None
            self._adopt(parts)
        if kind == "mixed" and self._columns.take_in(rows[0]) and not is_first:
            self._sample.reopen(blank := dict.fromkeys(self.columns))
            for earlier in self._memory.rows:
                earlier |= blank | earlier
        return rows

    def _calibrate(self) -> None:
        if self._sample.until_due > 0:
            return
        self._sample.renew()
        self._fit_features()
        if self._classes:
            self._refit()
            self._refresh(is_feedback=False)

    def _fit_features(self) -> None:
        with uncached():
            self.features.fit(self._sample.fitted)
        known = self.features.transform(self._memory.rows if self._memory.added else self._sample.fitted[:1])
        if not isinstance(known, np.ndarray):
            raise AalError("A stream needs a few dense features for each document. Use features=lsa.")
        self._known = np.zeros((self.capacity, known.shape[1]), dtype=known.dtype)
        self._known[: len(known)] = known
        self._place_names()

    def _place_names(self) -> None:
        texts = [class_text(name, self._descriptions.get(name, ""), self._reads_names) for name in self._classes]
        has_names = self.kind == "text" and len(texts) > 1 and any(texts)
        self._names = NamedExamples(self.features, texts, self._sample.fitted) if has_names else None

    def _learn(self, rows: Items, target: int) -> None:
        is_new = target not in self._memory.targets
        self._classes_told += is_new
        features = self._known[self._memory.add(kept(rows[0]), target)] = self.features.transform(rows)[0]
        if not is_new and self._has_drifted(features, target):
            self._refit()
        elif self._incremental is not None and self._memory.added > 1:
            self._incremental.update(features, target)
        elif is_new or self._memory.added - self._labels_used >= LABELS_PER_REFIT * self._rows_used:
            self._refit()
        self._refresh(is_feedback=self.manager.seen > 0)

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
        rows, targets = self._known[order], memory.targets[order]
        if self.half_life is not None and self._incremental is None:
            weights = _recency(targets, self.half_life)
        if self._names is not None:
            rows, targets, weights = self._names.beside(rows, targets, weights)
        as_tensor = None if weights is None else torch.from_numpy(weights)
        self.model.fit(rows, torch.from_numpy(targets), len(self._classes), as_tensor)
        self._labels_used, self._rows_used = memory.added, len(order)

    def _refresh(self, is_feedback: bool) -> None:
        if (memory := self._memory).added:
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
