"""Scores that stay defined when a class is missing from the learner or from the test part."""

from __future__ import annotations

import numpy as np

from aal.experiment.session import Predictions
from aal.records import Array

SCORES = ("auc", "accuracy", "balanced_accuracy")


def score(predictions: Predictions) -> dict[str, float | None]:
    """AUC is the mean one-against-rest AUC, and balanced accuracy the mean recall, over the test part's classes."""
    probabilities, targets = predictions.probabilities, predictions.targets
    if not len(targets):
        return dict.fromkeys(SCORES)
    present = np.unique(targets)
    right = (probabilities.argmax(axis=1) == targets) & probabilities.any(axis=1)
    aucs = [_auc(probabilities[:, target], targets == target) for target in present] if len(present) > 1 else []
    return {
        "auc": float(np.mean(aucs)) if aucs else None,
        "accuracy": float(right.mean()),
        "balanced_accuracy": float(np.mean([right[targets == target].mean() for target in present])),
    }


def _auc(scores: Array, positive: Array) -> float:
    """The share of pairs in the right order. Importing roc_auc_score would nearly double a cached run's start-up."""
    others = np.sort(scores[~positive])
    below = np.searchsorted(others, scores[positive], "left") + np.searchsorted(others, scores[positive], "right")
    return float(below.mean() / (2 * len(others)))
