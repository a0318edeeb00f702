"""The student of a pool: its classifier, kept fitted to the labels."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
import torch
from torch import Tensor

from aal.annotations.labels import Labels, TrainingLabels
from aal.errors import AalError
from aal.features.pool import Pool
from aal.learners import training_sets
from aal.learners.clone import Clone
from aal.learners.names import class_text
from aal.learners.pace import Pace
from aal.learners.predictor import Predictor
from aal.models import tensors
from aal.models.calibration import Calibrated
from aal.models.combiner import LogisticCombiner
from aal.models.stacking import StackingClassifier
from aal.protocols import Classifier, Predicts, State, Transforms, restored, snapshot_of
from aal.records import ENCODER, WORDS, Array, Label
from aal.storage.cache import fingerprint
from aal.strategies.pool.state import PoolState

PROBE_ROWS, LOOSE = 32, 0.5


@runtime_checkable
class Polish(Protocol):
    def __call__(self, state: PoolState) -> tuple[Transforms, Predicts]:
        """Return the features and the model to predict with. It may be slow, since no question waits for it."""


@dataclass(frozen=True)
class Student:
    """What the settings say of it."""

    new_model: Callable[[], Classifier]
    """Its models draw from no generator that a checkpoint holds."""
    new_stack: Callable[[], StackingClassifier]
    """The model if that is a stack, and otherwise the usual stack around it."""
    polish: Polish
    reads_names: bool
    calibrates: bool


class PoolEstimator:
    """Any model is fitted on the labels alone while there is nothing else to learn from, and otherwise in a stack."""

    def __init__(self, pool: Pool, student: Student, pace: Pace, model: Classifier | None = None) -> None:
        self.finetuning = getattr(model, "finetuning", None)
        """A clone on a new model has none, since a review makes many."""
        self.pool, self.student, self.pace = pool, student, pace
        self.plain = self.model = student.new_model() if model is None else model
        self.new_stack = student.new_stack
        self.labels: TrainingLabels | None = None
        """What the model was last fitted on."""
        self._predictors: dict[bool, Predictor] = {}

    @property
    def stack(self) -> StackingClassifier | None:
        return self.model if isinstance(self.model, StackingClassifier) and self.model.members.values() else None

    @property
    def named(self) -> Array:
        """The classes that the last fit knew by a name or a suggestion."""
        return np.flatnonzero(self.stack.is_named.cpu() if self.stack else ())

    @property
    def has_evidence(self) -> bool:
        return bool(self.labels and self.labels.targets) or len(self.named) > 0

    @property
    def encoded(self) -> Array | None:
        """The items that the last fit had the encoder's view of."""
        return training_sets.sample_of(self.pool, self.labels) if self.labels and self.labels.encoded else None

    @property
    def thresholds(self) -> Array | None:
        return self.stack.thresholds.cuts.numpy(force=True) if self.stack and self.stack.multi_label else None

    def check_descriptions(self, classes: list[Label]) -> None:
        if unknown := [name for name in self.pool.descriptions if name not in map(str, classes)]:
            raise AalError(f"features.descriptions names {unknown[0]!r}, which is not one of the classes {classes}.")

    def labels_for(self, labels: Labels, predicting: bool = False) -> TrainingLabels:
        found, pool = labels.for_training(), self.pool
        if pool.item_set.kind != "text":
            return found
        described = pool.descriptions | dict(labels.descriptions)
        texts = tuple(class_text(it, described.get(str(it), ""), self.student.reads_names) for it in found.classes)
        encoded = self.pace.encoded(pool.encoding, labels, predicting) if pool.encoding else 0
        if encoded and found.suggested and pool.encoding:
            # Many suggestions by their words teach more than the few that the encoder may have reached.
            encoded *= bool(np.isin(training_sets.suggested_items(pool, found), pool.encoding.order[:encoded]).all())
        found = replace(found, texts=texts, encoded=encoded)
        return found if self._is_stacked(found) else replace(found, snippets={})

    def learn(self, labels: TrainingLabels) -> None:
        if labels == self.labels:
            return
        self.labels, self._predictors = None, {}  # A fit that is interrupted leaves the model half-way.
        if self._is_stacked(labels):
            self.model = self.fitted(self.new_stack(), labels)
        else:
            items, targets = np.fromiter(labels.targets, np.int64), torch.tensor([*labels.targets.values()]).long()
            self.plain.fit(self.pool.rows[items], targets, max(1, len(labels.classes)))
            self.model = self.plain
        self.labels = labels

    def fitted(self, stack: StackingClassifier, labels: TrainingLabels | None = None) -> StackingClassifier:
        labels = labels or self.labels
        assert labels is not None
        stack.fit_set(training_sets.training_set(self.pool, labels, stack), self.student.calibrates)
        return stack

    def judge(self, labels: TrainingLabels) -> StackingClassifier:
        """Return kernel models with leave-one-out logits for every label. Some are wrong, so none is fitted closely."""
        usual = self.new_stack()
        shared: dict[str, Any] = {"views": usual.views, "row_weights": usual.row_weights, "device": usual.device}
        stack = StackingClassifier(
            combiner=LogisticCombiner(1.0), C=LOOSE, held_out_labels=max(1, len(labels.targets)), **shared
        )
        return self.fitted(stack, replace(labels, suggested=None))

    def probabilities(self, items: Array) -> Tensor:
        """They are not calibrated, which would blur what a question could teach. Without the encoder's view of an item,
        it goes by the others.
        """
        if len(parts := self.pool.in_parts(items)) > 1:
            return torch.cat([self.probabilities(part) for part in parts])
        if (stack := self.stack) is None or self.labels is None:
            if 2 * len(items) > len(self.pool) and self.pool.lazy_rows is None and self.pool.fitted_on is None:
                return self.model.predict_proba(self.pool.all_rows)[items]  # Quicker than copying most of the rows.
            return self.model.predict_proba(self.pool.rows[items])
        probabilities, is_encoded = torch.empty(len(items), stack.classes), self._is_encoded(items)
        for rows in (rows for rows in (is_encoded, ~is_encoded) if rows.any()):
            views = self._views(items[rows], with_encoder=rows is is_encoded)
            probabilities[torch.from_numpy(rows)] = stack.link(stack.corrected_logits(views)).cpu()
        return probabilities

    def embeddings(self, items: Array) -> Tensor:
        """Each feature view counts as much as the kernel model expects of it."""
        assert self.labels is not None
        stack = self.stack or self.new_stack()
        is_read = self._is_encoded(items) | np.isin(items, list(self.labels.targets))
        wanted = [WORDS, ENCODER] if self.labels.encoded and is_read.all() else [WORDS]
        views = training_sets.views_of(self.pool, self.labels, items, wanted, stack.device)
        weights = stack.views.get("kernel", {})
        parts = [weights.get(view, 1.0) ** 0.5 * _of_unit_size(tensors.sketched(rows)) for view, rows in views.items()]
        return _of_unit_size(torch.cat([part.to(stack.device) for part in parts], dim=1))

    def suggestions_accuracy(self) -> float | None:
        """Return the share of the unanswered items' suggestions that are expected to be right."""
        if not (self.labels and self.labels.suggested and self.stack):
            return None
        items = training_sets.suggested_items(self.pool, self.labels)
        chances = self.probabilities(items).numpy()[np.arange(len(items)), self.labels.suggested.targets[items]]
        return float(chances.mean()) if len(items) else None

    def state(self, labels: Labels, leave_out: Iterable[int] = ()) -> PoolState:
        """Return what a strategy may know. The targets are those of the last fit, and the rest is as of now."""
        assert self.labels is not None
        fitted = self.pool, self.model, max(1, len(self.labels.classes)), self.labels.targets
        return PoolState(*fitted, labels.history, *labels.unlabelled(leave_out), self, self.thresholds)

    def predictor(self, labels: TrainingLabels, calibrated: bool = True, said: Labels | None = None) -> Predictor:
        """To calibrate a model that is no stack takes a refit, and does not change which class is likeliest."""
        self.learn(labels)
        if labels.suggested and self.stack:  # A new item has no suggestion, so its model learns from corrected ones.
            items = training_sets.suggested_items(self.pool, labels)
            corrected = dict(zip(items.tolist(), self.probabilities(items).argmax(dim=1).tolist(), strict=True))
            (other := self.clone()).finetuning = self.finetuning
            return other.predictor(replace(labels, targets=corrected | labels.targets, suggested=None), calibrated)
        if False not in self._predictors and self.finetuning and (tuned := self.finetuning(self, labels)):
            self._predictors[False] = tuned
        if False not in self._predictors:
            held, state = self.pool.item_set, self.state(said or Labels.of(self.pool.item_set, labels))
            features, model = self.student.polish(state) if labels.tag_sets is None else state.as_it_is()
            facts = list(labels.classes), held.kind, held.columns, held.width, held.numeric
            self._predictors[False] = Predictor(features, model, *facts)
        plain = self._predictors[False]
        if not (calibrated and self.student.calibrates) or isinstance(plain.model, StackingClassifier):
            return plain
        if True not in self._predictors:
            self._predictors[True] = replace(plain, model=Calibrated(plain.model, Clone(self, labels).temperature()))
        return self._predictors[True]

    def clone(self, keeps_model: bool = False) -> Self:
        """Return an estimator that can learn while this one is in use. A kept model starts from its last fit."""
        return type(self)(self.pool, self.student, self.pace, copy.deepcopy(self.plain) if keeps_model else None)

    def diagnostics(self) -> dict[str, float]:
        numbers = self.stack.diagnostics() if self.stack else {}
        return numbers | ({"encoded": self.labels.encoded} if self.pool.encoding and self.labels else {})

    def snapshot(self) -> State:
        """A stack is not kept, since its fit depends on the labels alone."""
        labels = None if self.stack else self.labels
        return {
            "model": None if isinstance(self.plain, StackingClassifier) else snapshot_of(self.plain),
            "labels": labels and {"classes": labels.classes, "targets": labels.targets},
            "features": self._probe(labels.targets if labels else ()),
        }

    def restore(self, snapshot: State) -> None:
        """The features were fitted afresh. Another machine's may differ, and then the model must be too."""
        fitted = restored(self.plain, snapshot["model"]) and snapshot["labels"]
        if fitted and self._probe(fitted["targets"]) == snapshot["features"]:
            texts = ("",) * len(fitted["classes"]) * (self.pool.item_set.kind == "text")
            self.labels = TrainingLabels(tuple(fitted["classes"]), fitted["targets"], texts)

    def _is_stacked(self, labels: TrainingLabels) -> bool:
        if labels.tag_sets is not None:
            return bool(labels.classes)
        has_more = any(labels.texts) or bool(labels.encoded or labels.suggested)
        return len(labels.classes) > 1 and (has_more or isinstance(self.plain, StackingClassifier))

    def _is_encoded(self, items: Array) -> Array:
        return np.zeros(len(items), bool) if self.encoded is None else np.isin(items, self.encoded)

    def _views(self, items: Array, with_encoder: bool) -> dict[str, Tensor]:
        assert self.labels is not None and self.stack is not None
        wanted = [
            it for it in training_sets.views_for(self.pool, self.labels, self.stack) if with_encoder or it != ENCODER
        ]
        return training_sets.views_of(self.pool, self.labels, items, wanted, self.stack.device)

    def _probe(self, items: Iterable[int]) -> str:
        rows = self.pool.rows[np.array(list(items)[:PROBE_ROWS], dtype=np.int64)]
        return fingerprint(rows.shape, np.asarray(rows.sum(axis=0)))


def _of_unit_size(rows: Tensor) -> Tensor:
    return rows * (len(rows) / rows.square().sum().clamp(min=1e-12)).sqrt()
