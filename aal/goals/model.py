"""goal=model: a good classifier. The strategy chooses, random checks test, and the work ends when the model settles."""

from __future__ import annotations

from functools import partial
from itertools import islice

import numpy as np

from aal.annotations.event_log import Assessment, EventLog
from aal.annotations.events import Asked, Reviewed
from aal.goals.check_choice import next_check
from aal.goals.quality import Checks, Share, checks_of
from aal.goals.schedule import is_outdated, labels_between_reviews
from aal.goals.settling import FEWEST_OF_A_CLASS, changes, gain_at_most, has_settled
from aal.goals.team import guesser_warnings
from aal.goals.wording import named
from aal.learners.clone import Clone
from aal.learners.goal import Goal, Review, Standing
from aal.learners.pool import PoolLearner
from aal.protocols import State
from aal.records import UNLABELLED, Array, Label, Query
from aal.utils import checks

FEWEST_CHECKS = 5  # For an estimate, and for a class to count as tested.
CHECKS_TO_BE_NARROW = 30  # Fewer give no interval worth a review.
SAMPLE, CONFUSIONS = 4_000, 5
MOSTLY_SUGGESTED = "The model learns mostly from model-labelled rows, so its changes do not tell when to stop."
ABOUT_THE_MODEL = "That is about the saved model on new items, not the exported file, which also has people's labels{}."
ABOUT_SUGGESTIONS = " and goes by the model-labelled column"


class BestModel(Goal):
    """Teach a classifier for other items, and estimate its accuracy from random checks.

    Args:
        margin: The checks stop once the accuracy is known to within this.
    """

    name = "model"

    def __init__(self, margin: float = 0.05) -> None:
        self.margin = checks.number("goal.margin", margin, 0, 1)
        self._last_tested: tuple[tuple, Checks] | None = None

    def check(self, learner: PoolLearner, held: set[int]) -> Asked | None:
        is_wanted = learner.checks.is_due(learner.log) and not self._is_narrow(learner.log)
        return next_check(learner, held) if is_wanted else None

    def choose(self, learner: PoolLearner, held: set[int], count: int) -> list[Query]:
        chosen = learner.select(count, np.append(learner.checks.set_aside, np.fromiter(held, np.int64)))
        return chosen or [learner.pool.query(item) for item in islice(learner.checks.untouched(learner.log, held), 1)]

    def review(self, learner: PoolLearner, asking: bool) -> Review | None:
        log, reviews = learner.log, learner.log.reviews_by(self.name)
        is_due = (reviews and _current(log) is None) or is_outdated(reviews, len(log.labels.targets))
        if len(log.classes) < log.task.fewest_classes or not is_due:
            return None
        tested = _checks_in(log)
        if asking and len(tested) < CHECKS_TO_BE_NARROW:
            return None
        truth = log.labels.truth(np.array(list(tested), np.int64))
        return partial(self._review, learner.clone(), tested, truth, np.array(log.labels.counts()))

    def standing(self, log: EventLog) -> Standing:
        last, classes, suggested = _current(log), log.classes, log.labels.suggested
        is_mostly_suggested = suggested is not None and suggested.count > 2 * len(log.labels.targets)
        done = last is not None and last.findings["settled"] and not is_mostly_suggested
        counts, tested = np.array(log.labels.counts()), self._tested(log)
        is_tested = tested.of_each(len(classes)) >= FEWEST_CHECKS
        accuracy = _with_the_undecided(tested.accuracy(), log) if len(tested.truth) >= FEWEST_CHECKS else None
        figures = {
            "accuracy": _plain(accuracy),
            "measure": "Micro F1" if log.task.multi_label else "Accuracy",
            "about": ABOUT_THE_MODEL.format(ABOUT_SUGGESTIONS * (suggested is not None)),
            "classes": [
                {
                    "name": name,
                    "labels": int(counts[target]),
                    "precision": _plain(tested.precision(target)) if is_tested[target] else None,
                    "recall": _plain(tested.recall(target)) if is_tested[target] else None,
                }
                for target, name in enumerate(classes)
            ],
            "confusions": [
                {"label": classes[truth], "prediction": classes[predicted], "checks": count}
                for (truth, predicted), count in tested.confusions(CONFUSIONS)
            ],
            "curve": [
                {"labels": review.labels, **review.findings["accuracy"]}
                for review in log.reviews_by(self.name)
                if "accuracy" in review.findings and not _has_merged(log, review)
            ],
            "gain_at_most": gain_at_most(last.findings["changed"]) if last and done else None,
            "checks_have_stopped": self._is_narrow(log),
        }
        message = MOSTLY_SUGGESTED if is_mostly_suggested else _advice(last, classes)
        scarce = [] if is_mostly_suggested else [classes[at] for at in np.flatnonzero(counts < FEWEST_OF_A_CLASS)]
        warnings = [*_warnings(classes, scarce, tested, accuracy), *guesser_warnings(log.labels)]
        return Standing(self.name, done, message, warnings, figures)

    def _review(self, clone: Clone, tested: dict[int, float], truth: Array, counts: Array) -> Reviewed:
        """Each check is predicted by a model that has all the labels but those of half of the checks."""
        learned = clone.labels
        items, weights = np.array(list(tested), np.int64), 1 / np.array(list(tested.values()))
        labelled, predicted = list(learned.targets), np.zeros(truth.shape, np.int64)
        model = clone.never_having_seen(items[::2])
        predicted[::2] = clone.decide(model, items[::2])
        if len(items) > 1:
            predicted[1::2] = clone.decide(clone.never_having_seen(items[1::2]), items[1::2])
        sample = clone.sample(SAMPLE)
        earlier = clone.decide(clone.fitted(without=labelled[len(labelled) // 2 :]), sample)
        changed = changes(earlier, clone.decide(model, sample), len(learned.classes))
        findings: State = {
            "predicted": [items.tolist(), predicted.tolist()],
            "changed": changed.round(4).tolist(),
            "settled": has_settled(counts, changed),
            "counts": counts.tolist(),
        }
        if len(items) >= FEWEST_CHECKS and (accuracy := checks_of(truth, predicted, weights).accuracy()):
            findings["accuracy"] = _plain(accuracy)
        return Reviewed(self.name, len(labelled), findings)

    def _tested(self, log: EventLog) -> Checks:
        """Remembered until a review or a corrected label, so that asking costs no more as the checks add up."""
        key = log.labels, log.labels.revisions, len(log.reviews), len(log.classes)
        if self._last_tested is None or self._last_tested[0] != key:
            reviews = log.reviews_by(self.name)
            self._last_tested = key, _outcomes(log, next((it for it in reviews[-1:] if _fits(log, it)), None))
        return self._last_tested[1]

    def _is_narrow(self, log: EventLog) -> bool:
        reviews = log.reviews_by(self.name)
        if not reviews or not (accuracy := reviews[-1].findings.get("accuracy")):
            return False
        is_tested = self._tested(log).of_each(len(log.classes)) >= FEWEST_CHECKS
        return accuracy["high"] - accuracy["low"] <= 2 * self.margin and bool(is_tested.all())


def _fits(log: EventLog, review: Assessment) -> bool:
    """Whether its indices are still those of the classes, and with tags whether it has them all."""
    targets = log.targets_today(review)
    return targets == list(range(len(log.classes) if log.task.multi_label else len(targets)))


def _has_merged(log: EventLog, review: Assessment) -> bool:
    targets = [target for target in log.targets_today(review) if target != UNLABELLED]
    return len(set(targets)) < len(targets)


def _current(log: EventLog) -> Assessment | None:
    """Return the last review, unless the classes have changed since, or one of them has lost many of its labels."""
    last = next(reversed(log.reviews_by(BestModel.name)), None)
    if last is None or not _fits(log, last) or len(before := last.findings.get("counts", ())) != len(log.classes):
        return None
    pairs = zip(before, log.labels.counts(), strict=True)
    has_lost = any(then - now >= labels_between_reviews(then) or now < FEWEST_OF_A_CLASS <= then for then, now in pairs)
    return None if has_lost else last


def _with_the_undecided(accuracy: Share | None, log: EventLog) -> Share | None:
    """At the low end, the model is wrong on every check that got "can't tell"."""
    chances = log.labels.checks
    undecided = sum(
        1 / chances[item] for item in log.labels.undecided(log.labels.target_of == UNLABELLED) & chances.keys()
    )
    answered = sum(1 / chance for chance in _checks_in(log).values())
    return accuracy and accuracy._replace(low=accuracy.low * answered / (answered + undecided))


def _checks_in(log: EventLog) -> dict[int, float]:
    """Return the chance with which each labelled check was drawn, by its item."""
    targets = log.labels.targets
    return {item: chance for item, chance in log.labels.checks.items() if item in targets}


def _outcomes(log: EventLog, review: Reviewed | None) -> Checks:
    """Compare the review's predictions with the labels as they are now, since some may have been corrected."""
    chances = _checks_in(log)
    predicted = dict(zip(*review.findings["predicted"], strict=True)) if review else {}
    items = [item for item in predicted if item in chances]
    return checks_of(
        truth=log.labels.truth(np.array(items, np.int64)),
        predicted=np.array([predicted[item] for item in items]),
        weights=1 / np.array([chances[item] for item in items]),
    )


def _advice(last: Reviewed | None, classes: list[Label]) -> str:
    if last is None:
        return "It is too early to tell whether the model has settled."
    changed = last.findings["changed"]
    if last.findings["settled"]:
        return (
            f"Every class has settled: going from {last.labels // 2} labels to {last.labels} changed none by "
            f"more than {max(changed):.0%}. Twice the labels are unlikely to add more than "
            f"{100 * gain_at_most(changed):.0f} points of macro F1."
        )
    return f"The model has not settled yet. The least settled class is {named([classes[int(np.argmax(changed))]])}."


def _warnings(classes: list[Label], scarce: list[Label], tested: Checks, accuracy: Share | None) -> list[str]:
    warnings, checked = [], tested.of_each(len(classes))
    if scarce:
        warnings.append(f"Too few labels, under {FEWEST_OF_A_CLASS}, to learn {named(scarce)} well.")
    untested = [name for name, count in zip(classes, checked, strict=True) if count < FEWEST_CHECKS]
    if untested and accuracy is not None:
        warnings.append(
            f"Untested, with under {FEWEST_CHECKS} checks: {named(untested)}. The estimate can be high although "
            "the model misses most of such a class."
        )
    return warnings


def _plain(share: Share | None) -> State | None:
    return None if share is None or share.checks < FEWEST_CHECKS else share._asdict()
