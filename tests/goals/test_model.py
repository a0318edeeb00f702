import numpy as np
import pytest

import aal
from aal.experiment.metrics import calibration_error
from tests.helpers import TOPICS, accuracy, answer_all, demo, letters, topical


def test_advice_comes_on_the_demo_and_stays():
    texts, labels = demo(600)
    learner, done = aal.pool_learner(texts, sorted(set(labels)), overrides=["batch_size=10"]), []
    for _ in range(16):
        answer_all(learner, labels, 10)
        done.append(learner.done)
    assert done == sorted(done)
    assert not any(done[:7])
    assert done[-1]
    assert learner.ask() is not None
    assert np.mean(np.array(learner.completed_labels()) == labels) > 0.97
    learner.add_class("refund")
    assert not learner.done


def test_a_rare_class_that_is_not_learned_brings_warnings_and_no_advice():
    texts, labels = demo(600)
    labels = ["odd" if item % 33 == 0 else label for item, label in enumerate(labels)]
    learner = aal.pool_learner(texts, sorted(set(labels)), overrides=["batch_size=20", "check_share=0.2"])
    answer_all(learner, labels, 150)
    standing = learner.standing()
    assert standing.figures["accuracy"]["value"] > 0.85
    assert not standing.done
    assert "“odd”" in standing.message
    assert any(warning.startswith("Untested") and "“odd”" in warning for warning in standing.warnings)


def test_no_check_is_predicted_by_a_model_that_learned_it():
    """Each document has a word of its own and a random label, so only a model that had seen it could know it."""
    labels, texts = np.random.default_rng(0).choice(["a", "b"], 60).tolist(), [f"{letters(n)} " * 2 for n in range(60)]
    learner = aal.pool_learner(texts * 2, ["a", "b"], overrides=["check_share=1"])
    answer_all(learner, labels, 60)
    figures = learner.standing().figures
    checks, estimate = figures["accuracy"]["checks"], figures["accuracy"]["value"]
    assert checks >= 55
    assert estimate < 0.7 < accuracy(learner, texts, labels)
    assert sum(confusion["checks"] for confusion in figures["confusions"]) == round(checks * (1 - estimate))


def test_checks_favour_doubt_and_stop_once_the_interval_is_narrow():
    texts, labels = topical(1_200)
    learner = aal.pool_learner(texts, TOPICS, overrides=["check_share=0.5", "goal.margin=0.12", "batch_size=20"])
    answer_all(learner, labels, 220)
    checks = [question for question in learner.log.answered.values() if question.purpose == "check"]
    standing = learner.standing()
    assert standing.figures["checks_have_stopped"]
    assert 30 <= len(checks) < 90
    assert min(question.chance for question in checks) < 0.6
    estimate = standing.figures["accuracy"]
    assert estimate["low"] <= accuracy(learner, *topical(500, seed=1)) <= estimate["high"]


@pytest.mark.parametrize("overrides", [[], ["names=false", "model=l2_logistic", "polish=none"]])
def test_probabilities_are_calibrated_without_checks_and_when_saved(overrides, tmp_path):
    (texts, labels), (new, truth) = topical(500), topical(1_500, seed=1)
    learners = [aal.pool_learner(texts, TOPICS, overrides=[*overrides, f"calibrate={on}"]) for on in (True, False)]
    for learner in learners:
        for item in range(80):
            learner.teach(item, labels[item])
    calibrated, raw = (learner.predict_proba(new) for learner in learners)
    assert (calibrated.argmax(axis=1) == raw.argmax(axis=1)).all()
    assert calibration_error(calibrated.max(axis=1), np.array(TOPICS)[raw.argmax(axis=1)] == truth) < 0.08
    assert not np.allclose(calibrated, raw)
    learners[0].save(tmp_path / "model.aal")
    assert aal.load_model(tmp_path / "model.aal").predict_proba(new) == pytest.approx(calibrated, abs=1e-5)


def test_the_advice_is_withdrawn_when_a_class_loses_its_labels():
    texts, labels = demo(600)
    learner = aal.pool_learner(texts, sorted(set(labels)), overrides=["batch_size=10"])
    while not learner.done:
        answer_all(learner, labels, 10)
    for item in np.flatnonzero(np.array(learner.labels) == "bug"):
        learner.correct(item, "billing")
    assert not learner.goal.standing(learner.log).done  # Before the next review, as on the page.
    assert not learner.done and "has not settled" in learner.standing().message


def test_an_untested_class_has_no_figures_and_cant_tell_lowers_the_estimate():
    texts, labels = demo(600)
    estimates = []
    for blanks in (0, 10):
        learner = aal.pool_learner(texts, sorted(set(labels)), overrides=["check_share=1"])
        answer_all(learner, labels, 10)
        for _ in range(blanks):
            learner.tell(learner.ask(), None)
        estimates.append((figures := learner.standing().figures)["accuracy"]["low"])
    untested = [row for row in figures["classes"] if row["labels"] < 5]
    assert untested and all(row["precision"] is row["recall"] is None for row in untested)
    assert estimates[1] == pytest.approx(estimates[0] / 2, rel=0.2)  # Checks have unequal weights.
