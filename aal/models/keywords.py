"""A base model for tasks that a few words decide."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from aal.models import tensors
from aal.models.linear import Linear
from aal.models.members import OnView
from aal.models.training_set import Logits, TrainingSet
from aal.records import SHOWN, TERMS
from aal.utils import checks


class Keywords(OnView):
    """Naive Bayes in which most terms are expected to say nothing: a spike and a slab (Mitchell and Beauchamp 1988).

    It learns from the words that the annotator was shown, since whatever decided an answer was among those, and then
    scores whole documents. Shapes: it takes features by view, and its logits are (items, classes).

    Args:
        share: The share of the terms that are expected to tell the classes apart.
        smoothing: The documents' worth of no evidence that such a term starts with.
        on_snippets: How much of its weight it keeps if every label is from a snippet. It then foresees the annotator's
            mistakes too, which the combiner cannot tell from being right.
    """

    def __init__(self, share: float = 0.01, smoothing: float = 1.0, on_snippets: float = 0.4) -> None:
        super().__init__(Linear(), TERMS)
        self.share = checks.number("share", checks.positive("share", share), 0, 0.99)
        self.smoothing = checks.positive("smoothing", smoothing)
        self.on_snippets = checks.number("on_snippets", on_snippets, 0, 1)

    def suits(self, data: TrainingSet) -> bool:
        return SHOWN in data.labels.views and not data.link.multi_label and bool(data.labels.weights.any())

    def learn(self, data: TrainingSet) -> None:
        shown, members = data.labels.views[SHOWN], data.labels.targets.argmax(dim=1)
        owners, columns, _ = (part.to(self.device) for part in tensors.entries(shown))
        used, places = columns.unique(return_inverse=True)
        counts = self.place.new_zeros(len(used) + 1, data.classes)  # The last row is for terms that were never shown.
        counts.index_put_((places, members[owners]), self.place.new_ones(len(places)), accumulate=True)
        usual = (counts.sum(dim=0) + 1) / (counts.sum() + data.classes)
        prior, totals = self.smoothing * usual, counts.sum(dim=1, keepdim=True)
        slab = ((counts + prior).lgamma() - prior.lgamma()).sum(dim=1, keepdim=True)
        slab -= (totals + self.smoothing).lgamma() - math.lgamma(self.smoothing)
        odds = slab - counts @ usual.log()[:, None] + math.log(self.share / (1 - self.share))
        weights = self._weights(counts, odds, usual)
        self.model.weight = weights.new_zeros(shown.shape[1], data.classes).index_copy_(0, used, weights[:-1])

        # Without its own label, a document's terms count once less where they were shown. `usual` hardly moves.
        judged = torch.arange(len(members), device=self.device)[-data.held_out :]
        whole = tensors.take(data.labels.views[TERMS], judged)
        rows, terms, values = (part.to(self.device) for part in tensors.entries(whole))
        is_own = torch.isin(judged[rows] * shown.shape[1] + terms, owners * shown.shape[1] + columns)
        rows, values, places = rows[is_own], values[is_own], torch.searchsorted(used, terms[is_own])
        own = data.judges.targets[rows]
        rest = counts[places] - own
        without = self._weights(rest, odds[places] - (self._lifts(rest, usual) * own).sum(1, keepdim=True).log(), usual)
        labels = self.model.logits(whole).index_add_(0, rows, values[:, None] * (without - weights[places]))
        pool = self.model.logits(data.pool.views[TERMS])
        self._standardise(Logits(labels, pool, torch.zeros_like(pool)), data)
        in_all = tensors.entries(data.labels.views[TERMS])[0].to(self.device).bincount(minlength=len(members))
        kept = 1 - (1 - self.on_snippets) * (owners.bincount(minlength=len(members)) < in_all).float().mean()
        self.scale, self.shift = kept * self.scale, kept * self.shift
        self.held_out = self.held_out.affine(kept, torch.zeros_like(self.shift))

    def _lifts(self, counts: Tensor, usual: Tensor) -> Tensor:
        """Return how many times as likely as usual each class is, given a term that does tell them apart."""
        return (counts / usual + self.smoothing) / (counts.sum(dim=1, keepdim=True) + self.smoothing)

    def _weights(self, counts: Tensor, odds: Tensor, usual: Tensor) -> Tensor:
        return (1 + odds.sigmoid() * (self._lifts(counts, usual) - 1)).log()
