"""The models that leave a pool: the full one and a light one, each able to tell what is unfamiliar."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np
import torch

from aal.annotations.labels import TrainingLabels
from aal.features.feature_views import FeatureViews
from aal.features.pool import Pool
from aal.features.sentence_model import SentenceModel
from aal.features.tfidf import Lsa, Tfidf, unit_length
from aal.features.tokens import TOKEN
from aal.learners.predictor import Predictor
from aal.learners.training_sets import sample_of, targets_of
from aal.models.distilled import distilled
from aal.models.stacking import StackingClassifier
from aal.models.tensors import as_tensor
from aal.records import Array, Items, take

MOST_FAMILIAR, MOST_WORDS = 8_000, 30_000


def deployed(model: Predictor, pool: Pool, labels: TrainingLabels, light: bool = False) -> Predictor:
    model = lightened(model, pool, labels) if light else model
    sample = sample_of(pool, labels)[:MOST_FAMILIAR]
    return model.familiar_with(pool.under(model.features, sample), len(sample))


def lightened(model: Predictor, pool: Pool, labels: TrainingLabels, hidden: Array | tuple = ()) -> Predictor:
    """A model with an encoder labels the pool for a linear one, which so learns what the encoder knew of its words."""
    features, stack = model.features, model.model
    if not (has_encoder(model) and isinstance(pool.features, Lsa) and isinstance(stack, StackingClassifier)):
        return model.light()
    assert pool.terms is not None
    labelled = np.fromiter(labels.targets, np.int64)
    rest = np.setdiff1d(sample_of(pool, labels), [*labelled, *hidden])
    guesses = torch.from_numpy(model.from_features(pool.under(features, np.append(labelled, rest)))).to(stack.place)
    given, weights = targets_of(labels, stack)
    guesses[: len(given)] = torch.lerp(guesses[: len(given)], given, weights.expand_as(given))
    terms = as_tensor(pool.terms[np.append(labelled, rest)], stack.device)
    assert isinstance(features, FeatureViews) and features.encoder is not None
    vectors = as_tensor(_term_vectors(pool, pool.features.tfidf, features.encoder.model), stack.device)
    light = distilled(terms, vectors, guesses, stack.multi_label)
    return replace(model, features=FeatureViews(pool.features.tfidf.light()), model=light)


def _term_vectors(pool: Pool, tfidf: Tfidf, encoder: SentenceModel) -> Array:
    """Return for each term the mean of the encoder's static vectors of the pool's words that have it."""
    counts = Counter(word for text in examples_in(pool)[:MOST_FAMILIAR] for word in TOKEN.findall(text[:5_000].lower()))
    words = [word for word, _ in counts.most_common(MOST_WORDS)] or [""]
    vectors, has_term = encoder.word_vectors(words), tfidf.transform(words)
    return has_term.T @ unit_length(vectors - vectors.mean(axis=0)) / np.maximum(has_term.sum(axis=0), 1)[:, None]


def has_encoder(model: Predictor) -> bool:
    return isinstance(model.features, FeatureViews) and model.features.encoder is not None


def examples_in(pool: Pool) -> Items:
    """Return the items that the features were fitted on."""
    return take(pool.items, np.arange(len(pool)) if pool.fitted_on is None else pool.fitted_on)
