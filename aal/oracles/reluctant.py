"""The paper's simulated annotator: a classifier that says "can't tell" when it is unsure of what it is shown."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from aal import checks
from aal.cache import cached, fingerprint
from aal.errors import AalError
from aal.features.ngrams import Ngrams
from aal.models.logistic import L1Logistic
from aal.oracles.base import Knowledge
from aal.oracles.calibration import calibrate
from aal.protocols import State
from aal.records import Query, kind_of

log = logging.getLogger(__name__)

SAMPLE = 5_000  # The number of pool documents on which "can't tell" rates are measured.
NEARLY_ALL = 0.95


class Reluctant(nn.Module):
    """Abstains when 1 - max p exceeds `threshold`. Otherwise it gives the true label, or with `guesses` its own.

    A `C` or `threshold` that is None is searched for, to match `rates`: the share of "can't tell" by size.
    """

    reads = ("text",)

    def __init__(
        self,
        rates: Mapping[int, float],
        C: float | None = None,
        threshold: float | None = None,
        guesses: bool = False,
        device: torch.device | str = "cpu",
    ) -> None:
        super().__init__()
        if not isinstance(rates, Mapping) or not rates:
            raise AalError(f"oracle.rates must map sizes to shares, such as {{10: 0.5, 50: 0.2}}, not {rates!r}.")
        self.rates = {
            checks.whole_number("A size in oracle.rates", size): checks.number(f"oracle.rates.{size}", rate, 0, 1)
            for size, rate in rates.items()
        }
        self.C = None if C is None else checks.positive("oracle.C", C)
        self.wanted_threshold = None if threshold is None else checks.number("oracle.threshold", threshold, 0, 1)
        self.guesses = checks.flag("oracle.guesses", guesses)
        self.device = device

    def prepare(self, knowledge: Knowledge) -> dict[str, Any]:
        if kind_of(knowledge.pool) != "text" or knowledge.items is None:
            raise AalError("This oracle needs documents, and a test part to learn from. Use oracle=perfect.")
        items = knowledge.items
        self.features = Ngrams()
        rows = self.features.fit(knowledge.pool)

        def learn() -> State:
            log.info("Training the simulated annotator on %s documents.", f"{len(items):,}")
            sample = np.random.default_rng(0).permutation(len(knowledge.pool))[:SAMPLE]
            snippets = rows.prefixes(sample, list(self.rates))
            # Without balance, a search on skewed data would take every empty snippet for the common class.
            model = L1Logistic(balanced=self.C is None, tolerance=0.03, device=self.device)
            experience = (self.features.transform(items), torch.from_numpy(knowledge.targets), knowledge.classes)
            return calibrate(model, experience, snippets, list(self.rates.values()), self.C, self.wanted_threshold)

        settings = (self.rates, self.C, self.wanted_threshold, knowledge.classes, str(self.device))
        found = cached("oracles", fingerprint(knowledge.pool, items, knowledge.targets, settings), learn)
        self.classifier = L1Logistic.from_state(found["model"]).to(self.device)
        self.threshold: float = found["threshold"]
        if min(found["rates"]) > NEARLY_ALL and min(self.rates.values()) < NEARLY_ALL:
            remedy = "oracle=perfect, or more labelled documents" if self.C is None else "oracle=calibrated"
            raise AalError(
                f'With C={found["C"]:g} and threshold={self.threshold:.2g} the oracle would say "can\'t tell" to '
                f"{min(found['rates']):.0%} of even the longest snippets of this data. Use {remedy}."
            )
        return {
            "C": found["C"],
            "threshold": self.threshold,
            "sizes": list(self.rates),
            "cant_tell": found["rates"],
            "target": list(self.rates.values()),
        }

    def forward(self, texts: list[str]) -> Tensor:
        return self.classifier.predict_proba(self.features.transform(texts))

    def answer(self, query: Query, truth: int) -> int | None:
        confidence, guess = self([query.text])[0].max(dim=0)
        if float(1 - confidence) > self.threshold:
            return None
        return int(guess) if self.guesses else truth
