"""A model for each reading of the documents, which learns from the labels and from the names that have earned it."""

from __future__ import annotations

import inspect
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from aal.features.sampled import stack
from aal.learners.trust import trust_in_names, weighed
from aal.learners.voices import Evidence, Voice, chorus, standardised_by
from aal.models.kernel import KernelClassifier
from aal.models.mix import Mix, scores_of
from aal.protocols import Classifier, Matrix
from aal.records import ENCODER, WORDS, Array

LEAST_TRUST = 0.02  # A name below this is not even a weak example.
NAMES_BY = {WORDS: 0.3, ENCODER: 1.0}
LABELS_BY = {WORDS: 0.5, ENCODER: 1.0}
"""The weight of each reading until the answers say otherwise."""


@dataclass(frozen=True)
class Panel:
    evidence: Evidence
    models: dict[str, Classifier]
    trust: Array
    """In each class's name."""

    @classmethod
    def unfitted(cls, evidence: Evidence, models: dict[str, Classifier]) -> Self:
        return cls(evidence, models, trust_in_names(names_voice(evidence).held_out, evidence.targets))

    def fit(self) -> None:
        for reading, model in self.models.items():
            rows, targets, weights = self._examples(reading, len(self.evidence.targets))
            # A user's model may have no parameter for them, and then a name counts as a whole label.
            takes_weights = weights is not None and "weights" in inspect.signature(model.fit).parameters
            model.fit(rows, targets, self.evidence.classes, *([weights] if takes_weights else []))

    def voices(self, evidence: Evidence, recent: int) -> list[Voice]:
        """Return each model's voice on that evidence's sample, with held-out scores for the `recent` last labels.

        Those come from a kernel model on the same reading, whatever the model is, since it gives them all in one fit.
        """
        voices = []
        for reading, model in self.models.items():
            mix = Mix(np.zeros(evidence.classes), models=[(reading, model, np.ones(evidence.classes, np.float32))])
            rows, targets, weights = self._examples(reading, recent)
            judge, count = KernelClassifier(), min(recent, len(evidence.targets))
            left_out = scores_of(judge.fit_leaving_out(rows, targets, evidence.classes, weights))[:count]
            held_out = standardised_by(left_out, scores_of(judge.predict_proba(self.evidence.sample[reading])))
            voices.append(Voice.of(mix, evidence.sample, held_out))
        return voices

    def expected_weights(self) -> Array:
        weights = np.array([LABELS_BY[reading] for reading in self.models])
        return weights / weights.max()

    def verdict(self, recent: int) -> tuple[Voice, Array]:
        return weighed(self.voices(self.evidence, recent), self.evidence.targets, self.expected_weights(), 1.0)

    def _examples(self, reading: str, recent: int) -> tuple[Matrix, torch.Tensor, torch.Tensor | None]:
        evidence, start = self.evidence, max(0, len(self.evidence.targets) - recent)
        rows, targets = evidence.labelled[reading][start:], evidence.targets[start:]
        named = np.flatnonzero(evidence.named[reading] & (self.trust > LEAST_TRUST))
        weights = torch.tensor(np.append(np.ones(len(targets)), self.trust[named]), dtype=torch.float32)
        examples = stack([rows, evidence.names[reading][named]]), torch.tensor(np.append(targets, named))
        return *examples, weights if len(named) else None


def names_voice(evidence: Evidence) -> Voice:
    """Scores an item by its likeness to each name."""
    columns = {name: rows if isinstance(rows, np.ndarray) else rows.toarray() for name, rows in evidence.names.items()}
    voices = [Voice.linear(reading, rows.T, evidence) for reading, rows in columns.items()]
    return chorus(voices, [NAMES_BY[reading] for reading in columns]).standardised()
