"""A model's guesses about the unlabelled pool teach other base models, which then join it in a stack."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from aal.models.members import Member
from aal.models.stacking import StackingClassifier
from aal.models.training_set import SILENT, Rows, TrainingSet, one_hot
from aal.utils import checks


@dataclass(frozen=True)
class PseudoLabels:
    """Gives each unlabelled row of a training set's pool its likeliest class.

    Args:
        rare_boost: This power of a class's share is taken off its odds, or a rare one would seldom be likeliest.
        labels_share: A class's labels together weigh this share of its pseudo-labels, or they would be drowned.
        heaviest_label: But no label weighs more than so many pseudo-labels, since it may be wrong.
        follows_groups: Whether the groups that the pool shows may undo a bias that the answers gave a class. Answers
            alone cannot tell a large class from one that the annotator is too ready to give.
    """

    rare_boost: float = 0.5
    labels_share: float = 0.4
    heaviest_label: float = 12.0
    follows_groups: bool = True

    def __post_init__(self) -> None:
        checks.number("pseudo_labels.rare_boost", self.rare_boost, 0, 1)
        checks.number("pseudo_labels.labels_share", self.labels_share)
        checks.number("pseudo_labels.heaviest_label", self.heaviest_label, 1)
        checks.flag("pseudo_labels.follows_groups", self.follows_groups)

    def added_to(self, data: TrainingSet, logits: Tensor) -> TrainingSet:
        shares = torch.softmax(logits, dim=1).mean(dim=0)
        guesses = one_hot((logits - self.rare_boost * (shares + 1e-9).log()).argmax(dim=1), data.classes)
        labelled, named = data.labels.totals, data.names.totals
        weights = (guesses @ (labelled + named > 0).float() * data.is_unlabelled)[:, None]  # No evidence, no guess.
        pool = Rows(data.pool.views, guesses, weights)
        heavier = (self.labels_share * pool.totals / labelled.clamp(min=1)).clamp(1, self.heaviest_label)
        labels = data.labels.weighted(data.labels.targets @ heavier[:, None])
        return replace(data, labels=labels, names=data.names.weighted(0), pool=pool)

    def shift_to_gaps(self, logits: Tensor, guesses: Tensor) -> Tensor:
        """Return the biases that move each class's boundary to where a normal mixture of the guessed classes has it.

        They can undo the biases that the logits have, but go no further.
        """
        counts, logits = guesses.sum(dim=0), logits - logits.mean(dim=1, keepdim=True)
        if not self.follows_groups or (counts > 0).sum() < 2:
            return torch.zeros_like(counts)
        means = guesses.T @ logits / counts.clamp(min=1)[:, None]
        own, bias = means.diagonal(), logits.mean(dim=0)
        rest = (logits.sum(dim=0) - own * counts) / (len(logits) - counts)
        slope = counts @ ((own - rest) / ((logits - guesses @ means).var(dim=0) + 1e-9)) / len(logits)
        prior = (1 - self.rare_boost) * counts.log1p() / (slope * (1 - 1 / len(counts))).clamp(min=1)
        shift = prior - (own + rest) / 2
        shift = (shift - shift[counts > 0].mean()) * (counts > 0)
        return shift.clamp((-bias).clamp(max=0), (-bias).clamp(min=0))


class SelfTrained(StackingClassifier):
    """A stack of a teacher, and of base models that learn from its pseudo-labels too (Yarowsky 1995).

    Words that no labelled document has then get a weight, and a wrong answer is outvoted.
    `polish=self_training` makes one, and explains the arguments.
    """

    def __init__(
        self,
        teacher: Member | None = None,
        pseudo_labels: PseudoLabels | None = None,
        mix: float = 0.7,
        rounds: int = 1,
        **stack: Any,
    ) -> None:
        super().__init__(C=1.0, **stack)
        self.members.add_module("teacher", teacher)
        self.pseudo_labels, self.mix, self.rounds = pseudo_labels or PseudoLabels(), mix, rounds

    def learn(self, data: TrainingSet) -> None:
        teacher = self.members.values()[0]
        teacher.learn(data)
        self.held_out = teacher.held_out
        for _ in range(self.rounds):
            taught = self.pseudo_labels.added_to(data, self.held_out.pool)
            self.members.keep(["teacher"])
            self._guesses = taught.pool.targets
            self._add_members(taught)
            self._combine(data)

    def _expected_weights(self, data: TrainingSet) -> Tensor:
        """The teacher's logits have a scale of their own, and the others are put on it."""
        (_, teacher), *others = self.members.items()
        shares = self.place.new_tensor([self._expected[name] for name, _ in others])
        spread = self.link.spread(data.typical(teacher.held_out))
        scale = self.mix * torch.where(spread > SILENT, spread, 1)
        return torch.cat([shares.new_full([1], 1 - self.mix if others else 1), scale * shares / shares.sum()])

    def _combine(self, data: TrainingSet) -> None:
        super()._combine(data)
        shift = self.pseudo_labels.shift_to_gaps(self.held_out.pool, self._guesses)
        self.combiner.bias, self.held_out = self.combiner.bias + shift, self.held_out.affine(1.0, shift)
