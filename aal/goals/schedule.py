"""When a goal looks at the model again."""

from __future__ import annotations

from collections.abc import Sequence

from aal.annotations.events import Reviewed

FEWEST_NEW_LABELS, GROWTH = 5, 0.1


def labels_between_reviews(labels: int) -> float:
    return max(FEWEST_NEW_LABELS, GROWTH * labels)


def is_outdated(reviews: Sequence[Reviewed], labels: int) -> bool:
    before = reviews[-1].labels if reviews else 0
    return abs(labels - before) >= labels_between_reviews(before)
