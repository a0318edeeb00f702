"""A network with one hidden layer."""

from __future__ import annotations

from typing import Self

import torch
from lightning import LightningModule
from torch import Tensor, nn

from aal.models.saved import as_tensors
from aal.protocols import State
from aal.utils import checks


class Mlp(LightningModule):
    """A network with one hidden layer, trained by Adam.

    Args:
        inputs: The number of features.
        classes: The number of classes.
        hidden: The width of the hidden layer.
        learning_rate: Adam's step size.
        weight_decay: The L2 penalty on the weights.
    """

    def __init__(
        self, inputs: int, classes: int, hidden: int = 64, learning_rate: float = 0.01, weight_decay: float = 0.001
    ) -> None:
        super().__init__()
        self.shape = [inputs, classes, checks.whole_number("model.module.hidden", hidden)]
        self.learning_rate = checks.positive("model.module.learning_rate", learning_rate)
        self.weight_decay = checks.number("model.module.weight_decay", weight_decay)
        self.layers = nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, classes))

    def forward(self, features: Tensor) -> Tensor:
        return self.layers(features)

    def training_step(self, batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        features, targets, weights = batch
        return (weights * nn.functional.cross_entropy(self(features), targets, reduction="none")).mean()

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.learning_rate, weight_decay=self.weight_decay)

    def state(self) -> State:
        weights = {name: value.cpu().numpy() for name, value in self.state_dict().items()}
        return {"shape": self.shape, "training": [self.learning_rate, self.weight_decay], "weights": weights}

    @classmethod
    def from_state(cls, state: State) -> Self:
        with torch.device("meta"):  # Real layers would draw their first weights from the caller's global generator.
            module = cls(*state["shape"], *state["training"])
        module.load_state_dict(as_tensors(state["weights"]), assign=True)
        return module.eval()
