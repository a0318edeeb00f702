"""A linear model of the terms that has learned a slower model's probabilities (Hinton, Vinyals and Dean 2015)."""

from __future__ import annotations

import torch
from torch import Tensor

from aal.models import tensors
from aal.models.linear import Linear
from aal.models.members import OnView
from aal.models.stacking import StackingClassifier
from aal.models.training_set import link_for
from aal.records import TERMS

STEPS, C = 60, 15


@torch.no_grad()
def distilled(terms: Tensor, vectors: Tensor, targets: Tensor, multi_label: bool) -> StackingClassifier:
    """A term's weights are its own, plus a linear function of its vector, so that like words get like weights.

    Shapes: the terms are sparse, (rows, columns), the vectors (columns, any), and the targets are probabilities,
    (rows, classes).
    """
    link, transposed, classes = link_for(multi_label), tensors.transposed(terms), targets.shape[1]
    means = tensors.times(terms, vectors)
    size = means.square().sum(dim=1).mean().sqrt().clamp(min=1e-6)
    scale = 4 / len(targets) ** 0.5  # So that the loss bends as much along the bias as along a weight.
    dense, ones = torch.nn.functional.pad(means / size, (0, 1), value=scale), targets.new_ones(len(targets), 1)
    own, shared = (targets.new_zeros(it.shape[1], classes) for it in (terms, dense))
    optimiser = torch.optim.LBFGS([own, shared], max_iter=STEPS, history_size=5, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        logits = tensors.times(terms, own) + dense @ shared
        errors, penalised = link(logits) - targets, torch.cat([shared[:-1], 0 * shared[-1:]])
        own.grad, shared.grad = tensors.times(transposed, errors) + own / C, dense.T @ errors + penalised / C
        return link.loss(logits, targets, ones) + (own.square().sum() + penalised.square().sum()) / (2 * C)

    optimiser.step(loss)
    member, stack = OnView(Linear(), TERMS), StackingClassifier(device=targets.device)
    member.model.weight = own + vectors @ shared[:-1] / size
    member.scale, member.shift = ones.new_ones(()), scale * shared[-1]
    stack.members.add_module("distilled", member.to(targets.device))
    stack.combiner.weight, stack.combiner.bias = ones.new_ones(1, classes), ones.new_zeros(classes)
    stack.multi_label = multi_label
    if multi_label:
        stack.thresholds.fit(stack({TERMS: terms}))
    return stack
