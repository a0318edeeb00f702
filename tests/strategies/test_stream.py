import math
from functools import partial
from itertools import product

import numpy as np
import pytest
from scipy.stats import entropy

import aal
from aal.features.bins import Bins
from aal.learners.budget import BudgetManager
from aal.strategies.stream import criteria
from tests.helpers import read_csv, simulate

# Three members' probabilities for three classes, on one row.
VOTES = np.array([[0.7, 0.2, 0.1], [0.4, 0.4, 0.2], [0.2, 0.5, 0.3]])[:, :, None]


def test_equations_3_and_4():
    assert criteria.disagreement(VOTES) == pytest.approx([(0.5 + 0.3) / 2])


def test_vote_entropy():
    assert criteria.vote_entropy(VOTES) == pytest.approx([entropy([2, 1], base=3)])


def test_equation_6_as_printed_and_as_described():
    log_likelihood = np.log([[0.8 * 0.2], [0.1 * 0.5]])
    assert criteria.likelihood(log_likelihood) == pytest.approx([0.16])
    assert criteria.novelty(log_likelihood, np.array([2])) == pytest.approx([0.6])


def test_surprise_is_1_over_1_plus_the_labelled_rows_that_are_alike():
    likelihoods = np.array([[[0.5, 0.25, 0.25]], [[0.125, 0.125, 0.75]]])
    typicality = criteria.against_typical(likelihoods, np.ones((1, 3), bool))[:, 0]
    assert typicality[0] == pytest.approx([2**0.5, 2**-0.5, 2**-0.5])  # Its entropy is 1.5 bits.
    assert (likelihoods[:, 0] * np.log(typicality)).sum(axis=1) == pytest.approx([0, 0])
    assert criteria.surprise(np.log([[0.5], [0.1]]), np.log([[4], [10]])) == pytest.approx([1 / (1 + 2 + 1)])


def test_equation_7():
    assert criteria.mix(0.25, np.array([0.4]), np.array([0.8])) == pytest.approx([0.7])


@pytest.mark.parametrize(
    "beta, reward, expected", [(0.5, math.log(2), 0.5), (0.5, 0, 0.25), (0.15, 0, 0.1), (0.8, 1, 0.9)]
)
def test_equation_8(beta, reward, expected):
    assert criteria.next_beta(beta, reward, learning_rate=0.5, epsilon=0.1) == pytest.approx(expected)


def test_equations_9_to_11():
    before, after = np.array([0.5, 0.5]), np.array([0.8, 0.2])
    assert criteria.symmetric_kl(before, after) == pytest.approx((entropy(before, after) + entropy(after, before)) / 2)
    assert criteria.rescaled(0.3, least=0.1, most=0.5) == pytest.approx(0.5)


@pytest.mark.parametrize("seed_labels", ["one", "none"])
def test_from_one_class_or_none_it_finds_the_others(real_data, tmp_path, seed_labels):
    real_data("ann-train.data")
    final = simulate(tmp_path, "strategy=feedback", "dataset=thyroid", f"seed_labels={seed_labels}", "trials=5")[
        "final"
    ]
    assert min(final["queries"]) > 30 and np.mean(final["classes_found"]) > 2.5


def test_the_released_rewards_pin_beta_to_one_end_and_the_relative_one_does_not(real_data, tmp_path):
    real_data("page-blocks.data.Z")
    betas = {}
    for reward in ("settled", "literal", "relative"):
        simulate(tmp_path, "strategy=feedback", "dataset=pageblocks", f"strategy.reward={reward}", "trials=3")
        betas[reward] = np.array([float(row["beta"]) for row in read_csv(tmp_path / "diagnostics.csv")])
    assert np.median(betas["settled"]) == 0.9 and np.median(betas["literal"]) == 0.1
    assert np.isin(betas["relative"], (0.1, 0.9)).mean() < 0.25


def feed(stream, rows, labels):
    for row, label in zip(rows, labels, strict=True):
        if stream.wants(row):
            stream.tell(row, label)


def test_recommended_follows_a_reversal():
    rows = np.random.default_rng(0).normal(size=(2_500, 2))
    labels = ((rows[:, 0] > 0) ^ (np.arange(2_500) >= 1_500)).astype(int)
    stream = aal.stream_learner(["model.estimator.n_estimators=10"], rate=0.1, seed=0)
    feed(stream, rows[:2_300], labels[:2_300])
    assert np.mean(stream.predict(rows[2_300:]) == labels[2_300:]) > 0.9


def test_recommended_hunts_down_a_late_rare_class():
    rows = np.random.default_rng(0).normal(size=(1_500, 3))
    labels = (rows[:, 0] > 0).astype(int)
    rows[1_000::100, 2] += 12
    labels[1_000::100] = 2
    stream = aal.stream_learner(["model.estimator.n_estimators=10"], rate=0.03, seed=0)
    feed(stream, rows, labels)
    assert 2 in stream.classes


def test_while_one_class_is_known_even_the_lowest_scores_are_sometimes_asked_about():
    manager = BudgetManager(np.random.default_rng(0))
    wanted = [manager.first_wanted([-float(step)], threshold=0.5, one_class=True) is not None for step in range(2_000)]
    assert np.mean(wanted) == pytest.approx(0.25, abs=0.04)


def three_classes(seed, count, far_from=None):
    """Two classes that overlap. From the row `far_from`, one row in 100 is of a third, far away in half the columns."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=count)
    rows = rng.normal(size=(count, 6)) + labels[:, None]
    if far_from is not None:
        rows[far_from::100, :3], labels[far_from::100] = rng.normal(9, size=rows[far_from::100, :3].shape), 2
    return rows, labels


@pytest.mark.parametrize("far_from, count", [(50, 500), (600, 1_200)], ids=["rare", "late"])
def test_feedback_finds_a_far_class_more_often_than_disagreement_or_chance(far_from, count):
    found = dict.fromkeys(("feedback", "qbc_entropy", "stream_random"), 0)
    for name, seed in product(found, range(12)):
        stream = aal.stream_learner([f"strategy={name}"], rate=0.04, seed=seed)
        feed(stream, *three_classes(seed, count, far_from))
        found[name] += 2 in stream.classes
    assert found["feedback"] >= 9 and found["feedback"] >= 3 + max(found["qbc_entropy"], found["stream_random"])


def test_beta_rises_when_the_classes_trade_places():
    def beta(seed, trades):
        rows, labels = three_classes(seed, 500)
        rows += labels[:, None]
        stream = aal.stream_learner(["strategy=feedback"], rate=0.1, seed=seed)
        feed(stream, rows, labels ^ (trades & (np.arange(500) >= 400)))
        return stream.strategy.beta

    assert np.mean([beta(seed, True) - beta(seed, False) for seed in range(5)]) > 0.05


@pytest.mark.parametrize("reading, least, most", [("surprise", 0, 0.1), ("novelty", 0.9, 1)])
def test_under_a_fixed_threshold_surprise_is_selective_and_the_released_novelty_is_not(reading, least, most):
    stream = aal.stream_learner(
        ["strategy=low_likelihood", "strategy.threshold=0.5", f"strategy.exploration={reading}"]
    )
    asked = 0
    for row, label in zip(*three_classes(0, 400), strict=True):
        if stream.wants(row):
            stream.tell(row, label)
            asked += 1
    assert least < asked / 400 <= most


@pytest.mark.parametrize("length", [None, 5_000])
def test_only_a_fixed_threshold_ends_the_questions_for_good(length):
    asked = {}
    for gives_way in (True, False):
        manager = BudgetManager(np.random.default_rng(0), 50, length=length, gives_way=gives_way)
        for score in np.random.default_rng(1).random(5_000) / 10:
            manager.first_wanted([score], threshold=0.5, one_class=False)
        asked[gives_way] = manager.asked
    assert asked == {True: 50, False: 0}


def test_feedback_spends_its_budget_unless_the_threshold_is_typed(real_data, tmp_path):
    real_data("ann-train.data")
    run = partial(simulate, tmp_path, "strategy=feedback", "dataset=thyroid", "trials=5", "checkpoints=1")
    assert min(run()["final"]["queries"]) >= 98 and min(run("strategy.threshold=0.9")["final"]["queries"]) < 50


def test_tails_keep_far_values_apart_from_the_highest_usual_ones():
    values, probes = np.arange(101.0)[:, None], np.array([[-71.0], [-69], [0], [100], [169], [171]])
    bins = [Bins(tails=tails) for tails in (True, False)]
    for features in bins:
        features.fit(values)
    assert [features.transform(probes)[:, 0].tolist() for features in bins] == [[0, 1, 1, 8, 8, 9], [0, 0, 0, 9, 9, 9]]
