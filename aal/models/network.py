"""Any LightningModule as a model. Importing this imports Lightning, which takes seconds."""

from __future__ import annotations

import logging
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch
from lightning import LightningModule, Trainer
from torch import Tensor
from torch.utils.data import DataLoader, TensorDataset

from aal.errors import AalError
from aal.models.devices import HALF_PRECISIONS, lightning_settings
from aal.models.mlp import Mlp
from aal.models.saved import SavedModule
from aal.models.tensors import Features, as_matrix
from aal.protocols import Matrix, State
from aal.utils import checks

CHUNK = 512
logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
logging.getLogger("lightning.fabric").setLevel(logging.WARNING)
_SEEDING = threading.Lock()


class LightningClassifier(SavedModule):
    """Trains a new LightningModule at each fit, on the columns that the labelled rows use.

    Args:
        module: Makes it, when called as `module(inputs=..., classes=...)`. Its `forward` returns logits, and its
            `training_step` gets batches of (features, targets, weights).
        steps: The optimiser's steps in one fit.
        batch_size: The rows in one step.
        rng: Seeds each fit.
        device: Where the model runs.
        precision: "32-true", "bf16-mixed" or "16-mixed".
    """

    saved = ("steps", "batch_size")
    columns: Tensor
    prior: Tensor

    def __init__(
        self,
        module: Callable[..., LightningModule],
        steps: int = 100,
        batch_size: int = 64,
        rng: np.random.Generator | None = None,
        device: torch.device | str = "cpu",
        precision: str = "32-true",
    ) -> None:
        super().__init__(device)
        if not callable(module) or isinstance(module, LightningModule):
            raise AalError("model.module must make a new LightningModule for each fit. Give it _partial_: true.")
        self.make, self.rng, self.precision = module, rng or np.random.default_rng(0), precision
        self.steps = checks.whole_number("model.steps", steps)
        self.batch_size = checks.whole_number("model.batch_size", batch_size)
        self.module: LightningModule | None = None
        self.register_buffer("columns", torch.zeros(0, dtype=torch.long, device=device))
        self.register_buffer("prior", torch.ones(1, device=device))

    def fit(self, features: Features, targets: Tensor, classes: int, weights: Tensor | None = None) -> None:
        features, targets, counts = as_matrix(features), targets.cpu(), torch.bincount(targets, minlength=classes)
        self.module, self.prior = None, ((counts + 1) / (counts.sum() + classes)).to(self.prior)
        self.columns = torch.from_numpy(np.flatnonzero(abs(features).sum(axis=0))).to(self.columns)
        if counts.count_nonzero() < 2 or not len(self.columns):
            return
        weights = torch.ones(len(targets)) if weights is None else weights.cpu().float()
        rows = TensorDataset(self._dense(features), targets, weights)
        with seeded(int(self.rng.integers(2**63))):
            module = self.make(inputs=len(self.columns), classes=classes)
            train(module, DataLoader(rows, self.batch_size, shuffle=True), self.steps, self.device, self.precision)
        self.module = module.to(self.prior).eval()

    def forward(self, features: Features) -> Tensor:
        """Return probabilities of shape (rows, classes), on the module's device."""
        if self.module is None or not features.shape[0]:
            return self.prior.repeat(features.shape[0], 1)
        rows, half = as_matrix(features), HALF_PRECISIONS.get(self.precision)
        chunks = (self._dense(rows[start : start + CHUNK]) for start in range(0, rows.shape[0], CHUNK))
        with torch.autocast(self.prior.device.type, half, enabled=half is not None):
            logits = torch.cat([self.module(chunk.to(self.prior)) for chunk in chunks])
        return logits.to(self.prior).softmax(dim=1)

    @torch.no_grad()
    def predict_proba(self, features: Features) -> Tensor:
        return self(features).cpu()

    def state(self) -> State:
        """A saved model has no settings to make the module from, so the module stores itself."""
        return {"module": self.module, "columns": self.columns.cpu().numpy(), "prior": self.prior.cpu().numpy()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(Mlp)
        model.module, model.columns = state["module"], torch.tensor(state["columns"])
        model.prior = torch.tensor(state["prior"], dtype=torch.float32)
        return model

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *arguments: Any) -> None:
        self.module = None
        if any(name.startswith(f"{prefix}module.") for name in state_dict):
            with seeded(0):
                made = self.make(inputs=len(state_dict[f"{prefix}columns"]), classes=len(state_dict[f"{prefix}prior"]))
            self.module = made.to(self.prior).eval()
        super()._load_from_state_dict(state_dict, prefix, *arguments)

    def _dense(self, features: Matrix) -> Tensor:
        used = features[:, self.columns.cpu().numpy()]
        return torch.tensor(used if isinstance(used, np.ndarray) else used.toarray(), dtype=torch.float32)


def train(module: LightningModule, batches: Iterable, steps: int, device: torch.device, precision: str) -> None:
    with warnings.catch_warnings(action="ignore"), _interruptible():
        hardware = lightning_settings(device.type, precision)
        Trainer(max_steps=steps, max_epochs=-1, barebones=True, **hardware).fit(module, batches)
    module.trainer = None  # It holds the training rows, and would be copied with the module.


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Layers draw their first weights from torch's global generator, which is put back afterwards."""
    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


@contextmanager
def _interruptible() -> Iterator[None]:
    """Lightning answers Ctrl-C by ending the program, and has every later one ignored."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    except SystemExit as ending:
        if not isinstance(ending.__context__, KeyboardInterrupt):
            raise
        signal.signal(signal.SIGINT, signal.default_int_handler if handler is None else handler)
        raise KeyboardInterrupt from None
