"""Any LightningModule as a model. Importing this imports Lightning, which takes seconds."""

from __future__ import annotations

import logging
import threading
import warnings
from collections.abc import Callable
from typing import Self

import numpy as np
import torch
from lightning import Fabric, LightningModule, Trainer
from torch import Tensor
from torch.utils.data import DataLoader, TensorDataset

from aal import checks
from aal.errors import AalError
from aal.models.devices import lightning_settings
from aal.models.mlp import Mlp
from aal.protocols import Matrix, State
from aal.records import Array

CHUNK = 512
logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
logging.getLogger("lightning.fabric").setLevel(logging.WARNING)
_SEEDING = threading.Lock()


class LightningClassifier:
    """Trains a new `module(inputs=..., classes=...)` at each fit, on the columns that the labelled rows use.

    Its `forward` returns logits, and its `training_step` gets batches of (features, targets, weights).
    """

    def __init__(
        self,
        module: Callable[..., LightningModule],
        steps: int = 100,
        batch_size: int = 64,
        rng: np.random.Generator | None = None,
        device: torch.device | str = "cpu",
        precision: str = "32-true",
    ) -> None:
        if not callable(module) or isinstance(module, LightningModule):
            raise AalError("model.module must make a new LightningModule for each fit. Give it _partial_: true.")
        self.make, self.rng = module, rng or np.random.default_rng(0)
        self.steps = checks.whole_number("model.steps", steps)
        self.batch_size = checks.whole_number("model.batch_size", batch_size)
        self.hardware = lightning_settings(torch.device(device).type, precision)
        self.fabric = Fabric(**self.hardware)
        self.module: LightningModule | None = None
        self.columns: Array = np.zeros(0, dtype=np.int64)
        self.prior: Array = np.ones(1)

    def fit(self, features: Matrix, targets: Tensor, classes: int, weights: Tensor | None = None) -> None:
        counts = np.bincount(targets.numpy(), minlength=classes)
        self.module, self.prior = None, (counts + 1) / (counts.sum() + classes)
        self.columns = np.flatnonzero(abs(features).sum(axis=0))
        if np.count_nonzero(counts) < 2 or not len(self.columns):
            return
        rows = TensorDataset(self._dense(features), targets, torch.ones(len(targets)) if weights is None else weights)
        # Layers draw their first weights from torch's global generator, which is put back afterwards.
        with _SEEDING, torch.random.fork_rng(devices=[]), warnings.catch_warnings(action="ignore"):
            torch.default_generator.manual_seed(int(self.rng.integers(2**63)))
            module = self.make(inputs=len(self.columns), classes=classes)
            trainer = Trainer(max_steps=self.steps, max_epochs=-1, barebones=True, **self.hardware)
            trainer.fit(module, DataLoader(rows, self.batch_size, shuffle=True))
        self.module = module.to(self.fabric.device).eval()

    @torch.no_grad()
    def predict_proba(self, features: Matrix) -> Tensor:
        if self.module is None or not features.shape[0]:
            return torch.from_numpy(self.prior).repeat(features.shape[0], 1)
        chunks = (self._dense(features[start : start + CHUNK]) for start in range(0, features.shape[0], CHUNK))
        with self.fabric.autocast():
            logits = torch.cat([self.module(chunk.to(self.fabric.device)) for chunk in chunks])
        return logits.float().softmax(dim=1).cpu()

    def state(self) -> State:
        return {"module": self.module, "columns": self.columns, "prior": self.prior}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(Mlp)
        model.module, model.columns, model.prior = state["module"], state["columns"], state["prior"]
        return model

    def _dense(self, features: Matrix) -> Tensor:
        used = features[:, self.columns]
        return torch.tensor(used if isinstance(used, np.ndarray) else used.toarray(), dtype=torch.float32)
