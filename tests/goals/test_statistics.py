"""The bound, the intervals and the scores, each against an independent reference or a known truth."""

import numpy as np
import pytest
import torch
from sklearn.metrics import f1_score, precision_score, recall_score

from aal.experiment.metrics import calibration_error, final_scores, score, screening_loss
from aal.experiment.session import Predictions
from aal.goals import error_bound
from aal.goals.error_bound import checks_needed, most_wrong
from aal.goals.finish_plan import cheapest, weights_for
from aal.goals.quality import Checks, share_of
from aal.models.calibration import Temperature


def bound(wrong, checks, alpha, weights=None):
    """Return that on all the mistakes, when the first so many are checked."""
    weights, found = np.ones(len(wrong)) if weights is None else weights, wrong[:checks]
    facts = weights[:checks], weights[::-1].cumsum()[::-1][:checks], found[::-1].cumsum()[::-1], len(wrong) - checks
    return found.sum() + most_wrong(found, *facts, alpha)


@pytest.mark.parametrize("weight_of_the_wrong, of_the_rest", [(1, 1), (4, 1), (1, 4)])
def test_the_bound_on_wrong_labels_holds_however_often_it_is_looked_at(monkeypatch, weight_of_the_wrong, of_the_rest):
    """With no limit on how old a win may be, the last look stands for every look before it."""
    monkeypatch.setattr(error_bound, "RECENT", 1_000)
    rng, is_wrong = np.random.default_rng(0), np.arange(1_000) < 50
    weights = np.where(is_wrong, weight_of_the_wrong, of_the_rest)
    orders = (np.argsort(rng.exponential(1 / weights)) for _ in range(300))
    bounds = np.array([bound(is_wrong[order], 700, 0.1, weights[order]) for order in orders])
    assert np.mean(bounds < 50) <= 0.1
    if weight_of_the_wrong == of_the_rest:
        assert bounds.min() < 50 and np.median(bounds) < 70


def test_a_lucky_start_does_not_outlast_later_mistakes():
    wrong = (np.arange(1_000) % 5 == 0) & (np.arange(1_000) >= 100)
    assert bound(wrong, 100, 0.05) < 50 < 100 < bound(wrong, 300, 0.05)


def test_the_forecast_of_checks_is_what_they_take_and_drawing_by_doubt_takes_fewer():
    rng, taken = np.random.default_rng(0), []
    doubts = np.sort(rng.beta(0.15, 3, 5_000))
    for weights in (np.ones(5_000), weights_for(doubts, 250, 0.05)):
        counts = []
        for _ in range(15):
            order = np.argsort(rng.exponential(1 / weights))
            wrong = (rng.random(5_000) < doubts)[order]
            is_shown = (
                it for it in range(50, 5_000, 50) if bound(wrong, it, 0.05, weights[order]) - wrong[:it].sum() <= 250
            )
            counts.append(next(is_shown))
        taken.append(np.median(counts))
        assert taken[-1] == pytest.approx(checks_needed(doubts, weights, 250, 0.05), rel=0.3)
    assert taken[1] < 0.75 * taken[0]


def test_the_plan_answers_the_doubtful_rows_and_checks_the_sure_ones():
    doubts = np.array([0.5] * 300 + [0.001] * 2_700)
    plan = cheapest(doubts, allowed=60, alpha=0.05)
    assert 230 <= plan.doubtful <= 330
    assert 100 <= plan.checks <= 400
    assert cheapest(doubts[:50], allowed=60, alpha=0.05).answers == 0


def test_the_interval_covers_when_doubtful_items_are_checked_more_often():
    rng, found = np.random.default_rng(0), []
    for _ in range(1_000):
        is_hard = rng.random(200) < 0.3
        chances, right = np.where(is_hard, 1, 0.3), rng.random(200) < np.where(is_hard, 0.6, 0.98)
        drawn = rng.random(200) < chances
        even = share_of(right[: drawn.sum()], np.ones(drawn.sum()))
        found.append([*share_of(right[drawn], 1 / chances[drawn])[:3], even.high - even.low])
    (value, low, high, even_width), truth = np.array(found).T, 0.3 * 0.6 + 0.7 * 0.98
    assert value.mean() == pytest.approx(truth, abs=0.005)
    assert 0.93 < np.mean((low <= truth) & (truth <= high)) < 0.985
    assert (high - low).mean() < 0.95 * even_width.mean()


def test_class_figures_are_scikit_learns():
    rng = np.random.default_rng(0)
    truth, probabilities, weights = rng.integers(3, size=90), rng.dirichlet([1, 1, 1], 90), rng.uniform(1, 4, 90)
    predicted = probabilities.argmax(axis=1)
    checks, options = Checks(truth, predicted, weights), {"average": None, "sample_weight": weights}
    assert [checks.recall(c).value for c in range(3)] == pytest.approx(recall_score(truth, predicted, **options))
    assert [checks.precision(c).value for c in range(3)] == pytest.approx(precision_score(truth, predicted, **options))
    predictions = Predictions(probabilities, truth)
    assert score(predictions)["macro_f1"] == pytest.approx(f1_score(truth, predicted, average="macro"))
    recalls = [final_scores(predictions, "abc")[f"recall/{name}"] for name in "abc"]
    assert recalls == pytest.approx(recall_score(truth, predicted, average=None))


def test_the_loss_is_asreviews():
    is_hit, (size, hits) = np.random.default_rng(0).permutation(80) < 9, (80, 9)
    expected = (hits * (size - (hits - 1) / 2) - is_hit.cumsum().sum()) / (hits * (size - hits))
    assert screening_loss(is_hit, hits, size) == pytest.approx(expected)
    assert screening_loss(np.zeros(3, dtype=bool), hits, size) == 1


def test_calibration_finds_the_power_that_made_the_labels():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(3_000, 5))
    targets = (3 * scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    (temperature := Temperature(spread=1.5)).fit(torch.tensor(scores), torch.eye(5)[targets], len(targets))
    sharpness = float(temperature.scale)
    assert sharpness == pytest.approx(3, rel=0.07)
    raised = np.exp(sharpness * scores)
    assert calibration_error(raised.max(axis=1) / raised.sum(axis=1), scores.argmax(axis=1) == targets) < 0.03
