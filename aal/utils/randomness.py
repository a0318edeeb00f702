"""Every random draw comes from a generator that is made here and passed in."""

from __future__ import annotations

import zlib
from typing import Any

import numpy as np


def generator(seed: int, trial: int, purpose: str) -> np.random.Generator:
    """Each purpose has its own stream, so that one component's draws never shift another's."""
    return np.random.default_rng([seed, trial, zlib.crc32(purpose.encode())])


class Generators:
    """Hands out one learner's generators and keeps hold of them, so that a checkpoint can save them all."""

    def __init__(self, seed: int, trial: int = 0) -> None:
        self.seed, self.trial = seed, trial
        self._given: dict[str, np.random.Generator] = {}

    def __call__(self, purpose: str) -> np.random.Generator:
        return self._given.setdefault(purpose, generator(self.seed, self.trial, purpose))

    def snapshot(self) -> dict[str, Any]:
        return {purpose: rng.bit_generator.state for purpose, rng in self._given.items()}

    def restore(self, snapshot: dict[str, Any]) -> None:
        for purpose, state in snapshot.items():
            self(purpose).bit_generator.state = state
