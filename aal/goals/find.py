"""goal=find: every item of one class. The likeliest hit is read next, until a test says that enough are found."""

from __future__ import annotations

from itertools import compress

import numpy as np

from aal import checks
from aal.errors import AalError
from aal.events import Asked, Purpose
from aal.features.views import First
from aal.goals.audit import rows_to_label
from aal.goals.recall import Reading
from aal.goals.relevance import Relevance
from aal.goals.wording import at_least, named, percent
from aal.learners.event_log import EventLog
from aal.learners.goal import Goal, Review, Standing
from aal.learners.names import class_text
from aal.learners.pool import PoolLearner
from aal.records import UNLABELLED, Array, Label, Query

RANKINGS = ("relevance", "model", "random")
LABELS_PER_EXTRA_QUESTION = 100  # Between refits. Late labels change the ranking little.


class Find(Goal):
    """Asks about the likeliest hits first, until a test says that enough of them are found.

    Args:
        rng: The source of every random choice.
        label: The class that is sought.
        recall: The share of the hits that must be found.
        confidence: How sure the test must be of that.
        ranking: "relevance" for a model of the hits among texts, "model" for the classifier's probability, or "random".
        title_first: Whether to show the title alone, and the whole record only after "can't tell".
    """

    name, reads_all = "find", True
    purpose: Purpose = "ranked"

    def __init__(
        self,
        rng: np.random.Generator,
        label: Label | None = None,
        recall: float = 0.95,
        confidence: float = 0.95,
        ranking: str = "relevance",
        title_first: bool = False,
    ) -> None:
        if label is None:
            raise AalError("goal=find needs the class that is sought, such as goal.label=include.")
        self.label, self.ranking = label, checks.one_of("goal.ranking", ranking, RANKINGS)
        self.recall = checks.number("goal.recall", checks.positive("goal.recall", recall), 0, 1)
        self.confidence = checks.confidence("goal.confidence", confidence)
        self.title_first = checks.flag("goal.title_first", title_first)
        self._seed = int(rng.integers(2**32))
        self._relevance: Relevance | None = None

    def check_classes(self, classes: list[Label]) -> None:
        if len(classes) > 1 and self.target_in(classes) is None:
            raise AalError(f"goal.label is {self.label!r}, which is not one of the classes {classes}.")

    def first_classes(self, named: list[str]) -> list[str]:
        """Both a hit and a miss must be possible to answer."""
        if len(named) < 2 and self.target_in([*named]) is None:
            named = [str(self.label), *named]
        return named if len(named) > 1 else [*named, f"not {self.label}"]

    def needs(self, name: Label) -> bool:
        return self.target_in([name]) is not None

    def target_in(self, classes: list[Label]) -> int | None:
        """A command line does not tell 1 from "1", or true from True."""
        names, wanted = [str(name) for name in classes], str(self.label)
        if isinstance(self.label, bool):
            names, wanted = [name.lower() for name in names], wanted.lower()
        return names.index(wanted) if wanted in names else None

    def check(self, learner: PoolLearner, held: set[int]) -> Asked | None:
        """The test needs none."""
        return None

    def choose(self, learner: PoolLearner, held: set[int], count: int) -> list[Query]:
        labels = learner.log.labels
        if self.title_first and learner.log.task.multi_label:
            raise AalError("A title cannot rule a tag out. Leave out goal.title_first, or use one class an item.")
        unasked, seen_in_part = labels.to_ask(self.marks(learner.log) == UNLABELLED, held)
        if seen_in_part:
            return [learner.pool.query(item) for item in seen_in_part]
        shuffled = np.random.default_rng(self._seed).permutation(len(learner.pool))
        unasked = shuffled[np.isin(shuffled, unasked)]
        best = unasked[np.argsort(-self._scores(learner, unasked), kind="stable")]
        size = count if self.title_first else count + len(labels.targets) // LABELS_PER_EXTRA_QUESTION
        return [self._query(learner, item) for item in best[:size].tolist()]

    def review(self, learner: PoolLearner, asking: bool) -> Review | None:
        return None

    def marks(self, log: EventLog) -> Array:
        """Return for each item 1 if it is a hit, 0 if it is ruled out, and UNLABELLED if neither."""
        return log.labels.marks(self.target_in(log.classes))

    def read_in_order(self, log: EventLog, after: int = 0) -> list[int]:
        """Return the items that were ranked `after` an entry and then decided on, or read whole and left undecided.

        What was asked for another goal was not the likeliest hit, so the test must not take it as a sample.
        """
        marks = self.marks(log)
        ranked = [q.query.item for q in log.answered.values() if q.purpose == self.purpose and q.id > after]
        counts = marks != UNLABELLED
        counts[list(log.labels.undecided(~counts))] = True
        return list(dict.fromkeys(compress(ranked, counts[ranked].tolist())))

    def reading(self, log: EventLog) -> Reading:
        """What was read before rows were added says nothing of those, so the test starts again from there."""
        marks, order = self.marks(log), self.read_in_order(log, log.grown)
        hits = tuple(np.flatnonzero(marks[order] == 1).tolist())
        is_unread = log.items.askable & (marks == UNLABELLED)
        is_unread[list(log.labels.undecided(is_unread))] = False
        return Reading(hits, len(order), int(is_unread.sum()), int((marks == 1).sum()) - len(hits))

    def is_reached(self, log: EventLog) -> bool:
        return self._is_enough(self.reading(log))

    def standing(self, log: EventLog) -> Standing:
        reading, alpha, marks = self.reading(log), 1 - self.confidence, self.marks(log)
        undecided = len(log.labels.undecided(marks == UNLABELLED))
        done = self._is_enough(reading)
        recall = max(reading.recall_at_least(alpha), self.recall * done) if reading.found or done else 0.0
        to_read = 0 if done else reading.still_to_read(self.recall, alpha)
        figures = {
            "read": reading.read,
            "found": reading.found,
            "hits": [place + 1 for place in reading.hits],
            "recall_at_least": recall,
            "still_to_read": to_read,
        }
        message, warnings = (
            self._message(reading, done, recall, to_read),
            self._warnings(log, reading, to_read, undecided),
        )
        return Standing(
            self.name, done, message, warnings, figures, _counts(log, reading, int((marks == 0).sum()), undecided)
        )

    def columns(self, log: EventLog) -> dict[str, list]:
        places = {item: place for place, item in enumerate(self.read_in_order(log), start=1)}
        return {"aal_order": [places.get(row) for row in range(len(log.items))]}

    def _is_enough(self, reading: Reading) -> bool:
        return not reading.unread or (reading.found > 0 and reading.has_reached(self.recall, 1 - self.confidence))

    def _scores(self, learner: PoolLearner, items: Array) -> Array:
        log, pool = learner.log, learner.pool
        sought, targets = self.target_in(log.classes), log.labels.targets
        if self.ranking == "random" or not len(items):
            return np.zeros(len(items))
        labelled = np.fromiter(targets, np.int64)
        hits, misses = (labelled[self.marks(log)[labelled] == mark].tolist() for mark in (1, 0))
        if self.ranking == "model" or pool.item_set.kind != "text":
            return _model_scores(learner, items, sought) if hits and misses else np.zeros(len(items))
        student = learner.training.student
        # A name such as "include" says nothing, so without a description it serves only until there is a hit.
        described = student.descriptions(log.labels).get(str(self.label), "")
        description = described or ("" if hits else class_text(self.label, "", True))
        self._relevance = self._relevance or Relevance(pool)
        return self._relevance.scores(hits, misses, description, student.lesson_for(log.labels).encoded)[items]

    def _query(self, learner: PoolLearner, item: int) -> Query:
        if self.title_first and learner.pool.item_set.kind == "text":
            title = learner.pool.items[item].strip().partition("\n")[0]
            return learner.pool.query(item, First(), len(title.split()))
        return learner.pool.query(item)

    def _message(self, reading: Reading, done: bool, recall: float, to_read: int) -> str:
        if not reading.unread:
            return f"Every item has been read, and {reading.found:,} found."
        if not reading.found:
            return f"No {named([self.label])} has been found yet, so nothing can be said of how many are left."
        claim = f"At least {at_least(recall)} found, with {percent(self.confidence)} confidence."
        if done:
            return f"{claim} You can stop."
        return f"{claim} To reach {percent(self.recall)} takes {to_read:,} more, if none of them is a hit."

    def _warnings(self, log: EventLog, reading: Reading, to_read: int, undecided: int) -> list[str]:
        warnings = []
        if len(log.classes) > 1 and self.target_in(log.classes) is None:
            warnings.append(f"No class is named {named([self.label])}, so no answer counts as a hit.")
        if to_read and reading.found and reading.too_many(self.recall) == 1:
            warnings.append(
                f"With {reading.found:,} found, one missed hit would break the target. Unless more turn up, ruling "
                f"that out takes reading {percent(self.confidence)} of the items."
            )
        if empty := int((~rows_to_label(log)).sum()):
            warnings.append(f"{empty:,} rows have no text, so they are never shown, and the claim leaves them out.")
        if undecided:
            warnings.append(f"{undecided:,} got “can't tell”. They count neither as found nor as missed.")
        return warnings


def _counts(log: EventLog, reading: Reading, ruled_out: int, undecided: int) -> dict[str, int]:
    """Those of a PRISMA flow diagram. Each row is counted in one of the lines after the first."""
    items = log.items
    blank = int((~rows_to_label(log)).sum())
    return {
        "Records": len(items),
        "Empty": blank,
        "Duplicates": len(items) - blank - int(items.askable.sum()),
        "Found": reading.found,
        "Ruled out": ruled_out,
        "Undecided": undecided,
        "Not read": reading.unread,
    }


def _model_scores(learner: PoolLearner, items: Array, sought: int | None) -> Array:
    state = learner.state()
    if sought is not None and sought < state.classes:  # On the page, the last fit may be from before the class.
        return state.probabilities(items)[:, sought].cpu().numpy()
    return np.zeros(len(items))
