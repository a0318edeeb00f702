"""What a simulated annotator knows, and what it must offer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

import torch
from torch import Tensor, nn

from aal.records import Array, Items, Query

Experience: TypeAlias = Literal["own", "test", "none"]
"""What an oracle learns from: held-out items of its own, the test part as in the first paper, or nothing."""


@dataclass(frozen=True)
class Knowledge:
    """An annotator's experience, which no learner sees: labelled items from outside the pool.

    Args:
        pool: The items that it may be asked about, without their labels.
        items: Those that it may learn from, or None if there are none.
        targets: The class index of each of `items`.
        classes: The number of classes.
        answers: What people answered for each item of the pool, if that was recorded.
    """

    pool: Items
    items: Items | None
    targets: Array
    classes: int
    answers: Array | None = None


@runtime_checkable
class Oracle(Protocol):
    def prepare(self, knowledge: Knowledge) -> dict[str, Any]:
        """Get ready for a split. Return JSON values that describe the result, for summary.json."""

    def answer(self, query: Query, truth: int) -> int | None:
        """Return a class index, or None for "can't tell"."""


@runtime_checkable
class StatesExperience(Protocol):
    experience: Experience


def experience_of(oracle: Oracle) -> Experience:
    return oracle.experience if isinstance(oracle, StatesExperience) else "own"


class Perfect(nn.Module):
    """Gives the true label, whatever it is shown."""

    experience: Experience = "none"

    def prepare(self, knowledge: Knowledge) -> dict[str, Any]:
        return {}

    def forward(self, features: Tensor | None, truth: Tensor) -> Tensor:
        return truth

    def answer(self, query: Query, truth: int) -> int | None:
        return int(self(None, torch.tensor(truth)))
