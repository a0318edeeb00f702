"""The power to which a model's probabilities must be raised, for them to say how often it is right."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from aal.learners.understudy import Understudy
from aal.records import Array

FOLDS, MOST_HELD_OUT, FEWEST_LABELS = 4, 2_000, 8
MIX_SPREAD, MODEL_SPREAD = 0.2, 1.5  # How far the logarithm of the power is expected to be from 0, before any label.


def sharpness_of_mix(held_out: Array, targets: Sequence[int]) -> float:
    """A mix's weights were fitted on held-out scores already, so it needs little more."""
    return fitted_sharpness(held_out, np.array(targets[len(targets) - len(held_out) :], np.int64), MIX_SPREAD)


def cross_validated_sharpness(understudy: Understudy) -> float:
    targets = understudy.lesson.targets
    if len(targets) < FEWEST_LABELS or len(set(targets.values())) < 2:
        return 1.0
    items = np.array(list(targets)[-MOST_HELD_OUT:])
    scores = np.log(understudy.held_out(items, FOLDS).clip(min=1e-12))
    return fitted_sharpness(scores, np.array([targets[item] for item in items.tolist()]), MODEL_SPREAD)


def fitted_sharpness(scores: Array, targets: Array, spread: float) -> float:
    """Return the likeliest factor for these logarithms of probabilities (temperature scaling)."""

    def loss(logarithm: float) -> float:
        fit = log_softmax(math.exp(logarithm) * scores, axis=1)[np.arange(len(targets)), targets].sum()
        return (logarithm / spread) ** 2 / 2 - fit

    return math.exp(minimize_scalar(loss, bounds=(-3, 5), method="bounded").x) if len(targets) else 1.0
