"""goal=finish: a label for every row. The person answers what the model doubts, and then audits the rest."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from aal.annotations.event_log import Assessment, EventLog
from aal.annotations.events import Asked, Purpose, Reviewed
from aal.annotations.task import Task
from aal.goals.audit import Audit, OpenRows, rows_to_label
from aal.goals.error_bound import checks_needed
from aal.goals.finish_plan import cheapest, weights_for
from aal.goals.schedule import is_outdated, labels_between_reviews
from aal.goals.team import doubt_about_people, guesser_warnings
from aal.goals.wording import COME_BACK, at_most, percent
from aal.learners.clone import Clone
from aal.learners.goal import Goal, Review, Standing
from aal.learners.pool import PoolLearner
from aal.records import Array, Query
from aal.utils import checks

FIRST_ATTEMPT = 0.7  # Each attempt takes this share of the chance of a false claim that is still left.
SHORTLIST, LEAST_SHORTLIST = 1.5, 30  # The most doubtful items at a review, for each question until the next.
LABELS_PER_EXTRA_QUESTION = 50  # Between refits.
FEWEST_LABELS, FEWEST_PER_CLASS = 30, 3  # Before the model's doubts are believed.
CHECKS_BETWEEN_REVIEWS = 25
MISTAKES_EXPECTED = 5  # The model's doubts weigh as much as the checks that find so many, at the allowed error.
NEARLY_ALL = 0.8
FAR_OFF = 2  # With so many times the mistakes expected, the model has something to learn from the checks.
STAGES = ("teach", "check", "done")
WORTH_SAYING = 2  # A bound that is further from the target says only that the checks are few.


class Finish(Goal):
    """Label every row: the person those that the model doubts, and the model the rest.

    Args:
        rng: The source of every random choice.
        max_error: The share of the rows whose label may be wrong at the end.
        confidence: How sure the random checks must make that.
    """

    name, reads_all, fills_in, makes_a_claim = "finish", True, True, True

    def __init__(self, rng: np.random.Generator, max_error: float = 0.05, confidence: float = 0.95) -> None:
        self.max_error = checks.number("goal.max_error", max_error, 0, 1)
        self.confidence = checks.confidence("goal.confidence", confidence)
        self._seed = int(rng.integers(2**32))

    def check(self, learner: PoolLearner, held: set[int]) -> Asked | None:
        """Rows that have lost their label come first, and those that got "can't tell" last."""
        log, audit = learner.log, self._audit(learner.log)
        now = OpenRows.of(log) if audit is None else audit.now
        hoped_wrong = (now.is_open & ~now.comes_back).sum() if audit is None else audit.most_wrong
        queue: list[tuple[Array, Purpose]] = []
        if hoped_wrong <= self._allowed(log) or not (now.is_open & ~now.is_undecided).any():
            queue = [(np.flatnonzero(now.comes_back), self.purpose)]
        elif audit is not None:
            lost = audit.others[~now.is_undecided[audit.others]]
            doubtful = audit.rows[audit.is_aside & ~audit.is_checked]
            queue = [(np.append(lost, doubtful), self.purpose), (audit.rows[~audit.is_checked], "sample")]
        waiting = ((item, purpose) for rows, purpose in queue for item in log.items.original[rows].tolist())
        return next((Asked(log.items.query(item), purpose) for item, purpose in waiting if item not in held), None)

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
            if abs(labels - reviews[-1].labels) < CHECKS_BETWEEN_REVIEWS or audit.most_wrong <= self._allowed(log):
                return None
            return None if _is_mending(audit) else self._reconsidered(audit, learner)
        if not is_outdated(reviews, labels):
            return None
        now = OpenRows.of(log)
        rows, room = np.flatnonzero(now.is_open & ~now.is_undecided), self._room(log, now)
        surprise = next(
            (review.findings["surprise"] for review in reversed(reviews) if "surprise" in review.findings), 1
        )
        facts = room, self._alpha(self._attempts(log)), surprise, labels >= self._fewest_labels(log)
        return partial(self._planned, learner.clone(), log.task, labels, rows, *facts)

    def standing(self, log: EventLog) -> Standing:
        audit, doubt = self._audit(log), doubt_about_people(log.labels)
        now = OpenRows.of(log) if audit is None else audit.now
        audit = replace(audit, is_hopeful=False) if audit and now.comes_back.any() else audit
        rows, left = int(rows_to_label(log).sum()), int(now.is_open.sum())
        wrong = left if audit is None or doubt else audit.most_wrong
        done, error = wrong <= self._allowed(log) and not now.comes_back.any() and not doubt, wrong / max(rows, 1)
        needed = 0 if done else self._answers_needed(log, now)
        counts = {"Rows": rows, "Labelled by people or the file": rows - left, "Left to the model": left}
        if audit is not None:
            counts |= {"Random checks": len(audit.outcomes), "Mistakes that they found": int(audit.outcomes.sum())}
        if earlier := sum(review.findings.get("checks", 0) for review in log.reviews_by(self.name)):
            counts["Checks of earlier attempts"] = earlier
        stage = "done" if done else "teach" if audit is None or _is_mending(audit) else "check"
        figures = {"stages": STAGES, "stage": stage, "error_at_most": error, "answers_needed": needed}
        message = self._claim(audit, error, left) if done else self._next_step(log, audit, error, needed)
        warnings = [*filter(None, [doubt]), *guesser_warnings(log.labels), *self._warnings(log, now, needed)]
        return Standing(self.name, done, message, warnings, figures, counts)

    def completion(self, log: EventLog) -> dict[int, tuple[Any, float]]:
        if (audit := self._audit(log)) is None:
            return {}
        labels = (log.task.guessed(guess, log.classes) for guess in audit.guesses)
        frozen = zip(audit.rows.tolist(), labels, audit.frozen.findings["confidences"], strict=True)
        return {row: (label, confidence) for row, label, confidence in frozen if label is not None}

    def _reviews(self, log: EventLog) -> list[Assessment]:
        """A claim is about one file and all its tags, so added rows or a new tag start the work afresh."""
        reviews = [review for review in log.reviews_by(self.name) if review.entry > log.grown]
        every = set(range(len(log.classes)))
        return [it for it in reviews if every <= set(log.targets_today(it))] if log.task.multi_label else reviews

    def _planned(
        self,
        clone: Clone,
        task: Task,
        labels: int,
        rows: Array,
        allowed: int,
        alpha: float,
        surprise: float,
        is_believed: bool,
    ) -> Reviewed:
        """Freeze the model's labels once answering more of the doubtful rows would save no checks."""
        original = clone.original.pool.item_set.original
        if not is_believed or not len(rows):
            return Reviewed(self.name, labels, {"answers": None})
        guesses, confidences = task.safest(probabilities := clone.completing(original[rows]))
        doubts = np.minimum(1, surprise * (1 - confidences))
        plan = cheapest(doubts, allowed, alpha)
        if not plan.checks or plan.doubtful > labels_between_reviews(labels) / 2:
            length = max(LEAST_SHORTLIST, round(SHORTLIST * labels_between_reviews(labels)))
            # Close calls teach more than rows that fit no class, and show the calibration where it is too sure.
            leads = confidences if task.multi_label else confidences - np.partition(probabilities, -2)[:, -2]
            doubtful = original[rows][np.argsort(leads, kind="stable")[:length]]
            return Reviewed(self.name, labels, {"answers": plan.answers, "doubtful": doubtful.tolist()})
        weights = weights_for(doubts, allowed, alpha)
        order = np.argsort(np.random.default_rng([self._seed, labels]).exponential(1 / weights))
        frozen = {"rows": rows.tolist(), "targets": guesses, "confidences": confidences.round(4).tolist()}
        frozen["weights"] = weights.tolist()
        findings = {key: [values[place] for place in order.tolist()] for key, values in frozen.items()}
        return Reviewed(self.name, labels, {"answers": plan.answers, **findings})

    def _reconsidered(self, audit: Audit, learner: PoolLearner) -> Review:
        """Go on checking, or answer doubtful rows first, or drop an attempt whose model has much to learn."""
        log, allowed, labels = audit.log, max(0, self._room(audit.log, audit.now)), _complete(audit.log)
        checked, mistakes = len(audit.outcomes), int(audit.outcomes.sum())
        planned = max(np.average(audit.doubts, weights=audit.weights), 1e-6)
        weight = MISTAKES_EXPECTED * len(audit.rows) / max(allowed, 1)
        surprise = float((mistakes + weight * planned) / (audit.doubts[audit.checks].sum() + weight * planned))
        # Mistakes that are far beyond the model's doubts may be anywhere.
        doubts = np.minimum(1, min(surprise, FAR_OFF) * audit.doubts + max(0, surprise - FAR_OFF) * planned)
        drawn = np.flatnonzero(~audit.is_aside)[np.argsort(doubts[~audit.is_aside], kind="stable")]
        going_on = checks_needed(doubts[drawn], audit.weights[drawn], allowed, audit.alpha) - checked
        plan = cheapest(doubts[drawn], allowed, audit.alpha, audit.weights[drawn], checked=checked)
        is_far_off = surprise > FAR_OFF and going_on > FAR_OFF * audit.frozen.findings["answers"]
        # Frozen labels gain nothing from what the model learns, so a long spell of teaching is worth a few checks.
        has_much_to_learn = surprise > 1 and plan.doubtful > max(FAR_OFF * checked, labels_between_reviews(labels))
        if (is_far_off or has_much_to_learn) and going_on > CHECKS_BETWEEN_REVIEWS:
            anew = cheapest(doubts[~audit.is_checked], allowed, self._alpha(self._attempts(log))).answers
            found = {"answers": anew, "surprise": min(surprise, FAR_OFF), "checks": checked, "mistakes": mistakes}
            return partial(Reviewed, self.name, labels, found)
        places = np.argsort(audit.rows)  # By row, since nothing here may go by the order that is still to come.
        places = places[(places >= audit.reached) & ~(audit.is_aside | audit.is_checked)[places]]
        if not (surprise > 1 and plan.doubtful and len(places)) or plan.answers > going_on - CHECKS_BETWEEN_REVIEWS:
            return partial(Reviewed, self.name, labels, {"answers": max(CHECKS_BETWEEN_REVIEWS, going_on)})
        clone, reached = learner.clone(), audit.reached
        items, frozen = log.items.original[audit.rows[places]], [audit.guesses[place] for place in places.tolist()]

        def with_rows_set_aside() -> Reviewed:
            """The model has learned from the checks, so it knows better which of its frozen labels are wrong."""
            guesses, confidences = log.task.safest(clone.completing(items))
            is_same = np.array([now == then for now, then in zip(guesses, frozen, strict=True)])
            aside = places[np.argsort(np.where(is_same, confidences, -confidences), kind="stable")[: plan.doubtful]]
            return Reviewed(self.name, labels, {"answers": plan.answers, "aside": aside.tolist(), "reached": reached})

        return with_rows_set_aside

    def _audit(self, log: EventLog) -> Audit | None:
        """Return the attempt that is under way, in its hopeful form."""
        if (turn := _last_turn(self._reviews(log))) is None or "rows" not in turn.findings:
            return None
        later = [review for review in self._reviews(log) if review.entry > turn.entry]
        return Audit(log, turn, later, self._alpha(self._attempts(log, turn.regrouped) - 1), OpenRows.of(log), True)

    def _attempts(self, log: EventLog, regrouped: int | None = None) -> int:
        """Those with other classes were at another claim."""
        regrouped = log.regrouped if regrouped is None else regrouped
        return sum("rows" in review.findings and review.regrouped == regrouped for review in self._reviews(log))

    def _alpha(self, earlier_attempts: int) -> float:
        return (1 - self.confidence) * FIRST_ATTEMPT * (1 - FIRST_ATTEMPT) ** earlier_attempts

    def _allowed(self, log: EventLog) -> int:
        return math.floor(self.max_error * rows_to_label(log).sum() + 1e-9)

    def _fewest_labels(self, log: EventLog) -> int:
        has_choice = len(log.classes) >= log.task.fewest_classes
        return max(FEWEST_LABELS, FEWEST_PER_CLASS * len(log.classes)) if has_choice else len(log.items)

    def _room(self, log: EventLog, now: OpenRows) -> int:
        """Return how many mistakes the rows that nobody could label leave to the model."""
        return self._allowed(log) - int((now.is_undecided & ~now.comes_back).sum())

    def _answers_needed(self, log: EventLog, now: OpenRows) -> int | None:
        reviews = self._reviews(log)
        if not reviews or (planned := reviews[-1].findings["answers"]) is None:
            return None
        since, again = _complete(log) - reviews[-1].labels, len(np.unique(log.items.original[now.comes_back]))
        return min(_left_to_ask(log), max(1, planned - since)) + again

    def _warnings(self, log: EventLog, now: OpenRows, needed: int | None) -> list[str]:
        warnings, count = [], f"Rows that got “can't tell” count as wrong: {now.is_undecided.sum():,}."
        if self._room(log, now) < 0:
            warnings.append(
                f"{count} That is over {percent(self.max_error)} of the file, so the target is out of reach until you "
                "label some of them in Browse, or raise goal.max_error."
            )
        elif now.is_undecided.any():
            warnings.append(count + COME_BACK * bool(now.comes_back.any()))
        if needed and needed >= NEARLY_ALL * _left_to_ask(log) > FEWEST_LABELS:
            warnings.append(
                f"Unless the model gets much better, {percent(self.max_error)} takes labelling nearly every row "
                "yourself. A larger goal.max_error takes fewer."
            )
        return warnings

    def _bound(self, error: float) -> str:
        return (
            f"As judged by people's checks, the model's wrong labels are at most {at_most(error)} of the file, with "
            f"{percent(self.confidence)} confidence."
        )

    def _claim(self, audit: Audit | None, error: float, left: int) -> str:
        if not left:
            return "Every row has a label from people or the file, and none from the model. You can stop."
        bound = self._bound(error) if audit else f"At most {at_most(error)} of the file is left to the model."
        return f"{bound} Labels from people or the file are taken as right. You can stop."

    def _next_step(self, log: EventLog, audit: Audit | None, error: float, needed: int | None) -> str:
        if error <= self.max_error:
            return "The model's part is within the target. What is still open is below."
        if needed == 0:
            return "Every row has been asked about, and too many have no label."
        if audit is not None and _is_mending(audit):
            return (
                f"{audit.outcomes.sum():,} of {len(audit.outcomes):,} checks found a mistake, so you first answer the "
                f"rows that the model doubts most. The checks still count. About {needed:,} more answers are needed."
            )
        if audit is not None:
            bound = f" {self._bound(error)}" * (error <= WORTH_SAYING * self.max_error)
            return (
                f"The model's labels are frozen, and you are checking random rows.{bound} About {needed:,} more "
                f"answers should show that at most {percent(self.max_error)} of the file is wrong."
            )
        estimate = "It is too early to tell how many answers it will take."
        if needed is not None:
            estimate = f"About {needed:,} more answers are needed, with the checks, and fewer if it goes on improving."
        return f"{self._why_back(log)}You are teaching the model, on the rows that it doubts most. {estimate}"

    def _why_back(self, log: EventLog) -> str:
        if (turn := _last_turn(log.reviews_by(self.name))) is None:
            return ""
        if turn not in self._reviews(log):
            return f"{'Rows were' if turn.entry < log.grown else 'A tag was'} added, which no earlier check covers. "
        found = turn.findings
        share = f"{found['mistakes']:,} of {found['checks']:,} checks" if "checks" in found else "The checks"
        return f"{share} found a mistake, so more teaching and new checks will end sooner. Their labels are kept. "


def _last_turn(reviews: list[Assessment]) -> Assessment | None:
    """An attempt begins with a review that has rows, and is dropped by one that has a surprise."""
    return next((review for review in reversed(reviews) if {"rows", "surprise"} & review.findings.keys()), None)


def _is_mending(audit: Audit) -> bool:
    return bool((audit.is_aside & ~audit.is_checked).any())


def _complete(log: EventLog) -> int:
    return int(log.labels.is_complete.sum())


def _left_to_ask(log: EventLog) -> int:
    return len(log.labels.to_ask(~log.labels.is_complete)[0])
