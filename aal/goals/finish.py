"""goal=finish: a label for every row. The person answers what the model doubts, and then audits the rest."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from aal import checks
from aal.events import Asked, Reviewed
from aal.goals.audit import Audit, open_rows, rows_to_label
from aal.goals.error_bound import share_to_check
from aal.goals.finish_plan import cheapest
from aal.goals.schedule import is_outdated, labels_between_reviews
from aal.goals.wording import at_most, percent
from aal.learners.event_log import EventLog
from aal.learners.goal import Goal, Review, Standing
from aal.learners.pool import PoolLearner
from aal.learners.task import Task
from aal.learners.understudy import Understudy
from aal.records import Array, Query

FIRST_ATTEMPT = 0.7  # Each attempt takes this share of the chance of a false claim that is still left.
SHORTLIST, LEAST_SHORTLIST = 1.5, 30  # The most doubtful items at a review, for each question until the next.
LABELS_PER_EXTRA_QUESTION = 50  # Between refits.
FEWEST_LABELS, FEWEST_PER_CLASS = 30, 3  # Before the model's doubts are believed.
CHECKS_BETWEEN_REVIEWS = 25
MISTAKES_EXPECTED = 5  # The model's doubts weigh as much as the checks that find so many, at the allowed error.
WORTH_A_NEW_START, NEARLY_ALL = 0.8, 0.8
FAR_OFF = 2  # With so many times the mistakes expected, the model has something to learn from the checks.


class Finish(Goal):
    """Label every row: the person those that the model doubts, and the model the rest.

    Args:
        rng: The source of every random choice.
        max_error: The share of the rows whose label may be wrong at the end.
        confidence: How sure the random checks must make that.
    """

    name, reads_all, fills_in = "finish", True, True

    def __init__(self, rng: np.random.Generator, max_error: float = 0.05, confidence: float = 0.95) -> None:
        self.max_error = checks.number("goal.max_error", max_error, 0, 1)
        self.confidence = checks.confidence("goal.confidence", confidence)
        self._seed = int(rng.integers(2**32))

    def check(self, learner: PoolLearner, held: set[int]) -> Asked | None:
        log = learner.log
        if (audit := self._audit(log)) is None or audit.most_wrong <= self._allowed(log):
            return None
        items = log.items.original[audit.rows[~audit.is_checked]].tolist()
        return next((Asked(log.items.query(item), "check") for item in items if item not in held), None)

    def choose(self, learner: PoolLearner, held: set[int], count: int) -> list[Query]:
        labels = learner.log.labels
        (unasked, seen_in_part), unanswered = labels.to_ask(~labels.is_complete, held), labels.unlabelled(held)[1]
        if not len(unasked):
            return [learner.pool.query(item) for item in seen_in_part]
        plans = (review.findings for review in reversed(self._reviews(learner.log)))
        shortlist = np.intersect1d(next((plan["doubtful"] for plan in plans if "doubtful" in plan), []), unasked)
        unasked = shortlist.astype(np.int64) if len(shortlist) else unasked
        size = count + len(labels.targets) // LABELS_PER_EXTRA_QUESTION
        chosen = learner.select(size, held.union(unanswered.tolist()), among=unasked)
        items = dict.fromkeys(query.item for query in chosen) or unasked[:1].tolist()
        return [learner.pool.query(item) for item in items]

    def review(self, learner: PoolLearner, asking: bool) -> Review | None:
        log, reviews, labels = learner.log, self._reviews(learner.log), _complete(learner.log)
        if (audit := self._audit(log)) is not None:
            if labels < reviews[-1].labels + CHECKS_BETWEEN_REVIEWS or audit.most_wrong <= self._allowed(log):
                return None
            verdict = self._reconsidered(audit)
            return lambda: verdict
        if not is_outdated(reviews, labels):
            return None
        is_open, is_undecided = open_rows(log)
        rows = np.flatnonzero(rows_to_label(log) & is_open)
        surprise = next(
            (review.findings["surprise"] for review in reversed(reviews) if "surprise" in review.findings), 1
        )
        facts = self._allowed(log), self._alpha(self._attempts(log)), surprise, labels >= self._fewest_labels(log)
        return partial(self._planned, learner.understudy(), log.task, labels, rows, is_undecided[rows], *facts)

    def standing(self, log: EventLog) -> Standing:
        (is_open, is_undecided), is_filled, audit = open_rows(log), rows_to_label(log), self._audit(log)
        rows, left = int(is_filled.sum()), int((is_filled & is_open).sum())
        wrong = left if audit is None else audit.most_wrong
        done, error = wrong <= self._allowed(log), wrong / max(rows, 1)
        needed = 0 if done else self._answers_needed(log)
        counts = {"Rows": rows, "Labelled by people": rows - left, "Left to the model": left}
        if audit is not None:
            counts |= {"Random checks": len(audit.outcomes), "Mistakes that they found": int(audit.outcomes.sum())}
        message, warnings = self._message(done, audit, error, needed), self._warnings(log, is_undecided.sum(), needed)
        return Standing(self.name, done, message, warnings, {"error_at_most": error, "answers_needed": needed}, counts)

    def completion(self, log: EventLog) -> dict[int, tuple[Any, float]]:
        if (audit := self._audit(log)) is None:
            return {}
        frozen = (audit.frozen.findings[key] for key in ("rows", "targets", "confidences"))
        return {
            row: (log.task.guessed(guess, log.classes), confidence)
            for row, guess, confidence in zip(*frozen, strict=True)
        }

    def _reviews(self, log: EventLog) -> list[Reviewed]:
        """A claim is about one file, so added rows start the audit afresh."""
        return log.reviews_by(self.name, of_these_items=True)

    def _planned(
        self,
        understudy: Understudy,
        task: Task,
        labels: int,
        rows: Array,
        is_undecided: Array,
        allowed: int,
        alpha: float,
        surprise: float,
        is_believed: bool,
    ) -> Reviewed:
        """Freeze the model's labels once answering more of the doubtful rows would save no checks."""
        original = understudy.student.pool.item_set.original
        if not is_believed or not len(rows):
            return Reviewed(self.name, labels, {"answers": None})
        guesses, confidences = task.safest(understudy.completing(original[rows]))
        doubts = np.minimum(1, surprise * (1 - confidences[~is_undecided]))
        plan = cheapest(doubts, allowed - int(is_undecided.sum()), alpha)
        if not plan.checks or plan.doubtful > labels_between_reviews(labels) / 2:
            length = max(LEAST_SHORTLIST, round(SHORTLIST * labels_between_reviews(labels)))
            doubtful = original[rows[~is_undecided]][np.argsort(confidences[~is_undecided], kind="stable")[:length]]
            return Reviewed(self.name, labels, {"answers": plan.answers, "doubtful": doubtful.tolist()})
        order = np.random.default_rng([self._seed, labels]).permutation(len(rows))
        frozen = {"rows": rows.tolist(), "targets": guesses, "confidences": confidences.round(4).tolist()}
        findings = {key: [values[place] for place in order.tolist()] for key, values in frozen.items()}
        return Reviewed(self.name, labels, {"answers": plan.answers, **findings})

    def _reconsidered(self, audit: Audit) -> Reviewed:
        """Drop an attempt whose checks find so many mistakes that a new one, after more teaching, would end sooner."""
        log, checked, allowed = audit.log, len(audit.outcomes), self._allowed(audit.log)
        planned, weight = max(audit.doubts.mean(), 1e-6), MISTAKES_EXPECTED * len(audit.rows) / max(allowed, 1)
        error = (audit.outcomes.sum() + weight * planned) / (checked + weight)
        surprise = float(error / planned)
        # Mistakes that are far beyond the model's doubts may be anywhere.
        doubts = np.minimum(1, min(surprise, FAR_OFF) * audit.doubts + max(0, error - FAR_OFF * planned))
        share = share_to_check(np.array([doubts.sum()]), np.array([allowed]), audit.alpha)[0]
        going_on = max(CHECKS_BETWEEN_REVIEWS, math.ceil(share * len(doubts)) - checked)
        anew = cheapest(doubts[~audit.is_checked], allowed, self._alpha(self._attempts(log))).answers
        is_far_off = surprise > FAR_OFF and going_on > FAR_OFF * audit.frozen.findings["answers"]
        if (is_far_off or anew < WORTH_A_NEW_START * going_on) and going_on > CHECKS_BETWEEN_REVIEWS:
            return Reviewed(self.name, _complete(log), {"answers": anew, "surprise": min(surprise, FAR_OFF)})
        return Reviewed(self.name, _complete(log), {"answers": going_on})

    def _audit(self, log: EventLog) -> Audit | None:
        """An attempt begins with a review that has rows, and is dropped by one that has a surprise."""
        turns = [review for review in self._reviews(log) if {"rows", "surprise"} & review.findings.keys()]
        is_under_way = bool(turns) and "rows" in turns[-1].findings
        return Audit(log, turns[-1], self._alpha(self._attempts(log) - 1)) if is_under_way else None

    def _attempts(self, log: EventLog) -> int:
        return sum("rows" in review.findings for review in self._reviews(log))

    def _alpha(self, earlier_attempts: int) -> float:
        return (1 - self.confidence) * FIRST_ATTEMPT * (1 - FIRST_ATTEMPT) ** earlier_attempts

    def _allowed(self, log: EventLog) -> int:
        return math.floor(self.max_error * rows_to_label(log).sum() + 1e-9)

    def _fewest_labels(self, log: EventLog) -> int:
        has_choice = len(log.classes) >= log.task.fewest_classes
        return max(FEWEST_LABELS, FEWEST_PER_CLASS * len(log.classes)) if has_choice else len(log.items)

    def _answers_needed(self, log: EventLog) -> int | None:
        reviews = self._reviews(log)
        if not reviews or (planned := reviews[-1].findings["answers"]) is None:
            return None
        since = _complete(log) - reviews[-1].labels
        return min(_left_to_ask(log), max(1, planned - since))

    def _warnings(self, log: EventLog, undecided: int, needed: int | None) -> list[str]:
        if undecided > self._allowed(log):
            return [
                f"{undecided:,} rows got “can't tell”, and count as wrong. That is over {percent(self.max_error)} of "
                "the file, so the target is out of reach until you label some of them, or raise goal.max_error."
            ]
        if needed and needed >= NEARLY_ALL * _left_to_ask(log) > FEWEST_LABELS:
            return [
                f"Unless the model gets much better, {percent(self.max_error)} takes labelling nearly every row "
                "yourself. A larger goal.max_error takes fewer."
            ]
        return []

    def _message(self, done: bool, audit: Audit | None, error: float, needed: int | None) -> str:
        sure = "" if audit is None else f", with {percent(self.confidence)} confidence"
        claim = f"At most {at_most(error)} of the file's labels are wrong{sure}."
        if done:
            return f"{claim} You can stop."
        if needed == 0:
            return "Every row has been asked about, and too many have no label."
        if needed is None:
            return "It is too early to tell how many answers it will take."
        if audit is None:
            return f"About {needed:,} more answers are needed, and fewer if the model goes on improving."
        return f"{claim} About {needed:,} more random checks should bring that to {percent(self.max_error)}."


def _complete(log: EventLog) -> int:
    return int(log.labels.is_complete.sum())


def _left_to_ask(log: EventLog) -> int:
    return len(log.labels.to_ask(~log.labels.is_complete)[0])
