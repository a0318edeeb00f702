import math

import numpy as np
import pytest
from scipy.stats import entropy

import aal
from aal.learners.pacing import Pacer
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


def test_beta_rises_as_in_figure_3_unless_the_reward_is_literal(real_data, tmp_path):
    real_data("page-blocks.data.Z")
    ends = []
    for reward in ("settled", "literal"):
        simulate(tmp_path, "strategy=feedback", "dataset=pageblocks", f"strategy.reward={reward}")
        ends.append(np.mean([float(row["beta"]) for row in read_csv(tmp_path / "diagnostics.csv")[-20:]]))
    assert ends[0] > 0.7 and ends[1] < 0.3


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
    pacer = Pacer(np.random.default_rng(0))
    wanted = [pacer.first_wanted([-float(step)], threshold=0.5, one_class=True) is not None for step in range(2_000)]
    assert np.mean(wanted) == pytest.approx(0.25, abs=0.04)
