"""goal=find: every item of one class. The likeliest hits are read first, and random checks then test what is left."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress

import numpy as np

from aal.annotations.event_log import EventLog
from aal.annotations.events import Asked, Purpose, Reviewed
from aal.errors import AalError
from aal.features.views import First
from aal.goals.audit import rows_to_label
from aal.goals.reading import Reading
from aal.goals.relevance import Relevance
from aal.goals.team import doubt_about_people, guesser_warnings
from aal.goals.wording import COME_BACK, at_least, named, percent
from aal.learners.goal import Goal, Review, Standing
from aal.learners.names import class_text
from aal.learners.pool import PoolLearner
from aal.records import UNLABELLED, Array, Label, Query
from aal.utils import checks

RANKINGS = ("relevance", "model", "random")
LABELS_PER_EXTRA_QUESTION = 100  # Between refits. Late labels change the ranking little.
STAGES = ("search", "check", "done")
WORTH_SAYING = 0.5  # A lower bound on the recall tells a reader nothing.


class Find(Goal):
    """Asks about the likeliest hits first, until random checks show that enough of them are found.

    Args:
        rng: The source of every random choice.
        label: The class that is sought.
        recall: The share of the hits that must be found.
        confidence: How sure the test must be of that.
        ranking: "relevance" for a model of the hits among texts, "model" for the classifier's probability, or "random".
        title_first: Whether to show the title alone, and the whole record only after "can't tell".
    """

    name, reads_all, makes_a_claim = "find", True, True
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
        self._last_reading: tuple[int, Reading] | None = None

    def check_classes(self, log: EventLog) -> None:
        if len(log.classes) > 1 and self.sought_in(log) is None:
            raise AalError(f"goal.label is {self.label!r}, which is not one of the classes {log.classes}.")

    def first_classes(self, named: list[str], multi_label: bool) -> list[str]:
        """Both a hit and a miss must be possible to answer. With tags, a miss takes no class of its own."""
        if len(named) < 2 and not any(map(self._is_named, named)):
            named = [str(self.label), *named]
        return named if len(named) > 1 or multi_label else [*named, f"not {self.label}"]

    def needs(self, name: Label, log: EventLog) -> bool:
        return name == self.sought_in(log)

    def sought_in(self, log: EventLog) -> Label | None:
        """Return the class that had the name when it was given, whatever it is called now."""
        names = filter(self._is_named, [*log.classes, *log.scheme.successors])
        return next((log.scheme.meant(name, log.goal_set) for name in names), None)

    def target_in(self, log: EventLog) -> int | None:
        return None if (sought := self.sought_in(log)) is None else log.classes.index(sought)

    def check(self, learner: PoolLearner, held: set[int]) -> Asked | None:
        """Once the ranking has run dry, random checks follow. What is unresolved comes back when they are through."""
        log, reading = learner.log, self.reading(learner.log)
        seen_in_part = log.labels.to_ask(reading.marks == UNLABELLED, held)[1]
        if reading.still_to_rank or seen_in_part or not log.reviews_by(self.name):
            return None
        is_through = reading.hopeful.passes()
        if is_through and (again := [item for item in reading.to_come_back if item not in held]):
            return Asked(log.items.query(again[0]), self.purpose)
        if is_through and (reading.to_come_back or reading.test.passes()):
            return None
        unread = (item for item in map(int, reading.order[reading.is_unread[reading.order]]) if item not in held)
        return next((Asked(self._query(learner, item), "sample") for item in unread), None)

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
        """The seed of the checks' order is stored, since they count only for as long as the order stays."""
        return None if learner.log.reviews_by(self.name) else lambda: Reviewed(self.name, 0, {"seed": self._seed})

    def marks(self, log: EventLog) -> Array:
        return self.reading(log).marks

    def read_in_order(self, log: EventLog) -> list[int]:
        """Return the items that were asked about for this goal, and then decided on or read whole."""
        asked = [q.query.item for q in log.answered.values() if q.purpose in (self.purpose, "sample")]
        counts = self.marks(log) != UNLABELLED
        counts[list(log.labels.undecided(~counts))] = True
        return list(dict.fromkeys(compress(asked, counts[asked].tolist())))

    def reading(self, log: EventLog) -> Reading:
        entries, last = self._last_reading or (0, None)
        if last is None or last.log is not log or entries != len(log.entries):
            seeds = [review.findings["seed"] for review in log.reviews_by(self.name)[:1]]
            # It must owe nothing to the order that breaks the ranking's ties.
            order = np.random.default_rng([*seeds, len(log.items)]).permutation(len(log.items))
            last = Reading(log, self.sought_in(log), order, self.recall, 1 - self.confidence)
            self._last_reading = len(log.entries), last
        return last

    def is_reached(self, log: EventLog) -> bool:
        reading = self.reading(log)
        is_shown = not reading.still_to_rank and reading.test.passes() and not reading.to_come_back
        return is_shown and doubt_about_people(log.labels) is None

    def standing(self, log: EventLog) -> Standing:
        reading, order, done = self.reading(log), self.read_in_order(log), self.is_reached(log)
        test, doubt = reading.test, doubt_about_people(log.labels)
        recall = test.recall_at_least() if (test.found or done) and not doubt else 0.0
        figures = {
            "stages": STAGES,
            "stage": "done" if done else "search" if reading.still_to_rank else "check",
            "read": len(order),
            "found": test.found,
            "hits": (np.flatnonzero(reading.marks[order] == 1) + 1).tolist(),
            "recall_at_least": recall,
            "still_to_read": _still_to_read(reading),
        }
        message = self._message(reading, done, recall, doubt)
        return Standing(self.name, done, message, self._warnings(reading), figures, _counts(reading))

    def method(self, log: EventLog) -> str:
        """Return a sentence for a paper, once the goal is reached."""
        test, total = self.reading(log).test, int(log.items.askable.sum())
        if not test.unread and not test.unresolved:
            return f"All {total:,} records were screened."
        order = "at random" if self.ranking == "random" else "in the order of a model's ranking, and then at random"
        return (
            f"Records were screened with aal {order}. Screening stopped after {total - test.unread:,} of {total:,}, "
            f"when a sequential test on {len(test.pools):,} random ones showed, with {percent(self.confidence)} "
            f"confidence, that at least {at_least(test.recall_at_least())} of the relevant records had been found."
        )

    def columns(self, log: EventLog) -> dict[str, list]:
        places = {item: place for place, item in enumerate(self.read_in_order(log), start=1)}
        return {"aal_order": [places.get(row) for row in range(len(log.items))]}

    def _is_named(self, name: Label) -> bool:
        """A command line does not tell 1 from "1", or true from True."""
        return (
            str(name).lower() == str(self.label).lower()
            if isinstance(self.label, bool)
            else str(name) == str(self.label)
        )

    def _scores(self, learner: PoolLearner, items: Array) -> Array:
        log, pool = learner.log, learner.pool
        sought, targets = self.target_in(log), log.labels.targets
        if self.ranking == "random" or not len(items):
            return np.zeros(len(items))
        labelled = np.fromiter(targets, np.int64)
        hits, misses = (labelled[self.marks(log)[labelled] == mark].tolist() for mark in (1, 0))
        if self.ranking == "model" or pool.item_set.kind != "text":
            return _model_scores(learner, items, sought) if hits and misses else np.zeros(len(items))
        estimator = learner.training.estimator
        # A name such as "include" says nothing, so without a description it serves only until there is a hit.
        described = (pool.descriptions | dict(log.labels.descriptions)).get(
            str(name := self.sought_in(log) or self.label), ""
        )
        description = described or ("" if hits else class_text(name, "", True))
        self._relevance = self._relevance or Relevance(pool)
        return self._relevance.scores(hits, misses, description, estimator.labels_for(log.labels).encoded)[items]

    def _query(self, learner: PoolLearner, item: int) -> Query:
        if self.title_first and learner.pool.item_set.kind == "text":
            title = learner.pool.items[item].strip().partition("\n")[0]
            return learner.pool.query(item, First(), len(title.split()))
        return learner.pool.query(item)

    def _message(self, reading: Reading, done: bool, recall: float, doubt: str | None) -> str:
        test, checks = reading.test, len(reading.test.pools)
        claim = f"At least {at_least(recall)} found, with {percent(self.confidence)} confidence."
        if done and not test.unread and not test.unresolved:
            return f"Every item has been read, and {test.found:,} found."
        if done:
            return f"{claim} You can stop."
        if reading.still_to_rank and not test.found:
            name = named([reading.sought or self.label])
            return f"No {name} has been found yet, so nothing can be said of how many are left."
        if reading.still_to_rank and checks:
            return (
                "A new hit has turned up, so the items that are most like it come first. The checks keep their worth."
            )
        if reading.still_to_rank:
            return "You are reading the likeliest hits. When they run dry, random checks will show how many are left."
        if reading.hopeful.passes() and reading.to_come_back:
            return f"Before you stop, the unresolved items come back: {len(reading.to_come_back):,} more."
        if test.passes() and doubt:
            return doubt
        if reading.hopeful.passes() and test.too_many < 1:
            return f"{percent(self.recall)} is out of reach until you decide on the unresolved items, in Browse."
        more = (test if reading.hopeful.passes() else reading.hopeful).checks_to_pass()
        so_far = f"{claim} " * (recall >= WORTH_SAYING)
        return f"{so_far}To reach {percent(self.recall)} takes {more:,} more random checks, if none of them is a hit."

    def _warnings(self, reading: Reading) -> list[str]:
        log, test, warnings = reading.log, reading.test, guesser_warnings(reading.log.labels)
        if len(log.classes) > 1 and reading.sought is None:
            warnings.append(f"No class is named {named([self.label])}, so no answer counts as a hit.")
        if test.found and reading.hopeful.too_many == 1 and not reading.hopeful.passes():
            warnings.append(
                f"With {test.found:,} found, one missed hit would break the target. Unless more turn up, ruling "
                f"that out takes reading {percent(self.confidence)} of the items."
            )
        if empty := int((~rows_to_label(log)).sum()):
            warnings.append(f"{empty:,} rows have no text, so they are never shown, and the claim leaves them out.")
        if test.unresolved:
            count = f"Items left without a label, as by “can't tell”, count as missed hits: {test.unresolved:,}."
            warnings.append(count + COME_BACK * bool(reading.to_come_back))
        return warnings


def _still_to_read(reading: Reading) -> int:
    """Return how many more answers it takes, if none of them is a hit."""
    test, ranked = reading.hopeful, reading.still_to_rank
    test = reading.test if test.passes() and not reading.to_come_back and reading.test.too_many > 0 else test
    return ranked + replace(test, unread=test.unread - ranked).checks_to_pass() + len(reading.to_come_back)


def _counts(reading: Reading) -> dict[str, int]:
    """Those of a PRISMA flow diagram. Each row is counted in one of the lines after the first."""
    items, test = reading.log.items, reading.test
    blank = int((~rows_to_label(reading.log)).sum())
    return {
        "Records": len(items),
        "Empty": blank,
        "Duplicates": len(items) - blank - int(items.askable.sum()),
        "Found": test.found,
        "Ruled out": int((reading.marks == 0).sum()),
        "Undecided": test.unresolved,
        "Not read": test.unread,
    }


def _model_scores(learner: PoolLearner, items: Array, sought: int | None) -> Array:
    state = learner.state()
    if sought is not None and sought < state.classes:  # On the page, the last fit may be from before the class.
        return state.probabilities(items)[:, sought].cpu().numpy()
    return np.zeros(len(items))
