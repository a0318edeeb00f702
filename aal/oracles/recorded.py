"""Real people's answers, played back."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from aal.errors import AalError
from aal.models.saved import SavedModule
from aal.oracles.base import Experience, Knowledge
from aal.records import UNLABELLED, Query


class Recorded(SavedModule):
    """They answered on whole items, so it gives the same answer however little it is shown."""

    experience: Experience = "none"
    needs_one_class = True
    answers: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("answers", torch.zeros(0, dtype=torch.long))

    def prepare(self, knowledge: Knowledge) -> dict[str, Any]:
        if knowledge.answers is None:
            raise AalError(
                "oracle=recorded needs people's answers: dataset=agnews, or a file's dataset.answers=COLUMN."
            )
        self.answers = torch.tensor(knowledge.answers).to(self.answers)
        return {}

    def forward(self, items: Tensor) -> Tensor:
        """Return a class index for each item of the pool, or UNLABELLED for "can't tell"."""
        return self.answers[items.to(self.answers)]

    def answer(self, query: Query, truth: int) -> int | None:
        given = int(self(torch.tensor(query.item)))
        return None if given == UNLABELLED else given
