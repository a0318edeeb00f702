"""The models that leave a pool: the full one and a light one, each able to tell what is unfamiliar."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import torch

from aal.annotations.labels import TrainingLabels
from aal.features.feature_views import FeatureViews
from aal.features.pool import Pool
from aal.features.tfidf import Lsa
from aal.learners.predictor import Predictor
from aal.learners.training_sets import sample_of, targets_of
from aal.models.distilled import distilled
from aal.models.stacking import StackingClassifier
from aal.models.tensors import as_tensor
from aal.records import Array, Items, take

MOST_FAMILIAR = 8_000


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
    return replace(
        model, features=FeatureViews(pool.features.tfidf.light()), model=distilled(terms, guesses, stack.multi_label)
    )


def has_encoder(model: Predictor) -> bool:
    return isinstance(model.features, FeatureViews) and model.features.encoder is not None


def examples_in(pool: Pool) -> Items:
    """Return the items that the features were fitted on."""
    return take(pool.items, np.arange(len(pool)) if pool.fitted_on is None else pool.fitted_on)
