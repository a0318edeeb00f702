"""The student of `recommended`: feature views → base models → combiner → calibration → probabilities."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any, Self

import torch
from torch import Tensor

from aal.errors import AalError
from aal.models import tensors
from aal.models.calibration import Optimism, Temperature, Thresholds
from aal.models.combiner import LogisticCombiner
from aal.models.kernel import KernelRidge, balance
from aal.models.members import Member, Members, OnView
from aal.models.tensors import as_tensor
from aal.models.training_set import Link, Rows, RowWeights, TrainingSet, link_for, one_hot
from aal.protocols import Classifier, diagnostics_of
from aal.records import ENCODER, SUGGESTIONS, TERMS, WORDS
from aal.utils import checks


class StackingClassifier(Member):
    """Base models on each feature view, weighed by their leave-one-out logits, and then calibrated (Wolpert 1992).

    Shapes: features are (items, columns), or a dict of such by feature view. Probabilities are (items, classes).

    Args:
        base: The base models by name: any classifiers. One that is None is left out. By default, a kernel model.
        views: By base model, the feature views that it reads, each with the weight to expect for it before any answer.
            Otherwise it reads them all alike.
        combiner: Learns the base models' weights.
        calibration: Fits the probabilities to how often the model is right.
        thresholds: Where an item may have several tags, finds the probability above which it gets each.
        C: The weight of a label against a base model's penalty.
        tag_C: The same for tags. Most of a tag's answers are "no", and those are noisy.
        balanced: Whether each class weighs the same in all.
        row_weights: What rows other than labels weigh.
        sample: The most items of the pool on which the base models are put on one scale.
        held_out_labels: How many of the last labels the combiner and the calibration go by.
        device: Where it is fitted, and scores.
        finetuning: In a pool of documents, trains the encoder whose view it reads, before it predicts.

    >>> model = StackingClassifier()
    >>> corners = torch.tensor([[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]])
    >>> model.fit(corners.repeat(3, 1), torch.tensor([0, 0, 1, 1] * 3), classes=2)
    >>> loaded = StackingClassifier()
    >>> _ = loaded.load_state_dict(model.state_dict())
    >>> loaded(0.9 * corners).argmax(dim=1).tolist()
    [0, 0, 1, 1]
    """

    saved = ("C", "tag_C", "balanced", "multi_label")

    def __init__(
        self,
        base: Mapping[str, Any] | None = None,
        views: Mapping[str, Mapping[str, float | None]] | None = None,
        combiner: LogisticCombiner | None = None,
        calibration: Temperature | None = None,
        thresholds: Thresholds | None = None,
        C: float = 10.0,
        tag_C: float = 1.0,
        balanced: bool = False,
        row_weights: RowWeights | None = None,
        sample: int = 300,
        held_out_labels: int = 1_000,
        device: torch.device | str = "cpu",
        finetuning: Any = None,
    ) -> None:
        super().__init__()
        self.finetuning = finetuning
        base = {"kernel": KernelRidge()} if base is None else base
        self.base = {name: model for name, model in base.items() if model is not None}
        """They stay unfitted. Each fit starts from copies, so that it depends on its training set alone."""
        for name, model in self.base.items():
            if not (isinstance(model, Member | Classifier) or hasattr(model, "learn")):
                raise AalError(f"base.{name} must be a classifier with a _target_, or null, not {model!r:.40}.")
        self.views = {
            name: {view: checks.positive(f"views.{name}.{view}", it) for view, it in weights.items() if it is not None}
            for name, weights in (views or {}).items()
        }
        self.C, self.tag_C = checks.positive("model.C", C), checks.positive("model.tag_C", tag_C)
        self.balanced, self.multi_label = checks.flag("model.balanced", balanced), False
        self.row_weights, self.sample = row_weights or RowWeights(), checks.whole_number("sample", sample)
        self.held_out_labels = checks.whole_number("held_out_labels", held_out_labels)
        self.members, self.combiner, self.optimism = Members(), combiner or LogisticCombiner(), Optimism()
        self.calibration, self.thresholds = calibration or Temperature(), thresholds or Thresholds()
        self._expected: dict[str, float] = {}
        self.to(device)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        memo[id(self.base)] = dict(self.base)  # Nothing changes the models in it.
        return super().__deepcopy__(memo)

    @property
    def classes(self) -> int:
        return len(self.combiner.bias)

    @property
    def link(self) -> Link:
        return link_for(self.multi_label)

    @torch.no_grad()
    def fit(self, features: Any, targets: Tensor, classes: int, weights: Tensor | None = None) -> None:
        """`targets` are class indices or, for tags, a matrix of 0 and 1 with a column for each."""
        views = {name: as_tensor(rows, self.device) for name, rows in _by_view(features).items()}
        given = torch.as_tensor(targets, device=self.device)
        wanted = one_hot(given, classes) if given.ndim == 1 else given.float()
        worth = wanted.new_ones(len(wanted), 1) if weights is None else torch.as_tensor(weights).to(wanted)[:, None]
        some = torch.arange(0, len(wanted), max(1, len(wanted) // self.sample), device=self.device)
        pool = Rows({name: tensors.take(rows, some) for name, rows in views.items()}, 0 * wanted[some], 0 * worth[some])
        labels, names = Rows(views, wanted, worth), Rows({}, wanted[:0], worth[:0])
        self.fit_set(TrainingSet(link_for(given.ndim == 2), labels, names, pool, some < 0, self.held_out_labels))

    @torch.no_grad()
    def fit_set(self, data: TrainingSet, calibrates: bool = True) -> None:
        """An encoder is slow, so it also makes `words_alone`, for the items that come without its view."""
        self._modules.pop("words_alone", None)
        self.learn(data)
        self._calibrate(data, calibrates)
        if ENCODER in data.pool.views and (other := copy.deepcopy(self)).forget(ENCODER, data):
            other._calibrate(data, calibrates)
            self.words_alone = other

    def forward(self, features: Any) -> Tensor:
        logits = self.corrected_logits(views := _by_view(features))
        return self.link(logits) if self.multi_label else self.for_views(views).calibration(logits)

    @torch.no_grad()
    def predict_proba(self, features: Any) -> Tensor:
        return self(features).cpu()

    def corrected_logits(self, views: dict[str, Any]) -> Tensor:
        model = self.for_views(views)
        return model.logits(views) - model.optimism(views)

    def diagnostics(self) -> dict[str, float]:
        numbers: dict[str, float] = {}
        for (name, member), weight in zip(self.members.items(), self.combiner.weight, strict=True):
            numbers |= {f"weight/{name}": float(weight.mean()), **diagnostics_of(member)}
        return numbers

    def for_views(self, views: Mapping[str, Any]) -> Self:
        return self if ENCODER in views else self._modules.get("words_alone", self)  # type: ignore[return-value]

    def around(self, model: Classifier) -> Self:
        """Return an unfitted stack in which a classifier takes the kernel model's place, and keeps its own penalty."""
        other = copy.deepcopy(self)
        other.base, other.C = other.base | {"kernel": model}, 1.0
        other.tag_C = self.tag_C / self.C if isinstance(model, KernelRidge) else 1.0
        return other

    def learn(self, data: TrainingSet) -> None:
        self.multi_label = data.link.multi_label
        self.members.keep([])
        self._add_members(data)
        if not self.members.values():
            raise AalError(f"No base model reads any of the feature views {', '.join(data.pool.views)}.")
        self._combine(data)

    def logits(self, views: dict[str, Any]) -> Tensor:
        return self.combiner(torch.stack([member.logits(views) for member in self.members.values()]))

    def forget(self, view: str, data: TrainingSet) -> bool:
        self.members.keep([name for name, member in self.members.items() if member.forget(view, data)])
        if is_left := bool(self.members.values()):
            self._combine(data)
        return is_left

    def _add_members(self, data: TrainingSet) -> None:
        if self.balanced and not self.multi_label:
            data = replace(data, labels=data.labels.weighted(balance(data.labels.targets, data.labels.weights)))
        for name, model in self.base.items():
            for key, (member, weight) in self._members_from(name, model, data).items():
                member.to(self.device).learn(data.weighted(self.tag_C if self.multi_label else self.C))
                self.members.add_module(key, member)
                self._expected[key], data = weight, member.reweighed(data)
        self.is_named = (data.names.totals > 0.5) | (data.pool.totals > 0)
        """Whether each class has a name that probably points to it, or a suggestion."""

    def _members_from(self, name: str, model: Any, data: TrainingSet) -> dict[str, tuple[Member, float]]:
        if isinstance(model, Member):
            return (
                {name: (copy.deepcopy(model), max(self.views.get(name, {}).values(), default=1.0))}
                if model.suits(data)
                else {}
            )
        wanted = self.views.get(name, {view: 1.0 for view in data.pool.views if view not in (TERMS, SUGGESTIONS)})
        weights = {view: weight for view, weight in wanted.items() if view in data.pool.views}
        # Without its best view, the next best is expected to count as much.
        factor = max(wanted.values(), default=1) / max(weights.values(), default=1)
        return {f"{name}/{it}": (OnView(copy.deepcopy(model), it), factor * weights[it]) for it in weights}

    def _combine(self, data: TrainingSet) -> None:
        labels, logits = data.judges, torch.stack([member.held_out.labels for member in self.members.values()])
        if self.balanced and not self.multi_label:
            labels = labels.weighted(balance(labels.targets, labels.weights))
        self.combiner.fit(logits, labels, self._expected_weights(data), data.link)
        parts = (it.held_out.affine(own) for it, own in zip(self.members.values(), self.combiner.weight, strict=True))
        self.held_out = reduce(add, parts).affine(1.0, self.combiner.bias)

    def _expected_weights(self, data: TrainingSet) -> Tensor:
        return self.place.new_tensor([self._expected[name] for name, _ in self.members.items()])

    def _calibrate(self, data: TrainingSet, calibrates: bool) -> None:
        self.optimism.fit(data.pool.views, self.held_out.optimism)
        if self.multi_label:
            self.thresholds.fit(self.link(data.typical(self.held_out)))
        elif calibrates:
            self.calibration.fit(self.held_out.labels, data.judges.targets, len(data.labels))


def _by_view(features: Any) -> dict[str, Any]:
    return features if isinstance(features, dict) else {WORDS: features}
