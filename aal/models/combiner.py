"""How much each base model is worth, going by the answers."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from aal.models.kernel import cholesky_solve
from aal.models.saved import SavedModule
from aal.models.training_set import Link, Rows
from aal.utils import checks

MOST_STEPS, TAG_STEPS = 25, 4
NOISE_EVIDENCE = 10  # Answers that `noise` counts for.
LEAST_WEIGHT = 0.01  # Of the expected one. A model that answers cannot yet tell from chance must still rank the items.


class LogisticCombiner(SavedModule):
    """Stacking (Wolpert 1992): logistic regression on leave-one-out logits, with no negative weight (Breiman 1996).

    Shapes: the base logits are (models, items, classes), and the result is (items, classes).

    Args:
        spread: How far a weight may be from the expected one, as a share of it: its prior's standard deviation.
        bias_spread: The same for each class's bias, which tells its size. Base models take classes to be of one size.
        bias_tails: The degrees of freedom of that prior. With few, a handful of answers can show a class to be rare.
        noise: The share of answers that are expected to be given at random. It is learned, so wrong ones cost little.
        tag_weight: For tags, the expected weights are multiplied by this.
        tag_spread: How far one tag's weights may be from those of the others.
        shared_spread: How far all the weights may move together, which makes the model surer or less so.
    """

    weight: Tensor
    """Of shape (models, classes)."""
    bias: Tensor

    def __init__(
        self,
        spread: float = 0.4,
        bias_spread: float = 1.0,
        bias_tails: float = 2.0,
        noise: float = 0.1,
        tag_weight: float = 0.3,
        tag_spread: float = 0.2,
        shared_spread: float = 0.4,
    ) -> None:
        super().__init__()
        self.spread, self.bias_spread = checks.positive("spread", spread), checks.positive("bias_spread", bias_spread)
        self.bias_tails, self.noise = checks.positive("bias_tails", bias_tails), checks.number("noise", noise, 0, 0.5)
        self.tag_weight = checks.positive("tag_weight", tag_weight)
        self.tag_spread = checks.number("tag_spread", tag_spread)
        self.shared_spread = checks.number("shared_spread", shared_spread)
        self.register_empty("weight", "bias")

    def forward(self, logits: Tensor) -> Tensor:
        return (self.weight[:, None] * logits).sum(dim=0) + self.bias

    def fit(self, logits: Tensor, labels: Rows, expected: Tensor, link: Link) -> None:
        """Find the likeliest weights by Newton's method, with a step of EM for the noise in each."""
        models, classes, noise = len(logits), logits.shape[2], logits.new_tensor(self.noise)
        if link.multi_label:  # What the tags' biases share is learned from them all, as the weight of a constant.
            logits = torch.cat([logits, torch.full_like(logits[:1], -1)])
            expected = torch.cat([self.tag_weight * expected, expected.new_full([1], math.log(classes + 1))])
        weight, bias = expected, expected.new_zeros(classes)
        shared = self.shared_spread * expected * (torch.arange(len(expected), device=self.device) < models)
        covariance = (self.spread * expected).clamp(min=1e-2).square().diag() + shared.outer(shared)
        prior = cholesky_solve(torch.linalg.cholesky(covariance), torch.eye(len(shared), device=self.device))
        for _ in range(MOST_STEPS if labels.weights.any() else 0):
            probabilities = link(torch.tensordot(weight, logits, 1) + bias)
            right, by_chance = link.likelihood(probabilities, labels.targets)
            is_meant = 1 - noise * by_chance / ((1 - noise) * right + noise * by_chance + 1e-12)
            counts = labels.weights * is_meant
            errors, bent = counts * (probabilities - labels.targets), counts * link.times_hessian(probabilities, logits)
            pull = (self.bias_tails + 1) / (self.bias_tails * self.bias_spread**2 + bias**2)  # Student's t.

            by_weight = logits.flatten(1) @ errors.flatten() + prior @ (weight - expected)
            is_free = (weight > 0) | (by_weight < 0)
            across = bent.sum(dim=1) * is_free[:, None]
            among = (bent.flatten(1) @ logits.flatten(1).T + prior) * (is_free * is_free[:, None]) + (~is_free).diag()
            own = link.summed_hessian(probabilities, counts) + pull.diag()
            hessian = torch.cat([torch.cat([among, across], dim=1), torch.cat([across.T, own], dim=1)])
            slope = torch.cat([by_weight * is_free, errors.sum(dim=0) + pull * bias])
            step = cholesky_solve(torch.linalg.cholesky(hessian + 1e-4 * hessian.diagonal().diag()), slope[:, None])[
                :, 0
            ]
            step = step / step.abs().max().clamp(min=1)

            weight, bias = (weight - step[: len(weight)]).clamp(min=0), bias - step[len(weight) :]
            careless = ((labels.weights - counts).sum() + NOISE_EVIDENCE * self.noise) / (len(labels) + NOISE_EVIDENCE)
            before, noise = noise, careless.clamp(max=0.5)
            if step.abs().max() + 10 * (noise - before).abs() < len(labels) ** -0.5 / 2:
                break  # The rest is within the labels' own noise.
        self.weight = weight.maximum(LEAST_WEIGHT * expected)[:models, None].repeat(1, classes)
        self.bias = bias - weight[models:].sum()
        if link.multi_label and self.tag_spread and labels.weights.any():
            self._fit_each_tag(logits[:models], labels)

    def _fit_each_tag(self, logits: Tensor, labels: Rows) -> None:
        """A tag's name may say much and its few answers little, or the reverse, so each may depart from the rest."""
        inputs = torch.cat([logits, torch.ones_like(logits[:1])]).permute(2, 0, 1)
        shared = found = torch.cat([self.weight, self.bias[None]]).T[..., None]
        prior = logits.new_tensor([self.tag_spread] * len(logits) + [self.bias_spread]).pow(-2).diag()
        weights, targets = (part.T[:, None] for part in (labels.weights.expand_as(labels.targets), labels.targets))
        for _ in range(TAG_STEPS):
            chances = torch.sigmoid(found.mT @ inputs)
            slope = inputs @ (weights * (chances - targets)).mT + prior @ (found - shared)
            hessian = inputs * weights * chances * (1 - chances) @ inputs.mT + prior
            found = found - cholesky_solve(torch.linalg.cholesky(hessian), slope).clamp(-1, 1)
            found[:, :-1] = found[:, :-1].maximum(LEAST_WEIGHT * shared[:, :-1])
        self.weight, self.bias = found[:, :-1, 0].T.contiguous(), found[:, -1, 0].contiguous()
