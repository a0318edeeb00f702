from itertools import permutations

import numpy as np
import pytest
from scipy.stats import binomtest

import aal
from aal.goals.share_draws import drawn
from aal.goals.share_estimate import Draws, estimate
from tests.helpers import TOPICS, orders, simulate, tagged, topical, write_csv

TEXTS, LABELS = topical(1_500, shares=(0.5, 0.3, 0.19, 0.01))
TRUTH = {name: LABELS.count(name) / len(LABELS) for name in TOPICS}
QUICK = ["goal=share", "model.base.kernel.landmarks=50", "features.dimensions=20"]


def work(learner, label=LABELS.__getitem__, most=1_000):
    while not learner.done and len(learner.log.answered) < most and (query := learner.ask()):
        learner.tell(query, label(query.item))
    return learner.standing()


def misses(learner, truth=TRUTH):
    return [name for name, (_, low, high) in learner.shares().items() if not low - 1e-9 <= truth[name] <= high + 1e-9]


def interval(found, answers):
    draws = Draws(*(np.array(found[key]) for key in ("chances", "least", "left", "guesses", "totals")))
    return estimate(draws, answers[found["rows"]], np.zeros(draws.guesses.shape), 0.95), draws


def test_over_every_order_the_estimate_is_unbiased_whatever_the_guesses():
    weights, guesses, answers = np.array([1, 2, 3, 5, 0.5]), np.array([0.9, 0, 1, 0.3, -2]), np.array([0, 1, 0, 1, 1.0])
    mean = model_free = 0
    for order in map(list, permutations(range(5), 3)):
        left = [[row for row in range(5) if row not in order[:turn]] for turn in range(3)]
        chances, totals = weights[order] / [weights[it].sum() for it in left], [[guesses[it].sum()] for it in left]
        draws = Draws(chances, chances, np.array([5, 4, 3]), guesses[order, None], np.array(totals))
        mean += chances.prod() * estimate(draws, answers[order, None], np.zeros((3, 1)), 0.95)[0, 0]
        model_free += chances.prod() * (answers[order] / draws.probabilities).sum()
    assert (mean, model_free) == pytest.approx((3, 3))


@pytest.mark.parametrize("share", [0.0, 0.03, 0.4])
def test_without_a_model_it_is_near_wilsons_interval(share):
    answers = (np.arange(200_000) < 200_000 * share)[:, None] * 1.0
    found = drawn(np.arange(200_000), 0 * answers, None, 0, 200, np.random.default_rng(0))
    (value, low, high), draws = interval(found, answers)
    wilson = binomtest(int(answers[found["rows"]].sum()), 200).proportion_ci(method="wilson")
    assert value / 200_000 == pytest.approx(answers[found["rows"]].mean()) and draws.probabilities == pytest.approx(
        0.001
    )
    assert high / 200_000 == pytest.approx(wilson.high, abs=0.004) and low / 200_000 < wilson.low + 0.002


@pytest.mark.parametrize("share", [0.01, 0.3])
def test_intervals_hold_under_a_model_that_is_sure_and_misses_a_class(share):
    rng, rows = np.random.default_rng(0), np.arange(2_000)
    answers, guesses = (rows < 2_000 * share)[:, None] * 1.0, np.where(rows % 3 == 2, 0.5, 0)[:, None]
    ends = np.array([interval(drawn(rows, guesses, None, 1, 120, rng), answers)[0][:, 0] for _ in range(600)])
    assert np.mean((ends[:, 1] <= 2_000 * share) & (2_000 * share <= ends[:, 2])) > 0.93
    assert ends[:, 0].mean() == pytest.approx(2_000 * share, abs=3 * ends[:, 0].std() / 600**0.5)


def test_good_suggestions_save_answers_and_wrong_ones_cost_few(tmp_path):
    blank, answers = [f"row {n}" for n in range(1_500)], {}
    rotated = [TOPICS[TOPICS.index(label) - 1] if n % 2 else "ant" for n, label in enumerate(LABELS)]
    for name, suggestions in {"none": None, "good": LABELS, "wrong": rotated}.items():
        learner = aal.pool_learner(blank, TOPICS, QUICK, suggestions=suggestions)
        assert work(learner).message.endswith("You can stop.") and len(misses(learner)) <= 1
        assert max(max(share - low, high - share) for share, low, high in learner.shares().values()) <= 0.05
        answers[name] = len(learner.log.answered)
    plain = 1 / (0.05**2 / (1.96**2 * 0.25) + 1 / 1_500)
    assert answers["good"] < plain / 2 and answers["none"] < 1.15 * plain and answers["wrong"] < 1.15 * plain
    learner.checkpoint(tmp_path / "c.aal")
    assert aal.resume(tmp_path / "c.aal").shares() == learner.shares()


def test_labels_that_were_not_drawn_count_for_their_own_rows_alone():
    """They are all of one class, as after a search."""
    given = [label if label == "cat" else None for label in LABELS]
    learner = aal.pool_learner(TEXTS, TOPICS, QUICK, labels=given)
    work(learner)
    assert not misses(learner) and learner.shares()["cat"][1] == pytest.approx(TRUTH["cat"])
    for item in np.flatnonzero(given)[:100].tolist():
        learner.correct(item, None)
    assert not learner.done and work(learner).done and not misses(learner)


def test_cant_tell_widens_the_intervals_and_comes_back_once():
    learner = aal.pool_learner(TEXTS, TOPICS, QUICK)
    standing = work(learner, lambda item: None if LABELS[item] == "cat" else LABELS[item], 350)
    assert not standing.done and not misses(learner) and "more than the margin" in standing.warnings[0]
    assert max(map(len, learner.log.labels.said.values())) == 2
    for item in learner.log.labels.undecided(~learner.log.labels.is_complete):
        learner.correct(item, "cat")
    assert learner.done


def test_a_small_file_ends_exact_with_copies_counted_and_empty_rows_not():
    learner = aal.pool_learner(
        ["an ant", "a bee", "an ant", "", "one bee", "the ant"], [], [*QUICK, "goal.margin=0.01"]
    )
    assert work(learner, lambda item: "bee" if item in (1, 4) else "ant").done and len(learner.log.answered) == 4
    assert learner.shares() == {"ant": pytest.approx((0.6,) * 3), "bee": pytest.approx((0.4,) * 3)}


def test_tags():
    texts, tags = tagged(500)
    learner = aal.pool_learner(texts, TOPICS, ["goal=share", "goal.margin=0.08"], multi_label=True)
    assert work(learner, tags.__getitem__).done and len(learner.log.answered) < 130
    assert not misses(learner, {name: np.mean([name in it for it in tags]) for name in TOPICS})


def test_each_group_gets_its_shares():
    rows, labels = orders(600)
    learner = aal.pool_learner(rows, ["check", "pass"], ["goal=share", "goal.by=land", "goal.margin=0.1"])
    shares = work(learner, labels.__getitem__).figures["shares"]
    assert [it["group"] for it in shares] == ["all", "all", "DE", "DE", "NL", "NL"]
    for found in shares:
        own = [
            label == found["class"]
            for row, label in zip(rows, labels, strict=True)
            if found["group"] in ("all", row["land"])
        ]
        assert (
            found["low"] <= np.mean(own) <= found["high"] <= found["low"] + (0.15 if found["group"] == "all" else 0.2)
        )
    for column, reason in {"placed": "groups, and the limit", "month": "no column 'month'"}.items():
        with pytest.raises(aal.AalError, match=reason):
            aal.pool_learner(rows, overrides=["goal=share", f"goal.by={column}"])


def test_a_simulation_takes_a_recorded_column(tmp_path):
    write_csv(tmp_path / "in.csv", [["text", "label", "gpt"], *([f"row {n}", it, it] for n, it in enumerate(LABELS))])
    data = ["dataset=file", f"dataset.path='{tmp_path}/in.csv'", "dataset.suggest=gpt"]
    final = simulate(tmp_path / "run", *data, *QUICK)["final"]
    assert final["answers_at_stop"][0] < 160 and final["covered"] == [1] and final["share_error"][0] < 0.05


def test_suggestions_are_checked(caplog):
    learner = aal.pool_learner(TEXTS[:4], TOPICS, suggestions=["ANT ", "zebra", None, "dog"])
    assert learner.log.scheme.suggestions.labels() == ["ant", None, None, "dog"] and "'zebra'" in caplog.text
    assert learner.labels == [None] * 4
    with pytest.raises(aal.AalError, match="4 items but 1 suggestions"):
        aal.pool_learner(TEXTS[:4], TOPICS, suggestions=["ant"])
    with pytest.raises(aal.AalError, match="goal=share"):
        learner.shares()


def test_a_gap_in_a_pandas_column_is_no_suggestion_and_no_class():
    assert list(aal.pool_learner(TEXTS[:3], suggestions=["ant", float("nan"), "dog"]).classes) == ["ant", "dog"]
