import numpy as np
import pytest

from aal import AalError
from aal.features.views import First
from aal.items.kinds import Documents
from aal.oracles.base import Knowledge
from aal.oracles.reluctant import Reluctant
from tests.helpers import demo, simulate

TEXTS, TARGETS = demo(900)[0], np.arange(900) % 3
KNOWLEDGE = Knowledge(TEXTS[:450], TEXTS[450:], TARGETS[450:], 3)
RATES = {10: 0.7, 25: 0.4, 50: 0.15}


def answers(oracle, size):
    return [oracle.answer(Documents(TEXTS).query(item, First(), size), TARGETS[item]) for item in range(450)]


def test_calibration_reports_the_rates_that_the_oracle_then_gives():
    oracle = Reluctant(RATES)
    fit = oracle.prepare(KNOWLEDGE)
    found = [answers(oracle, size).count(None) / 450 for size in RATES]
    assert found == pytest.approx(fit["cant_tell"], abs=0.02)
    assert found == pytest.approx(list(RATES.values()), abs=0.12)


def test_noisy_answers_the_same_questions_but_is_sometimes_wrong():
    truthful, noisy = Reluctant(RATES), Reluctant(RATES, guesses=True)
    for oracle in (truthful, noisy):
        oracle.prepare(KNOWLEDGE)
    given = [(a, b, truth) for a, b, truth in zip(answers(truthful, 25), answers(noisy, 25), TARGETS, strict=False)]
    assert all((a is None) == (b is None) and a in (None, truth) for a, b, truth in given)
    assert 0 < sum(b not in (None, truth) for _, b, truth in given) < 100


def test_the_papers_sraa_settings_on_the_sample_point_to_calibration(real_data, tmp_path):
    sample = ["dataset=sraa", f"dataset.path='{real_data('sraa-sample.tar.gz')}'", "batch_size=20"]
    with pytest.raises(AalError, match="oracle=calibrated"):
        simulate(tmp_path, *sample)
    assert simulate(tmp_path, *sample, "oracle=calibrated")["final"]["auc"][0] > 0.7


def test_it_makes_the_measured_share_of_mistakes_at_each_size():
    (oracle := Reluctant({10: 0.0, 50: 0.0}, threshold=1, mistakes={10: 0.5, 50: 0.1, "whole": 0})).prepare(KNOWLEDGE)
    wrong = [np.mean(np.array(answers(oracle, size)) != TARGETS[:450]) for size in (10, 30, 10_000)]
    assert wrong == pytest.approx([0.5, 0.3, 0], abs=0.06)
