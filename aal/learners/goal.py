"""What a pool learner needs of the reason for labelling."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

from aal.annotations.event_log import EventLog
from aal.annotations.events import Asked, Purpose, Reviewed
from aal.protocols import State
from aal.records import Label, Query

if TYPE_CHECKING:
    from aal.learners.pool import PoolLearner

Review: TypeAlias = Callable[[], Reviewed]
"""Slow work on copies of the labels and the student, so that answers can go on arriving meanwhile."""


@dataclass(frozen=True)
class Standing:
    """How far the work has come.

    Args:
        goal: "model", "find", "finish" or "share".
        done: Whether the goal is reached.
        message: The same in a sentence or two, as the page shows it.
        warnings: What may spoil the result, or keep the goal out of reach.
        figures: The goal's own numbers, as plain values.
        counts: What a person would report, under its name in words.
    """

    goal: str
    done: bool
    message: str
    warnings: list[str] = field(default_factory=list)
    figures: State = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)


@runtime_checkable
class Goal(Protocol):
    """It keeps nothing of its own that matters: all that it knows is in the learner's events."""

    name: str
    purpose: Purpose = "chosen"
    """That of the questions that it chooses."""
    reads_all: bool = False
    """Whether it needs the encoder to read the whole pool."""
    fills_in: bool = False
    """Whether, once it is reached, an export takes the model's labels where people gave none."""
    makes_a_claim: bool = False
    """Whether it ends in a guarantee, which takes people's labels as right. Several people are then compared."""

    def first_classes(self, named: list[str], multi_label: bool) -> list[str]:
        """Return the classes for a new workspace, given those that its user named."""
        return named

    def needs(self, name: Label, log: EventLog) -> bool:
        """Whether it cannot do without this class."""
        return False

    def check_classes(self, log: EventLog) -> None:
        """Raise an error if the goal cannot be reached with the log's classes."""
        return

    def check(self, learner: PoolLearner, held: set[int]) -> Asked | None:
        """Return a question that cannot wait its turn, such as a random check. Others have the `held` items open."""

    def choose(self, learner: PoolLearner, held: set[int], count: int) -> list[Query]:
        """Return the questions to ask until the next refit: at least `count`, while there are any."""

    def review(self, learner: PoolLearner, asking: bool) -> Review | None:
        """Return a review, if one is due. With `asking`, only if it could change the next question."""

    def standing(self, log: EventLog) -> Standing: ...

    def is_reached(self, log: EventLog) -> bool:
        """The same as `standing` says. A simulation asks after every answer, so a goal may have a quicker way."""
        return self.standing(log).done

    def completion(self, log: EventLog) -> dict[int, tuple[Any, float]]:
        """Return the model's labels that the goal vouches for, by row, each with its probability."""
        return {}

    def columns(self, log: EventLog) -> dict[str, list]:
        """Return what it adds to an export, with a value for each row."""
        return {}
