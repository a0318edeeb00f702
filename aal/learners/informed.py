"""A student's view of one lesson, when it has more than labels to go by: class names, descriptions or an encoder."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from aal.annotations.labels import Lesson
from aal.features.pool import Pool
from aal.features.readings import Reader
from aal.learners.names import placed
from aal.learners.panel import Panel
from aal.learners.voices import Evidence
from aal.models.mix import Mix
from aal.protocols import Classifier
from aal.records import ENCODER, TERMS, WORDS, Array

REFERENCE = 300  # The documents on which voices are put on one scale, between questions.
RECENT = 300  # The labels that judge them there.
MOST_TAUGHT = 20_000


class Informed:
    def __init__(self, pool: Pool, lesson: Lesson, model: Classifier, encoder_model: Classifier | None) -> None:
        self.pool, self.lesson = pool, lesson
        self.models = {WORDS: model, ENCODER: encoder_model} if lesson.encoded and encoder_model else {WORDS: model}
        self.encoded: Array | None = pool.encoding.order[: lesson.encoded] if lesson.encoded and pool.encoding else None
        """The items that the encoder has read."""
        self.panel = Panel.unfitted(self.evidence(self.sample(REFERENCE), with_terms=False), self.models)

    @property
    def reader(self) -> Reader:
        return self.pool.reader(ENCODER in self.models)

    @cached_property
    def verdict(self) -> tuple[Mix, Array]:
        """The mix of the models, and each one's weight."""
        voice, weights = self.panel.verdict(RECENT)
        return voice.mix, weights

    @property
    def named(self) -> Array:
        """The classes that their names probably point to."""
        return np.flatnonzero(np.any(list(self.panel.evidence.named.values()), axis=0) & (self.panel.trust > 0.5))

    def fit(self) -> None:
        self.panel.fit()
        if self.encoded is not None:
            _ = self.verdict  # Now, so that a question does not wait for it.

    def probabilities(self, items: Array) -> Tensor:
        """An item that is not encoded goes by its words."""
        probabilities = self.models[WORDS].predict_proba(self.pool.rows[items])
        if self.encoded is not None and (is_encoded := np.isin(items, self.encoded)).any():
            mixed = self.verdict[0].predict_proba(self.pool.readings(items[is_encoded], self.models))
            probabilities[torch.from_numpy(is_encoded)] = mixed.to(probabilities)
        return probabilities

    def disputed(self, items: Array) -> Array:
        """Return whether the words and the encoder put each item in different classes."""
        differ = np.isin(items, [] if self.encoded is None else self.encoded)
        if differ.any():
            readings = self.pool.readings(items[differ], self.models).items()
            by_words, by_encoder = (self.models[name].predict_proba(rows).argmax(dim=1) for name, rows in readings)
            differ[differ] = (by_words != by_encoder).numpy()
        return differ

    def diagnostics(self) -> dict[str, float]:
        numbers = {"trust_in_names": float(self.panel.trust.mean())}
        if self.pool.encoding is not None:
            share = float(self.verdict[1][1] / self.verdict[1].sum()) if self.lesson.encoded else 0.0
            numbers |= {"encoded": self.lesson.encoded, "encoder_share": share}
        return numbers

    def sample(self, size: int = MOST_TAUGHT) -> Array:
        return (self.pool.sample(len(self.lesson.targets)) if self.encoded is None else self.encoded)[:size]

    def evidence(self, sample: Array, with_terms: bool = True) -> Evidence:
        wanted = [*self.models, TERMS] if with_terms and self.pool.terms is not None else list(self.models)
        texts = self.pool.read_texts((*self.lesson.texts, ""), ENCODER in self.models)
        names = {reading: placed(texts[reading]) for reading in self.models}
        return Evidence(
            labelled=self.pool.readings(np.fromiter(self.lesson.targets, np.int64), wanted),
            targets=np.fromiter(self.lesson.targets.values(), np.int64),
            names={reading: rows for reading, (rows, _) in names.items()},
            named={reading: known for reading, (_, known) in names.items()},
            sample=self.pool.readings(sample, wanted),
        )
