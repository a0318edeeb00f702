"""From logits to probabilities that say how often they are right, and to the tags that an item is given."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor

from aal.models.saved import SavedModule
from aal.models.tensors import as_tensor, signatures
from aal.models.training_set import Softmax
from aal.protocols import Predicts, State
from aal.records import TERMS, WORDS
from aal.utils import checks

STEPS = 15


class Temperature(SavedModule):
    """Scale logits by one learned number, so that confidence matches accuracy (Guo et al. 2017).

    Questions are asked where the model doubts, so labels never show the mistakes that it is sure of. For those, a share
    of the probability is spread evenly. It never changes which class is likeliest.
    Shapes: logits are (items, classes), and so are the probabilities.

    Args:
        spread: How far the logarithm of the scale is expected to be from 0.
        unseen: The labels' worth that each class gets for such mistakes.
        most_smoothing: The share that is spread before any label, when nothing tells how common a class is.
    """

    scale: Tensor
    smoothing: Tensor

    def __init__(self, spread: float = 0.2, unseen: float = 0.3, most_smoothing: float = 0.6) -> None:
        super().__init__()
        self.spread, self.unseen = checks.positive("spread", spread), checks.number("unseen", unseen)
        self.most_smoothing = checks.number("most_smoothing", checks.positive("most_smoothing", most_smoothing), 0, 1)
        self.register_buffer("scale", torch.ones(()))
        self.register_buffer("smoothing", torch.zeros(()))

    def forward(self, logits: Tensor) -> Tensor:
        return (1 - self.smoothing) * torch.softmax(self.scale * logits, dim=1) + self.smoothing / logits.shape[1]

    def fit(self, logits: Tensor, targets: Tensor, labels: int) -> None:
        """Take held-out logits with their targets, and the number of all the labels."""
        logarithm = logits.new_zeros(())
        for _ in range(STEPS if len(logits) else 0):
            scaled = logarithm.exp() * logits
            probabilities = torch.softmax(scaled, dim=1)
            slope = ((probabilities - targets) * scaled).sum() + logarithm / self.spread**2
            curvature = (Softmax().times_hessian(probabilities, scaled) * scaled).sum() + self.spread**-2
            step = (slope / (curvature + slope.abs())).clamp(-1, 1)
            logarithm = logarithm - step
            if step.abs() < 1e-3:
                break
        unseen = self.unseen * logits.shape[1]
        self.scale = logarithm.exp()
        self.smoothing = self.scale.new_full((), unseen and unseen / (labels + unseen / self.most_smoothing))


class Thresholds(SavedModule):
    """For each tag, the probability above which to give it: half of the F1 that can be expected (Lipton et al. 2014).

    Shapes: it is fitted on probabilities of shape (items, tags), for a sample of the pool.

    Args:
        most: A tag goes to at most this many times the items that are expected to have it. Otherwise one that the
            model knows nothing of would go to every item.

    >>> cuts = Thresholds()
    >>> cuts.fit(torch.tensor([[0.9, 0.1], [0.1, 0.1], [0.0, 0.1], [0.0, 0.1]]))
    >>> [round(cut, 2) for cut in cuts.cuts.tolist()]
    [0.45, 0.1]
    """

    cuts: Tensor

    def __init__(self, most: float = 2.0) -> None:
        super().__init__()
        self.most = checks.positive("most", most)
        self.register_empty("cuts")

    def fit(self, probabilities: Tensor) -> None:
        ranked = torch.nn.functional.pad(probabilities.sort(dim=0, descending=True).values, (0, 0, 0, 1))
        expected, given = ranked.sum(dim=0), torch.arange(1, len(ranked) + 1, device=self.device)[:, None]
        f1 = 2 * ranked.cumsum(dim=0) / (given + expected)
        first_left_out = ranked.gather(0, (self.most * expected).ceil().long().clamp(max=len(ranked) - 1)[None])[0]
        self.cuts = (f1.amax(dim=0) / 2).maximum(first_left_out + 1e-6)


@dataclass(frozen=True)
class Calibrated:
    """Any fitted classifier, with a temperature on the logarithms of its probabilities."""

    model: Predicts
    calibration: Temperature

    def predict_proba(self, features: Any) -> Tensor:
        return self.calibration(self.model.predict_proba(features).to(self.calibration.place).log()).cpu()

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)


class Optimism(SavedModule):
    """Knows those rows again, and gives what to take off their logits, so that they are scored as new ones are.

    Shapes: it takes features by view, and the result is (items, classes).
    """

    saved = ("view",)
    known: Tensor
    """The rows' signatures, sorted."""
    excess: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.view = WORDS
        self.register_buffer("known", self.place.long())
        self.register_buffer("excess", self.place.half())

    def fit(self, views: dict[str, Tensor], excess: Tensor) -> None:
        self.view, self.known, self.excess = TERMS if TERMS in views else WORDS, self.known[:0], self.excess[:0]
        if excess.any():
            marks = signatures(views[self.view]).to(self.device)
            self.known, order = marks.sort(stable=True)
            self.excess = (excess * (marks != 0)[:, None])[order].half()

    def forward(self, views: dict[str, Any]) -> Tensor | float:
        if not len(self.known) or self.view not in views:
            return 0.0
        marks = signatures(as_tensor(views[self.view], self.device)).to(self.device)
        places = torch.searchsorted(self.known, marks).clamp(max=len(self.known) - 1)
        return self.excess[places].float() * (self.known[places] == marks)[:, None]
