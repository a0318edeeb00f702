"""Evidence that costs no answer, class names and another model's labels, trusted as far as the answers bear it out."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from aal.models.linear import LinearDiscriminant
from aal.models.members import Member, Standardised
from aal.models.stacking import StackingClassifier
from aal.models.tensors import as_tensor
from aal.models.training_set import Logits, TrainingSet
from aal.records import SUGGESTIONS, WORDS
from aal.utils import checks

APT_SHARES, APT_PRIOR = (1e-6, 0.5, 0.9, 0.99), (0.15, 0.05, 0.2, 0.6)
"""Of a project's class names, none may be apt, or some, or all."""
APTNESS = (0.4, 0.65, 0.85)  # The share of a class's items that an apt name may point to.
INAPTNESS = 0.08  # A wrong name points to a few too, since classes are related.


class ZeroShot(Standardised):
    """Scores an item by its cosine with each class's name. No label teaches it, so wrong ones cannot wear it down.

    Labels only say how far to trust each name, which is also the weight of its row for the base models after this one.
    Shapes: it takes features by view, and its logits are (items, classes).

    Args:
        views: The weight of each feature view. With None, they weigh the same.
    """

    trust: Tensor

    def __init__(self, views: Mapping[str, float | None] | None = None) -> None:
        super().__init__()
        self.model = StackingClassifier({"cosine": LinearDiscriminant(None)}, {"cosine": views} if views else None)
        self.register_empty("trust")

    def suits(self, data: TrainingSet) -> bool:
        return bool(data.names.weights.any())

    def reweighed(self, data: TrainingSet) -> TrainingSet:
        return replace(data, names=data.names.weighted(self.trust[:, None]))

    def learn(self, data: TrainingSet) -> None:
        self.model.learn(_names_alone(data))
        self._judge(data)

    def logits(self, views: dict[str, Any]) -> Tensor:
        return (self.model.logits(views) * self.scale + self.shift) * self.trust

    def forget(self, view: str, data: TrainingSet) -> bool:
        if is_left := self.model.forget(view, _names_alone(data)):
            self._judge(data)
        return is_left

    def diagnostics(self) -> dict[str, float]:
        return {"trust_in_names": float(self.trust.mean())}

    def _judge(self, data: TrainingSet) -> None:
        self._standardise(self.model.held_out, data)
        self.trust = (
            torch.ones_like(self.shift) if data.link.multi_label else trust(self.held_out.labels, data.judges.targets)
        )
        self.held_out = self.held_out.affine(self.trust)


def trust(logits: Tensor, targets: Tensor) -> Tensor:
    """Return for each class the chance that its name points to its items, given the names' logits of labelled ones.

    The names share a prior, so a few that fail cast doubt on the rest, while two swapped ones lose only their own say.
    """
    shares, prior, aptness = map(logits.new_tensor, (APT_SHARES, APT_PRIOR, APTNESS))
    lift = logits.shape[1] * (torch.softmax(2 * logits, dim=1) * targets).sum(dim=1) - 1
    evidence = ((aptness[:, None] * lift + 1) / (INAPTNESS * lift + 1)).log() @ targets
    apt = shares.log()[:, None, None] + evidence
    either = torch.logaddexp(apt, (-shares).log1p()[:, None, None])
    belief = torch.softmax((prior.log()[:, None] + either.sum(dim=2)).flatten(), dim=0)
    return belief @ (apt - either).exp().flatten(0, 1)


def _names_alone(data: TrainingSet) -> TrainingSet:
    return replace(data, labels=data.labels.weighted(0), pool=data.pool.weighted(0))


class WeakLabels(Member):
    """Its logits are conditional on the suggestion, so it does no harm that people are asked where that is doubtful.

    Shapes: its feature view is (items, classes), with a strength of about 1 for the suggested class, if any.

    Args:
        odds: That a suggestion is right, before any answer.
        doubt: The answers' worth that it takes to believe that one class is mistaken for another more than usual.
    """

    weight: Tensor
    """From the suggested class to the true one."""

    def __init__(self, odds: float = 3.0, doubt: float = 2.0) -> None:
        super().__init__()
        self.odds, self.doubt = checks.positive("odds", odds), checks.positive("doubt", doubt)
        self.register_empty("weight")

    def suits(self, data: TrainingSet) -> bool:
        return SUGGESTIONS in data.pool.views

    def learn(self, data: TrainingSet) -> None:
        strengths, others = data.labels.views[SUGGESTIONS].sum(dim=1, keepdim=True), max(1, data.classes - 1)
        suggested = data.labels.views[SUGGESTIONS].sign()
        counts, same = suggested.T @ data.labels.targets, torch.eye(data.classes, device=self.device)
        agreed = counts.trace() / counts.sum().clamp(min=1)
        even = torch.lerp((1 - same) / others, same, agreed)  # If no mistake were commoner than another.

        def logits(seen: Tensor, one_hot: Tensor) -> Tensor:
            confusions = (seen + self.doubt) / (seen.sum(dim=1, keepdim=True) * (one_hot @ even) + self.doubt)
            return math.log(self.odds * others) * one_hot + confusions.log()

        self.weight, judged = logits(counts, same), suggested[-data.held_out :]
        labels = logits(judged @ counts - judged.sum(dim=1, keepdim=True) * data.judges.targets, judged)
        pool = self.logits(data.pool.views)
        self.held_out = Logits(labels * strengths[-data.held_out :], pool, torch.zeros_like(pool))

    def logits(self, views: dict[str, Any]) -> Tensor:
        if SUGGESTIONS not in views:  # As for a snippet.
            return self.weight.new_zeros(views[WORDS].shape[0], len(self.weight))
        return as_tensor(views[SUGGESTIONS], self.device) @ self.weight

    def forget(self, view: str, data: TrainingSet) -> bool:
        return view != SUGGESTIONS
