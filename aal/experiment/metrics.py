"""Scores that stay defined when a class is missing from the learner or from the test part.

A trial is scored at each checkpoint. On 3,080 items in 77 classes, `score` takes 7 ms and scikit-learn's metrics 230.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from aal.experiment.session import Predictions
from aal.records import Array

Scores: TypeAlias = dict[str, float | None]

SCORES = ("auc", "accuracy", "balanced_accuracy")
LATER_SCORES = ("macro_f1", "found", "file_accuracy", "micro_f1")
"""Older runs lack these. The last three are those of goal=find, of goal=finish, and of tags."""
ALL_SCORES = (*SCORES, *LATER_SCORES)
RECALL = "recall/"
BINS = 15


def score(predictions: Predictions) -> Scores:
    """AUC is the mean one-against-rest AUC, and balanced accuracy the mean recall, over the test part's classes."""
    probabilities, targets = predictions.probabilities, predictions.targets
    if not len(targets):
        return dict.fromkeys(ALL_SCORES)
    if predictions.thresholds is not None:
        return dict.fromkeys(ALL_SCORES) | _tag_scores(probabilities, probabilities > predictions.thresholds, targets)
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


def chance_scores(memberships: Array, are_tags: bool) -> dict[str, float]:
    """Return the most that is scored without looking at the items, given which of them have each class or tag."""
    shares = np.sort(memberships.mean(axis=0))[::-1]
    shares = shares[shares > 0]
    if not len(shares):
        return {}
    if not are_tags:
        even = dict.fromkeys(("balanced_accuracy", "macro_f1"), 1 / len(shares))
        return {"auc": 0.5, "accuracy": float(shares[0]), "file_accuracy": float(shares[0]), **even}
    commonest = float(np.unique(memberships, axis=0, return_counts=True)[1].max() / len(memberships))
    return {
        **dict.fromkeys(("auc", "balanced_accuracy"), 0.5),
        **dict.fromkeys(("accuracy", "file_accuracy"), commonest),
        "macro_f1": float(np.mean(2 * shares / (1 + shares))),
        "micro_f1": float(np.max(2 * shares.cumsum() / (np.arange(len(shares)) + 1 + shares.sum()))),
    }


def final_scores(predictions: Predictions, classes: Sequence[str]) -> Scores:
    """Return the calibration error, and each class's recall."""
    probabilities, targets = predictions.probabilities, predictions.targets
    if not len(targets):
        return {}
    if predictions.thresholds is not None:
        found, counts = ((probabilities > predictions.thresholds) & targets).sum(axis=0), targets.sum(axis=0)
        return {
            RECALL + name: float(hits / of) if of else None
            for name, hits, of in zip(classes, found, counts, strict=True)
        }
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


def _tag_scores(probabilities: Array, predicted: Array, truth: Array) -> Scores:
    """An item counts as accurate only if all its tags are. Means are over the tags that the test part has."""
    right, either = (predicted & truth).sum(axis=0), predicted.sum(axis=0) + truth.sum(axis=0)
    present = np.flatnonzero(truth.any(axis=0))
    varied = [tag for tag in present if not truth[:, tag].all()]
    aucs = [_auc(probabilities[:, tag], truth[:, tag]) for tag in varied]
    return {
        "auc": float(np.mean(aucs)) if varied else None,
        "accuracy": float((predicted == truth).all(axis=1).mean()),
        "balanced_accuracy": float(np.mean([_auc(predicted[:, tag], truth[:, tag]) for tag in varied]))
        if varied
        else None,
        "macro_f1": float(np.mean(2 * right[present] / either[present])) if len(present) else None,
        "micro_f1": float(2 * right.sum() / either.sum()) if either.any() else None,
    }


def _predicted(probabilities: Array) -> Array:
    """A learner that knows no class predicts none."""
    return np.where(probabilities.any(axis=1), probabilities.argmax(axis=1), -1)


def _auc(scores: Array, positive: Array) -> float:
    """The share of pairs in the right order. A tie counts half."""
    others = np.sort(scores[~positive])
    below = np.searchsorted(others, scores[positive], "left") + np.searchsorted(others, scores[positive], "right")
    return float(below.mean() / (2 * len(others)))
