import numpy as np
import pytest
import torch
from scipy.stats import dirichlet
from sklearn.naive_bayes import CategoricalNB

from aal.models.naive_bayes import NaiveBayes

ROWS = np.random.default_rng(0).integers(0, 4, size=(60, 3))
TARGETS = np.sort((ROWS[:, 0] + ROWS[:, 1]) % 3)


def fitted(rows=ROWS, **settings):
    model = NaiveBayes(4, **settings)
    model.fit(rows, torch.from_numpy(TARGETS), 3)
    return model


@pytest.mark.parametrize("alpha", [0.5, 1.0])
def test_matches_scikit_learn(alpha):
    expected = CategoricalNB(alpha=alpha).fit(ROWS, TARGETS).predict_proba(ROWS)
    assert fitted(alpha=alpha).predict_proba(ROWS).numpy() == pytest.approx(expected)


@pytest.mark.parametrize("forget", [0.0, 0.1])
def test_row_by_row_with_new_classes_equals_one_fit(forget):
    model = NaiveBayes(4, forget=forget)
    for row, target in zip(ROWS, TARGETS, strict=True):
        model.update(row, int(target))
    assert torch.allclose(model.predict_proba(ROWS), fitted(forget=forget).predict_proba(ROWS))
    assert float(model.class_counts.sum()) == pytest.approx(sum((1 - forget) ** age for age in range(60)))


def test_a_missing_value_is_left_out_of_the_product():
    expected = CategoricalNB(alpha=0.5).fit(ROWS[:, 1:], TARGETS).predict_proba(ROWS[:, 1:])
    assert fitted().predict_proba(np.where([True, False, False], -1, ROWS)).numpy() == pytest.approx(expected)


def test_draws_have_the_dirichlets_moments():
    model = fitted()
    draws = model.committee(20_000, 0.0, torch.Generator().manual_seed(0))[:, 1, 2].numpy()
    posterior = dirichlet(np.bincount(ROWS[TARGETS == 1, 2], minlength=4) + 0.5)
    assert draws.mean(axis=0) == pytest.approx(posterior.mean(), abs=0.003)
    assert draws.var(axis=0) == pytest.approx(posterior.var(), rel=0.05)
