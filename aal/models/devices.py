"""Choose where the models run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import torch

from aal.errors import AalError
from aal.utils import checks

HALF_PRECISIONS = {"bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}
PRECISIONS = ("32-true", *HALF_PRECISIONS)


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: str
    """For networks. The logistic solver always works in 32 bits, since it must resolve small gradients."""


def choose(accelerator: str, precision: str = "32-true") -> Hardware:
    """Return the device that models run on, with its precision.

    Args:
        accelerator: "cpu", "cuda", "mps", or "auto" for the best that there is.
        precision: "32-true", "bf16-mixed" or "16-mixed".
    """
    checks.one_of("device.accelerator", accelerator, ("cpu", "cuda", "mps", "auto"))
    checks.one_of("device.precision", precision, PRECISIONS)
    if accelerator == "cpu":  # Lightning takes seconds to import.
        return Hardware(torch.device("cpu"), precision)

    from lightning.fabric import Fabric
    from lightning.fabric.accelerators import CUDAAccelerator, MPSAccelerator

    kind = {"cuda": CUDAAccelerator, "mps": MPSAccelerator}.get(accelerator)
    if kind is not None and not kind.is_available():
        raise AalError(f"torch {torch.__version__} finds no {accelerator} device here. Use device=cpu or device=auto.")
    return Hardware(Fabric(**lightning_settings(accelerator, precision)).device, precision)


def lightning_settings(accelerator: str, precision: str) -> dict[str, Any]:
    """A job is one process on one device. Left alone, Lightning would take a Slurm sweep for distributed training."""
    from lightning.fabric.plugins.environments import LightningEnvironment

    return {"accelerator": accelerator, "devices": 1, "precision": precision, "plugins": [LightningEnvironment()]}
