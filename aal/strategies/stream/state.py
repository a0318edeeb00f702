"""All that a stream strategy may know."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from aal.protocols import Classifier
from aal.records import Array


@dataclass(frozen=True)
class StreamState:
    """What a stream strategy may know.

    Args:
        model: The student, as last fitted.
        classes: The number of classes.
        features: The labelled rows that the learner still remembers.
        targets: The class index of each.
        times: When each was labelled, counted in labels.
        is_feedback: Whether a label from the stream changed the model, rather than a seed label or new bins.
    """

    model: Classifier
    classes: int
    features: Array
    targets: Array
    times: Array
    is_feedback: bool


@runtime_checkable
class StreamStrategy(Protocol):
    threshold: float | None
    """Rows that score at least this are asked about. With None, or under a rate, the highest-ranking ones are."""

    def refresh(self, state: StreamState) -> None:
        """Take note of a changed model. It is called before the first `scores`."""

    def scores(self, features: Array) -> Array:
        """Return how much each row is wanted. It must change nothing, since some of the rows are scored again."""
