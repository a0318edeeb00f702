"""Make a model's probabilities say how often it is right, from the labels that it has."""

from __future__ import annotations

import math

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from aal.annotations.labels import Lesson
from aal.learners.predictor import Calibration
from aal.learners.understudy import Understudy
from aal.records import Array

FEWEST_HELD_OUT = 5
MIX_SPREAD, MODEL_SPREAD = 0.2, 1.5  # How far the logarithm of the sharpness is expected to be from 0.
LABELS_IN_A_NAME = 2


def calibration_of_mix(held_out: Array, lesson: Lesson) -> Calibration:
    """A mix's weights were fitted on held-out scores already, so it needs little sharpening.

    But labels are chosen where it doubts, and never show the mistakes that it is sure of. Those get half a label's
    worth for each class (the Krichevsky–Trofimov estimate).
    """
    targets, classes = np.fromiter(lesson.targets.values(), np.int64), len(lesson.classes)
    unseen = classes / 2 / (len(targets) + (LABELS_IN_A_NAME + 1 / 2) * classes)
    return Calibration(fitted_sharpness(held_out, targets[len(targets) - len(held_out) :], MIX_SPREAD), unseen)


def calibration_by_refit(understudy: Understudy) -> Calibration:
    """Hold out the last quarter of each class. Folds would be too harsh, since later questions were chosen to fill
    the gaps between earlier ones.
    """
    items, targets = np.array(list(understudy.lesson.targets.items()), np.int64).reshape(-1, 2).T
    classes = [np.flatnonzero(targets == target) for target in np.unique(targets)]
    last = [place for places in classes for place in places[len(places) - (len(places) + 2) // 4 :]]
    if len(last) < FEWEST_HELD_OUT or len(classes) < 2:
        return Calibration()
    scores = np.log(understudy.predict(understudy.never_having_seen(items[last]), items[last]).clip(min=1e-12))
    return Calibration(fitted_sharpness(scores, targets[last], MODEL_SPREAD))


def fitted_sharpness(scores: Array, targets: Array, spread: float) -> float:
    """Return the likeliest factor for these logarithms of probabilities (temperature scaling)."""

    def loss(logarithm: float) -> float:
        fit = log_softmax(math.exp(logarithm) * scores, axis=1)[np.arange(len(targets)), targets].sum()
        return (logarithm / spread) ** 2 / 2 - fit

    return math.exp(minimize_scalar(loss, bounds=(-3, 5), method="bounded").x) if len(targets) else 1.0
