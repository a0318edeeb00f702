"""Scores that stay defined when a class is missing from the learner or from the test part."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from aal.experiment.session import Predictions
from aal.records import Array

Scores: TypeAlias = dict[str, float | None]

SCORES = ("auc", "accuracy", "balanced_accuracy")
LATER_SCORES = ("macro_f1", "found", "file_accuracy")
"""Older runs lack these. The last two are those of goal=find and goal=finish."""
ALL_SCORES = (*SCORES, *LATER_SCORES)
RECALL = "recall/"
BINS = 15


def score(predictions: Predictions) -> Scores:
    """AUC is the mean one-against-rest AUC, and balanced accuracy the mean recall, over the test part's classes."""
    probabilities, targets = predictions.probabilities, predictions.targets
    if not len(targets):
        return dict.fromkeys(ALL_SCORES)
    present = np.unique(targets)
    predicted = _predicted(probabilities)
    right = predicted == targets
    aucs = [_auc(probabilities[:, target], targets == target) for target in present] if len(present) > 1 else []
    f1 = [2 * right[targets == c].sum() / ((targets == c).sum() + (predicted == c).sum()) for c in present]
    return dict.fromkeys(ALL_SCORES) | {
        "auc": float(np.mean(aucs)) if aucs else None,
        "accuracy": float(right.mean()),
        "balanced_accuracy": float(np.mean([right[targets == target].mean() for target in present])),
        "macro_f1": float(np.mean(f1)),
    }


def final_scores(predictions: Predictions, classes: Sequence[str]) -> Scores:
    """Return the calibration error, and each class's recall."""
    probabilities, targets = predictions.probabilities, predictions.targets
    if not len(targets):
        return {}
    right = _predicted(probabilities) == targets
    recalls = {
        RECALL + name: float(right[targets == target].mean()) if target in targets else None
        for target, name in enumerate(classes)
    }
    return {"calibration_error": calibration_error(probabilities.max(axis=1), right), **recalls}


def calibration_error(confidences: Array, right: Array) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width (Guo et al. 2017).

    >>> calibration_error(np.array([0.75] * 4), np.array([True, True, False, False]))
    0.25
    """
    bins = np.minimum(confidences * BINS, BINS - 1).astype(np.int64)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(right))


def screening_loss(is_hit: Array, hits: int, size: int) -> float | None:
    """ASReview's loss: 0 if every hit is read first, and 1 if last. Hits beyond the order count as read last.

    >>> screening_loss(np.array([True, False, True]), hits=2, size=4)
    0.25
    """
    if not 0 < hits < size:
        return None
    places = np.append(np.flatnonzero(is_hit), np.arange(size - hits + is_hit.sum(), size))
    return float((places.sum() - hits * (hits - 1) / 2) / (hits * (size - hits)))


def _predicted(probabilities: Array) -> Array:
    """A learner that knows no class predicts none."""
    return np.where(probabilities.any(axis=1), probabilities.argmax(axis=1), -1)


def _auc(scores: Array, positive: Array) -> float:
    """The share of pairs in the right order. Importing roc_auc_score would nearly double a cached run's start-up."""
    others = np.sort(scores[~positive])
    below = np.searchsorted(others, scores[positive], "left") + np.searchsorted(others, scores[positive], "right")
    return float(below.mean() / (2 * len(others)))
