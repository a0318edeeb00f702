"""The paper's simulated annotator: a classifier that says "can't tell" when it is unsure of what it is shown."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from aal.errors import AalError
from aal.features.ngrams import Ngrams
from aal.models.logistic import L1Logistic
from aal.models.saved import SavedModule
from aal.models.tensors import Features
from aal.oracles.base import Experience, Knowledge
from aal.oracles.calibration import calibrate
from aal.protocols import State
from aal.records import UNLABELLED, WHOLE, Query, kind_of
from aal.storage.cache import cached, fingerprint
from aal.storage.tags import TAGS
from aal.utils import checks

log = logging.getLogger(__name__)

SAMPLE = 5_000  # The number of pool documents on which "can't tell" rates are measured.
NEARLY_ALL = 0.95
SOLVER_VERSION = 5  # Another route ends a hair from the same optimum, and a run must not depend on its cache.


class Reluctant(SavedModule):
    """A classifier of snippets that says "can't tell" when it is unsure.

    Args:
        rates: The wanted share of "can't tell" at each size.
        C: That of its L1 logistic regression. With None it is searched for, to match the rates.
        threshold: It abstains when 1 - max p exceeds this. With None it is searched for too.
        guesses: Whether it gives its own label in place of the true one.
        device: Where its weights live.
        mistakes: The share of its labels that are wrong, by size and for "whole". Sizes between are interpolated.
        as_published: With a given C, whether it learns from the test part, as the paper's did.
    """

    reads = ("text",)
    needs_one_class = True
    saved = ("rates", "C", "wanted_threshold", "threshold", "guesses", "mistakes", "classes", "features")

    def __init__(
        self,
        rates: Mapping[int, float],
        C: float | None = None,
        threshold: float | None = None,
        guesses: bool = False,
        device: torch.device | str = "cpu",
        as_published: bool = False,
        mistakes: Mapping[int | str, float] | None = None,
    ) -> None:
        super().__init__(device)
        is_the_papers = checks.flag("oracle.as_published", as_published) and C is not None
        self.experience: Experience = "test" if is_the_papers else "own"
        if not isinstance(rates, Mapping) or not rates:
            raise AalError(f"oracle.rates must map sizes to shares, such as {{10: 0.5, 50: 0.2}}, not {rates!r}.")
        self.rates = {
            checks.whole_number("A size in oracle.rates", size): checks.number(f"oracle.rates.{size}", rate, 0, 1)
            for size, rate in rates.items()
            if rate is not None  # Hydra merges mappings, so null is the way to take a size out.
        }
        self.C = None if C is None else checks.positive("oracle.C", C)
        self.wanted_threshold = None if threshold is None else checks.number("oracle.threshold", threshold, 0, 1)
        self.guesses = checks.flag("oracle.guesses", guesses)
        self.mistakes = {
            size if size == WHOLE else checks.whole_number("A size in oracle.mistakes", size): checks.number(
                f"oracle.mistakes.{size}", share, 0, 1
            )
            for size, share in (mistakes or {}).items()
        }
        self.classes = 0
        self.threshold = self.wanted_threshold or 0.0
        self.features, self.classifier = Ngrams(), L1Logistic(device=device)

    def prepare(self, knowledge: Knowledge) -> dict[str, Any]:
        if kind_of(knowledge.pool) != "text" or knowledge.items is None:
            raise AalError("This oracle needs documents, and a held-out part to learn from. Use oracle=perfect.")
        items, device, self.classes = knowledge.items, self.device, knowledge.classes
        rows = self.features.fit(knowledge.pool)

        def learn() -> State:
            log.info("Training the simulated annotator on %s documents.", f"{len(items):,}")
            sample = np.random.default_rng(0).permutation(len(knowledge.pool))[:SAMPLE]
            snippets = rows.prefixes(sample, list(self.rates))
            # Without balance, a search on skewed data would take every empty snippet for the common class.
            model = L1Logistic(balanced=self.C is None, tolerance=0.03, device=device)
            experience = (self.features.transform_cached(items), torch.from_numpy(knowledge.targets), knowledge.classes)
            return calibrate(model, experience, snippets, list(self.rates.values()), self.C, self.wanted_threshold)

        settings = (
            self.rates,
            self.C,
            self.wanted_threshold,
            knowledge.classes,
            str(device),
            TAGS["l1_logistic"].version,
            SOLVER_VERSION,
        )
        found = cached("oracles", fingerprint(knowledge.pool, items, knowledge.targets, settings), learn)
        self.classifier.restore(found["model"])
        self.threshold = found["threshold"]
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

    @torch.no_grad()
    def forward(self, features: Features, truth: Tensor) -> Tensor:
        """Return a class index for each row of n-grams, or UNLABELLED for "can't tell"."""
        confidence, guess = self.classifier(features).max(dim=1)
        given = guess if self.guesses else truth.to(guess)
        return torch.where(1 - confidence > self.threshold, UNLABELLED, given)

    def answer(self, query: Query, truth: int) -> int | None:
        given = int(self(self.features.transform([query.text]), torch.tensor([truth])))
        if given == UNLABELLED:
            return None
        rng = np.random.default_rng([query.item, query.size])  # So that every strategy meets the same annotator.
        is_wrong = self.classes > 1 and rng.random() < self._chance_of_a_mistake(query)
        return (given + int(rng.integers(1, self.classes))) % self.classes if is_wrong else given

    def _chance_of_a_mistake(self, query: Query) -> float:
        sizes = sorted(size for size in self.mistakes if isinstance(size, int))
        if not sizes or (query.view == WHOLE and WHOLE in self.mistakes):
            return self.mistakes.get(WHOLE, 0.0)
        return float(np.interp(query.size, sizes, [self.mistakes[size] for size in sizes]))
