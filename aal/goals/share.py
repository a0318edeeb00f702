"""goal=share: each class's share of the file. A model guesses every row, and answers on random rows correct it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from aal.annotations.event_log import Assessment, EventLog
from aal.annotations.events import Asked, Reviewed
from aal.errors import AalError
from aal.goals.audit import rows_to_label
from aal.goals.share_draws import FEWEST, Sample, Sequence, drawn, trust_in_the_model
from aal.goals.team import doubt_about_people, guesser_warnings
from aal.goals.wording import COME_BACK, percent
from aal.learners.goal import Goal, Review, Standing
from aal.learners.pool import PoolLearner
from aal.records import Array, Query
from aal.utils import checks

WHOLE_FILE, NO_GROUP, MOST_GROUPS = "all", "(empty)", 100
FIRST_DRAWS, GROWTH = 12, 0.6  # A review draws so many rows, or this share of those drawn before.
AHEAD = 3  # With so few rows waiting in a group, the next review is due.
MOST_LOST = 20  # With more labels taken away than this, a fresh sample is quicker than asking for them again.
METHOD = (
    "Class shares of {rows:,} rows were estimated by prediction-powered inference with active sampling (Angelopoulos "
    "et al. 2023; Zrnic and Candès 2024): a model predicted every row, and people's labels of {draws:,} rows, drawn "
    "without replacement and with known probabilities{strata}, corrected its predictions through Des Raj's (1956) "
    "ordered estimator. Each interval is a {confidence} confidence interval on its own."
)


class Shares(Goal):
    """Estimate each class's share, with intervals that hold whatever the model's mistakes.

    Args:
        rng: The source of every random choice.
        margin: The work is done when both ends of every interval are within this of its share.
        confidence: The chance that an interval holds its share.
        by: A column. Each of its values is a group, which gets shares of its own.
    """

    name, reads_all, makes_a_claim = "share", True, True

    def __init__(
        self, rng: np.random.Generator, margin: float = 0.05, confidence: float = 0.95, by: str | None = None
    ) -> None:
        self.margin = checks.number("goal.margin", checks.positive("goal.margin", margin), 0, 0.5)
        self.confidence = checks.confidence("goal.confidence", confidence)
        self.by, self._seed = None if by is None else str(by), int(rng.integers(2**32))
        self._groups: tuple[object, dict[str, Array]] = None, {}
        self._sequences: tuple[object, dict[str, Sequence]] = None, {}
        self._samples: tuple[object, dict[str, Sample]] = None, {}

    def check_classes(self, log: EventLog) -> None:
        self.groups(log)

    def groups(self, log: EventLog) -> dict[str, Array]:
        """Return each one's rows. An empty row is in none."""
        if self._groups[0] is not log.items:
            rows = np.flatnonzero(rows_to_label(log))
            cells = [WHOLE_FILE] * len(log.items) if self.by is None else log.column(self.by)
            names, members = np.unique([cells[row].strip() or NO_GROUP for row in rows.tolist()], return_inverse=True)
            if len(names) > MOST_GROUPS:
                raise AalError(
                    f"goal.by={self.by} makes {len(names):,} groups, and the limit is {MOST_GROUPS}. Each takes some "
                    "hundred answers, so name a coarser column, such as the month in place of the date."
                )
            self._groups = log.items, {name: rows[members == place] for place, name in enumerate(names.tolist())}
        return self._groups[1]

    def samples(self, log: EventLog) -> dict[str, Sample]:
        reviews = self._reviews(log)
        if self._sequences[0] != (
            key := (log, log.grown, log.regrouped, len(log.classes), [it.entry for it in reviews])
        ):
            groups = self.groups(log).items()
            self._sequences = key, {name: Sequence.of(log, reviews, name, len(rows)) for name, rows in groups}
        if self._samples[0] != (log, len(log.entries)):
            is_undecided = np.zeros(len(log.items), bool)
            is_undecided[list(log.labels.undecided(~log.labels.is_complete))] = True
            found = {name: Sample(log, it, is_undecided, self.confidence) for name, it in self._sequences[1].items()}
            self._samples = (log, len(log.entries)), found
        return self._samples[1]

    def table(self, log: EventLog) -> list[tuple[str, Array]]:
        """Return the shares and their intervals, of shape (3, classes): first the whole file's, and then by group."""
        samples = self.samples(log)
        if len(samples) < 2:
            return [(WHOLE_FILE, it.shares) for it in samples.values()]
        sizes = np.array([it.sequence.size for it in samples.values()])
        shares, hopeful = (
            np.stack([getattr(it, kind) for it in samples.values()]) * (sizes / sizes.sum())[:, None, None]
            for kind in ("shares", "hopeful")
        )
        # The groups' sampling errors are independent. What is unknown in each may all point one way.
        is_early = np.array([it.count < FEWEST for it in samples.values()])[:, None, None]
        errors = np.where(is_early, 0, hopeful - hopeful[:, :1])
        whole = (shares - errors).sum(axis=0) + np.sqrt((errors**2).sum(axis=0)) * np.array([[0], [-1], [1]])
        return [(WHOLE_FILE, whole), *((name, it.shares) for name, it in samples.items())]

    def method(self, log: EventLog) -> str:
        samples, strata = self.samples(log).values(), f" within each value of {self.by}" * bool(self.by)
        counts = {"rows": sum(it.sequence.size for it in samples), "draws": sum(it.count for it in samples)}
        return METHOD.format(**counts, strata=strata, confidence=percent(self.confidence))

    def check(self, learner: PoolLearner, held: set[int]) -> Asked | None:
        items = learner.log.items
        return next(
            (Asked(items.query(item), "sample") for item in self._wanted(learner.log) if item not in held), None
        )

    def choose(self, learner: PoolLearner, held: set[int], count: int) -> list[Query]:
        """Only while the next rows are being drawn. These answers teach the model, and settle their own rows."""
        labels = learner.log.labels
        unasked = np.append(*labels.to_ask(~labels.is_complete, held)).astype(np.int64)
        rng = np.random.default_rng([self._seed, len(learner.log.entries)])
        return list(map(learner.pool.query, islice(rng.permutation(unasked), 1)))

    def review(self, learner: PoolLearner, asking: bool) -> Review | None:
        log, samples = learner.log, self.samples(learner.log)
        is_complete = log.labels.is_complete[log.items.original]
        is_first = not self._reviews(log) or sum(
            (~is_complete[it.sequence.given]).sum() for it in samples.values()
        ) > MOST_LOST + sum(len(it.undecided) for it in samples.values())
        if not (is_first or any(len(it.waiting) <= AHEAD and not it.sequence.is_used_up for it in samples.values())):
            return None
        plans = {}
        for name, rows in self.groups(log).items():
            sample, sequence = samples[name], samples[name].sequence
            left = rows if is_first else np.setdiff1d(rows, np.append(sequence.rows, sequence.given), True)
            count = (
                FIRST_DRAWS if is_first else max(FIRST_DRAWS, round(GROWTH * len(sequence.rows))) - len(sample.waiting)
            )
            if len(left) and count > 0:
                centre = sample.hopeful[0] if sample.count >= FEWEST and not is_first else None
                plans[name] = left[is_complete[left]], left[~is_complete[left]], centre, count
        clone, trust, labels = learner.clone(), trust_in_the_model([*samples.values()]), len(log.labels.targets)
        items, classes, rng = log.items, len(log.classes), np.random.default_rng([self._seed, len(log.entries)])
        has_choice = classes >= log.task.fewest_classes

        def draw() -> Reviewed:
            unlabelled = np.unique(
                items.original[np.concatenate([[], *(plan[1] for plan in plans.values())]).astype(int)]
            )
            guesses = (
                clone.completing(unlabelled) if has_choice and len(unlabelled) else np.zeros((len(unlabelled), classes))
            )
            found = {}
            for name, (given, rows, centre, count) in plans.items():
                own = guesses[unlabelled.searchsorted(items.original[rows])].astype(float)
                found[name] = drawn(rows, own, centre, trust, count, rng) | {"given": given.tolist()}
            return Reviewed(self.name, labels, {"by": self.by, "is_first": bool(is_first), "groups": found})

        return draw

    def is_reached(self, log: EventLog) -> bool:
        is_narrow = (
            bool(log.classes)
            and max((_reach(it.shares) for it in self.samples(log).values()), default=1) <= self.margin
        )
        return is_narrow and not doubt_about_people(log.labels)

    def standing(self, log: EventLog) -> Standing:
        samples, table, done = self.samples(log).values(), self.table(log), self.is_reached(log)
        reach, undecided = (
            max((_reach(it.shares) for it in samples), default=1),
            sum(len(it.undecided) for it in samples),
        )
        is_early = any(it.count < FEWEST and _reach(it.shares) > self.margin for it in samples) or not log.classes
        needed = None if is_early else 0 if done else sum(map(self._answers_needed, samples))
        counts = {
            "Rows": sum(it.sequence.size for it in samples),
            "Random rows answered": sum(it.count for it in samples),
        }
        counts |= {"Of those, “can't tell”": undecided} if undecided else {}
        shares = [
            {"group": group, "class": name, "share": share, "low": low, "high": high}
            for group, own in table
            for name, (share, low, high) in zip(log.classes, own.T.tolist(), strict=True)
        ]
        within = f"to within {_points(reach)}, each with {percent(self.confidence)} confidence"
        if done:
            message = f"Every share is known {within}. People's labels are taken as right. You can stop."
        elif is_early:
            where = " in each group" * bool(self.by)
            message = f"You are answering random rows. The shares get intervals after {FEWEST}{where}."
        else:
            more = f" About {needed:,} more answers should bring that to {_points(self.margin)}." * bool(needed)
            message = f"The shares are known {within}.{more}"
        warnings = [
            *filter(None, [doubt_about_people(log.labels)]),
            *guesser_warnings(log.labels),
            *self._warnings(log),
        ]
        figures = {"shares": shares, "by": self.by, "within": reach, "answers_needed": needed}
        return Standing(self.name, done, message, warnings, figures, counts)

    def columns(self, log: EventLog) -> dict[str, list]:
        columns: dict[str, list] = {name: [None] * len(log.items) for name in ("aal_order", "aal_probability")}
        for sample in (it for it in self.samples(log).values() if it.count):
            rows, sequence, draws = sample.sequence.rows[: sample.count], sample.sequence, sample.draws
            for order, (row, probability) in enumerate(
                zip(rows.tolist(), draws.probabilities.tolist(), strict=True), 1
            ):
                columns["aal_order"][row], columns["aal_probability"][row] = order, probability
            # A row that had a label counts in the draws that came after it.
            after = np.append(draws.weights[::-1].cumsum()[::-1], 0)[
                sequence.turns[: sample.count].searchsorted(sequence.given_turns)
            ]
            for row, weight in zip(sequence.given.tolist(), after.tolist(), strict=True):
                columns["aal_probability"][row] = round(1 / weight, 12) if weight else None
        return columns

    def _reviews(self, log: EventLog) -> list[Assessment]:
        """Shares are those of one file, so added rows or other groups start a fresh sample."""
        reviews = [review for review in log.reviews_by(self.name) if review.entry > log.grown]
        start = max((place for place, it in enumerate(reviews) if it.findings["is_first"]), default=len(reviews))
        return [review for review in reviews[start:] if review.findings["by"] == self.by]

    def _wanted(self, log: EventLog) -> Iterator[int]:
        """The group with the widest interval comes first. Its "can't tell" come back once, if they are all it lacks."""
        for sample in sorted(self.samples(log).values(), key=lambda it: (-_reach(it.shares), it.count)):
            if len(sample.undecided) and _reach(sample.hopeful) <= self.margin:
                given_up = log.labels.given_up(sample.is_undecided)
                yield from (item for item in log.items.original[sample.undecided].tolist() if item not in given_up)
            yield from log.items.original[sample.waiting].tolist()

    def _answers_needed(self, sample: Sample) -> int:
        """Taking the square of the reach to fall with one over the answers, less one over the rows."""
        rows, ratio = sample.sequence.size - len(sample.sequence.given), self.margin / max(_reach(sample.hopeful), 1e-9)
        return 0 if ratio >= 1 else math.ceil(1 / (ratio**2 / sample.count + (1 - ratio**2) / rows)) - sample.count

    def _warnings(self, log: EventLog) -> list[str]:
        samples = [it for it in self.samples(log).values() if len(it.undecided)]
        if not samples:
            return []
        warning = "A row that got “can't tell” may have any class, which widens the intervals."
        if any(it.count >= FEWEST and np.abs(it.shares - it.hopeful).max() >= self.margin for it in samples):
            warning += " That alone is more than the margin, so label some of them in Browse, or raise goal.margin."
        items = log.items.original[np.concatenate([it.undecided for it in samples])].tolist()
        return [warning + COME_BACK * (not log.labels.given_up(samples[0].is_undecided).issuperset(items))]


def _reach(shares: Array) -> float:
    """Return how far the furthest end of an interval is from its share."""
    return float(np.abs(shares - shares[0]).max(initial=0))


def _points(share: float) -> str:
    return f"{math.ceil(1_000 * share - 1e-9) / 10:g} points"
