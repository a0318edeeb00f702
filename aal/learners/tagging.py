"""A student's view of a lesson in which an item may have several tags."""

from __future__ import annotations

import copy
import inspect
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor

from aal.annotations.labels import Lesson
from aal.annotations.tag_labels import ABSENT, PRESENT, UNSEEN, cells_of
from aal.features.pool import Pool
from aal.learners.names import placed
from aal.learners.tag_odds import best_thresholds, fitted_odds
from aal.models.kernel import KernelClassifier
from aal.models.tagger import OnePerTag, TagKernel, TagMix
from aal.protocols import Classifier, Matrix
from aal.records import ENCODER, WORDS, Array

UNSEEN_WEIGHT = 0.25  # Of a tag that a snippet did not show, beside one that the whole item lacks.
SAMPLE, MOST_LABELS = 1_000, 12_000


@dataclass(frozen=True)
class TagVoice:
    """One source of scores, standardised over a sample of the pool."""

    reading: str
    mix: TagMix
    sample: Array
    held_out: Array
    """Of the labelled items, as if each one's own tags were unknown."""


class Tagging:
    """Each reading has two voices: the likeness to each tag's name, and a model of the answers."""

    def __init__(self, pool: Pool, lesson: Lesson, model: Classifier) -> None:
        assert lesson.tag_sets is not None
        self.pool, self.lesson, self.model = pool, lesson, model
        self.encoded: Array | None = pool.encoding.order[: lesson.encoded] if lesson.encoded and pool.encoding else None
        self.readings = [WORDS] if self.encoded is None else [WORDS, ENCODER]
        self.items = np.fromiter(lesson.targets, np.int64)[-MOST_LABELS:]
        self.cells = cells_of(lesson.tag_sets, lesson.classes)[
            np.fromiter(lesson.targets.values(), np.int64)[-MOST_LABELS:]
        ]
        self._has_it = (self.cells == PRESENT).astype(np.float64)
        self._weights = (self.cells >= ABSENT) + UNSEEN_WEIGHT * (self.cells == UNSEEN)
        texts = pool.read_texts((*lesson.texts, ""), ENCODER in self.readings)
        self._names = {reading: placed(texts[reading]) for reading in self.readings}

    @property
    def named(self) -> Array:
        return np.flatnonzero(np.any([known for _, known in self._names.values()], axis=0))

    @cached_property
    def verdict(self) -> TagVoice:
        """All the voices together, whose scores are then log-odds."""
        return self._together(self._voices)

    @cached_property
    def words_alone(self) -> TagMix:
        voices = [voice for voice in self._voices if voice.reading == WORDS]
        return (self.verdict if self.encoded is None else self._together(voices)).mix

    @cached_property
    def thresholds(self) -> Array:
        return best_thresholds(expit(self.verdict.sample))

    def fit(self) -> None:
        _ = self.thresholds, self.words_alone  # Now, so that a question does not wait for them.

    def probabilities(self, items: Array) -> Tensor:
        """An item that is not encoded goes by its words."""
        probabilities = torch.zeros(len(items), len(self.lesson.classes))
        is_encoded = np.isin(items, [] if self.encoded is None else self.encoded)
        for mix, readings, rows in (
            (self.verdict.mix, self.readings, is_encoded),
            (self.words_alone, [WORDS], ~is_encoded),
        ):
            if rows.any():
                probabilities[torch.from_numpy(rows)] = mix.predict_proba(self.pool.readings(items[rows], readings))
        return probabilities

    def disputed(self, items: Array) -> Array:
        return np.zeros(len(items), dtype=bool)

    def diagnostics(self) -> dict[str, float]:
        return {} if self.pool.encoding is None else {"encoded": self.lesson.encoded}

    @cached_property
    def _voices(self) -> list[TagVoice]:
        order = self.pool.sample(len(self.items)) if self.encoded is None else self.encoded
        labelled, sample = (self.pool.readings(items, self.readings) for items in (self.items, order[:SAMPLE]))
        return [
            voice(it, labelled[it], sample[it]) for it in self.readings for voice in (self._by_name, self._by_answers)
        ]

    def _by_name(self, reading: str, labelled: Matrix, sample: Matrix) -> TagVoice:
        names, known = self._names[reading]
        weight = (names if isinstance(names, np.ndarray) else names.toarray()).T * known.astype(np.float32)
        scores = sample @ weight
        factor = _inverse(scores.std(axis=0))
        mix, shift = TagMix(np.zeros(len(known)), {reading: weight}), -scores.mean(axis=0) * factor
        return TagVoice(
            reading, mix.rescaled(factor, shift), scores * factor + shift, labelled @ weight * factor + shift
        )

    def _by_answers(self, reading: str, labelled: Matrix, sample: Matrix) -> TagVoice:
        """Held-out scores come from a kernel model, whatever the model is, since it gives them all in one fit."""
        tags, hits, total = len(self.lesson.classes), self._has_it.sum(axis=0), self._weights.sum(axis=0)
        is_learnable, shares = (hits > 0) & (hits < total), (hits + 0.5) / (total + 1)
        if not is_learnable.any():
            silent = np.zeros((sample.shape[0], tags)), np.zeros((len(self.items), tags))
            return TagVoice(reading, TagMix(np.zeros(tags)), *silent)
        own = self.model if isinstance(self.model, KernelClassifier) else KernelClassifier()
        judge = TagKernel(own.logistic.C, device=own.weight.device)
        held_out = judge.fit_tags(labelled, (self._has_it - shares) * is_learnable, self._weights)
        judged = judge.scores(sample)
        scorer = judge if own is self.model else self._one_per_tag(labelled, is_learnable)
        scores = judged if scorer is judge else scorer.scores(sample)
        # A tag whose scores vary little for its size has taught little, and must not be blown up to match the rest.
        strength = judged.std(axis=0) / np.sqrt(shares)
        say = np.sqrt(strength * _inverse(strength[is_learnable].mean()))
        factor = say * _inverse(scores.std(axis=0))
        mix, shift = TagMix(np.zeros(tags), models=[(reading, scorer, np.ones(tags))]), -scores.mean(axis=0) * factor
        held_out = (held_out - judged.mean(axis=0)) * say * _inverse(judged.std(axis=0))
        return TagVoice(reading, mix.rescaled(factor, shift), scores * factor + shift, held_out)

    def _one_per_tag(self, labelled: Matrix, is_learnable: Array) -> OnePerTag:
        def fitted(tag: int) -> Classifier:
            model, rows = copy.deepcopy(self.model), np.flatnonzero(self._weights[:, tag])
            takes_weights = "weights" in inspect.signature(model.fit).parameters
            weights = [torch.tensor(self._weights[rows, tag], dtype=torch.float32)] if takes_weights else []
            model.fit(labelled[rows], torch.tensor(self._has_it[rows, tag], dtype=torch.long), 2, *weights)
            return model

        return OnePerTag([fitted(tag) if can else None for tag, can in enumerate(is_learnable)])

    def _together(self, voices: list[TagVoice]) -> TagVoice:
        sample, held_out = np.array([it.sample for it in voices]), np.array([it.held_out for it in voices], np.float64)
        weights, bias = fitted_odds(held_out, self._has_it, self._weights)
        mix = reduce(
            add, (voice.mix.rescaled(weight) for voice, weight in zip(voices, weights, strict=True)), TagMix(bias)
        )
        return TagVoice("", mix, *(np.einsum("vt,vnt->nt", weights, scores) + bias for scores in (sample, held_out)))


def _inverse(spread: Array) -> Array:
    """A voice that scores all items alike is silenced."""
    return np.where(spread > 1e-6, 1 / np.maximum(spread, 1e-6), 0.0)
