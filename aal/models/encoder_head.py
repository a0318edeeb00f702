"""A sentence encoder under a linear layer, to be trained on labels. Importing this imports Lightning."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from lightning import LightningModule
from torch import Tensor, nn
from torch.nn import functional

from aal.models.training_set import Link, Rows

WARM_UP = 0.1  # Of the steps.
HEAD_STEPS, HEAD_PENALTY = 50, 0.02


class EncoderWithHead(LightningModule):
    """The layer is fitted first, so that its random start cannot spoil the encoder (Kumar et al. 2022).

    Shapes: it takes a batch of tokens as the encoder does, and its logits are (texts, classes).
    """

    centre: Tensor

    def __init__(self, encoder: nn.Module, link: Link, learning_rate: float, on_step: Callable[[int], object]) -> None:
        super().__init__()
        self.encoder, self.link, self.learning_rate, self.on_step = encoder, link, learning_rate, on_step
        if len(weights := list(encoder.parameters())) > 1:  # A few labels have too few words to move the vocabulary.
            max(weights, key=Tensor.numel).requires_grad_(False)

    def fit_head(self, vectors: Tensor, labels: Rows) -> None:
        self.register_buffer("centre", vectors.mean(dim=0))
        self.head = nn.Linear(vectors.shape[1], labels.targets.shape[1], device=vectors.device)
        optimiser = torch.optim.LBFGS(self.head.parameters(), max_iter=HEAD_STEPS, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimiser.zero_grad()
            total = len(labels) * self._loss(vectors, labels.targets, labels.weights)
            (total := total + HEAD_PENALTY * self.head.weight.square().sum()).backward()
            return total.detach()

        optimiser.step(loss)

    def training_step(self, batch: tuple[dict[str, Any], Tensor, Tensor]) -> Tensor:
        tokens, targets, weights = batch
        self.on_step(1)
        return self._loss(functional.normalize(self.encoder(tokens)["sentence_embedding"].float()), targets, weights)

    def configure_optimizers(self) -> Any:
        steps = self.trainer.max_steps
        optimiser = torch.optim.AdamW(
            [it for it in self.parameters() if it.requires_grad], self.learning_rate, fused=True
        )
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / (WARM_UP * steps), (1 - step / steps) / (1 - WARM_UP))
        )
        return [optimiser], [{"scheduler": schedule, "interval": "step"}]

    def configure_gradient_clipping(self, *arguments: Any, **options: Any) -> None:
        nn.utils.clip_grad_norm_(self.parameters(), 1.0)

    def _loss(self, vectors: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        logits = self.head(functional.normalize(vectors - self.centre)).float()
        return self.link.loss(logits, targets, weights) / len(targets)
