"""The model's accuracy, estimated from the checks, and whether more labels still help."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.stats import binomtest

from aal.labelling.workspace import Score, Workspace

FEWEST_CHECKS = 5
SHORTEST_WINDOW = 10
FEWEST_LABELS_TO_SETTLE = 50
SETTLED = 0.02
CHECKS_TO_COMPARE = 100


def checks_in(workspace: Workspace) -> list[tuple[Score, bool]]:
    """Return each scored check that got a label, and whether the prediction was right."""
    labelled = [q for q in workspace.log.answered.values() if q.purpose == "check" and q.label is not None]
    scored = [(workspace.scores[q.query.item], q.label) for q in labelled if q.query.item in workspace.scores]
    return [(score, score.prediction == label) for score, label in scored]


def estimate(right: Sequence[bool]) -> dict[str, float]:
    """Return the share right among the later half of the checks, since older ones tested a weaker model, with its
    95% Wilson interval.

    >>> {key: round(value, 2) for key, value in estimate([True] * 8 + [False] * 2).items()}
    {'accuracy': 0.8, 'low': 0.49, 'high': 0.94, 'checks': 10}
    """
    window = right[-max(SHORTEST_WINDOW, len(right) // 2) :]
    low, high = _wilson(sum(window), len(window))
    return {"accuracy": sum(window) / len(window), "low": low, "high": high, "checks": len(window)}


@cache  # The page asks for the whole curve again and again, and each interval takes a millisecond.
def _wilson(right: int, count: int) -> tuple[float, float]:
    interval = binomtest(int(right), count).proportion_ci(method="wilson")
    return float(interval.low), float(interval.high)


def curve(checks: Sequence[tuple[Score, bool]]) -> list[dict[str, float]]:
    right = [is_right for _, is_right in checks]
    return [
        {"labels": checks[count - 1][0].labels, **estimate(right[:count])}
        for count in range(FEWEST_CHECKS, len(checks) + 1)
    ]


def plateau(checks: Sequence[tuple[Score, bool]]) -> str | None:
    """Return the reason to think that more labelling has stopped helping, if there is one."""
    if len(checks) < FEWEST_CHECKS or (last := checks[-1][0]).labels < FEWEST_LABELS_TO_SETTLE:
        return None
    earlier = [score for score, _ in checks if score.labels <= 2 * last.labels / 3]
    if earlier and len(set(last.sample)) > 1 and len(earlier[-1].sample) == len(last.sample):
        changed = float(np.mean(np.array(earlier[-1].sample) != last.sample))
        if changed <= SETTLED:
            return f"The last {last.labels - earlier[-1].labels} labels changed {changed:.0%} of the predictions."
    right = [is_right for _, is_right in checks]
    half = len(right) // 2
    if len(right) >= CHECKS_TO_COMPARE and np.mean(right[half:]) <= np.mean(right[:half]):
        return f"The last {len(right) - half} checks went no better than the {half} before them."
    return None
