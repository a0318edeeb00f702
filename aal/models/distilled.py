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

STEPS, C = 60, 10


@torch.no_grad()
def distilled(terms: Tensor, targets: Tensor, multi_label: bool) -> StackingClassifier:
    """Shapes: the terms are sparse, (rows, columns), and the targets are probabilities, (rows, classes)."""
    link, transposed, classes = link_for(multi_label), tensors.transposed(terms), targets.shape[1]
    weight, bias = targets.new_zeros(terms.shape[1], classes), targets.new_zeros(classes)
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=STEPS, history_size=5, line_search_fn="strong_wolfe")
    scale = 4 / len(targets) ** 0.5  # So that the loss bends as much along the bias as along a weight.
    ones = targets.new_ones(len(targets), 1)

    def loss() -> Tensor:
        logits = tensors.times(terms, weight) + scale * bias
        errors = link(logits) - targets
        weight.grad, bias.grad = tensors.times(transposed, errors) + weight / C, scale * errors.sum(dim=0)
        return link.loss(logits, targets, ones) + weight.square().sum() / (2 * C)

    optimiser.step(loss)
    member, stack = OnView(Linear(), TERMS), StackingClassifier(device=targets.device)
    member.model.weight, member.scale, member.shift = weight.clone(), ones.new_ones(()), scale * bias
    stack.members.add_module("distilled", member.to(targets.device))
    stack.combiner.weight, stack.combiner.bias, stack.multi_label = ones.new_ones(1, classes), 0 * bias, multi_label
    if multi_label:
        stack.thresholds.fit(stack({TERMS: terms}))
    return stack
