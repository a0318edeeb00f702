"""The fast code gives what the plain code or scikit-learn gives."""

import copy

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

from aal.models import curvature, kernel, proximal
from aal.models.kernel import KernelClassifier
from aal.models.logistic import L1Logistic, L2Logistic
from aal.models.newton import Newton
from aal.models.ridge import ridge
from tests.models.test_kernel import ROWS, TARGETS
from tests.models.test_logistic import objective, problem, reference

PENALTIES = pytest.mark.parametrize("kind, power", [(L1Logistic, 1), (L2Logistic, 2)])


@pytest.fixture
def newton_alone(monkeypatch):
    for name in ("accelerated", "stochastic"):
        monkeypatch.setattr(proximal, name, lambda *_: pytest.fail("Newton's method gave up"))


def reached(model, features, targets, power):
    return objective(features, targets, model.weight.numpy(force=True), model.bias.numpy(force=True), model.C, power)


def best(features, targets, C, power):
    model = reference(features, targets, C, power)
    return objective(features, targets, model.coef_.T, model.intercept_, C, power)


@PENALTIES
@pytest.mark.parametrize("rows, columns, C", [(2, 60, 1), (12, 900, 2), (300, 60, 0.001), (300, 60, 10), (300, 400, 1)])
def test_newton_reaches_scikit_learns_optimum(newton_alone, kind, power, rows, columns, C):
    features, targets = problem(rows, columns, 2, is_sparse=True)
    targets[:2] = 0, 1
    model = kind(C)
    model.fit(features, torch.from_numpy(targets), 2)
    assert reached(model, features, targets, power) <= 1.001 * best(features, targets, C, power)


@pytest.mark.parametrize("C", [0.1, 1, 10])
def test_newton_reaches_it_on_a_working_set_too_large_to_make_dense(newton_alone, monkeypatch, C):
    monkeypatch.setattr(curvature, "DENSE_CELLS", 0)
    (features, targets), model = problem(400, 200, 2, is_sparse=True), L1Logistic(C)
    model.fit(features, torch.from_numpy(targets), 2)
    assert reached(model, features, targets, 1) <= 1.001 * best(features, targets, C, 1)


@PENALTIES
def test_newton_follows_the_optimum_answer_by_answer(newton_alone, kind, power):
    (features, targets), model = problem(120, 300, 2, is_sparse=True), kind()
    for count in range(20, 121):
        model.fit(features[:count], torch.from_numpy(targets[:count]), 2)
    assert reached(model, features, targets, power) <= 1.001 * best(features, targets, 1, power)


@PENALTIES
def test_few_rows_of_a_wide_matrix_give_one_fit_whatever_came_before(newton_alone, kind, power):
    (features, targets), used = problem(60, 100, 2, is_sparse=True), kind()
    wide = sparse.hstack([sparse.csr_array((60, 5_000), dtype=np.float32), features], format="csr")
    for rows in (slice(40), slice(41), slice(20, 60), slice(30), slice(50)):
        loaded = kind.from_state(used.state())
        for model in (used, loaded):
            model.fit(wide[rows], torch.from_numpy(targets[rows]), 2)
        assert torch.equal(used.weight, loaded.weight)
        assert reached(used, wide[rows], targets[rows], power) <= 1.001 * best(features[rows], targets[rows], 1, power)


@PENALTIES
def test_newton_on_copied_and_unscaled_columns(kind, power):
    features, targets = problem(200, 30, 2, is_sparse=True)
    features = sparse.hstack([features, features, features[:, :5] * 30, features[:, 5:9] / 100], format="csr")
    model = kind()
    model.fit(features, torch.from_numpy(targets), 2)
    assert reached(model, features, targets, power) <= 1.001 * best(features, targets, 1, power)
    assert model.weight[5:30].numpy(force=True) == pytest.approx(model.weight[35:60].numpy(force=True), abs=1e-3)


def test_newton_weighs_rows_as_scikit_learn_does(newton_alone):
    (features, targets), weights = problem(300, 60, 2, is_sparse=True), np.linspace(0, 3, 300)
    model = L2Logistic()
    model.fit(features, torch.from_numpy(targets), 2, torch.from_numpy(weights))
    expected = LogisticRegression(tol=1e-8).fit(features.toarray(), targets, weights).predict_proba(features)
    assert model.predict_proba(features).numpy() == pytest.approx(expected, abs=0.005)


@PENALTIES
def test_where_newton_gives_up_the_general_solver_finishes(monkeypatch, kind, power):
    monkeypatch.setattr(Newton, "_descend", lambda *_, **__: None)
    (features, targets), model = problem(300, 60, 2, is_sparse=True), kind()
    model.fit(features, torch.from_numpy(targets), 2)
    assert reached(model, features, targets, power) <= 1.001 * best(features, targets, 1, power)


def test_ridge_is_scikit_learns():
    (features, targets), weights = problem(80, 300, 2, is_sparse=True), np.linspace(0.1, 3, 80)
    expected = Ridge(2.0).fit(features.toarray(), targets, weights).coef_
    assert ridge(features, targets == 1, weights, 2.0) == pytest.approx(expected, abs=2e-3)


UNIT_ROWS = ROWS / np.linalg.norm(ROWS, axis=1, keepdims=True)


def refit(model, items, targets=TARGETS, weights=None):
    items = np.array(items)
    model.fit(UNIT_ROWS[items], torch.tensor(targets[items]), 10, None if weights is None else weights[items])
    return model(UNIT_ROWS[-200:]).numpy()


@pytest.fixture
def factored(monkeypatch):
    monkeypatch.setattr(kernel, "WORTH_UPDATING", 100)
    refit(model := KernelClassifier(), range(200))
    return model


@pytest.mark.parametrize(
    "change",
    [
        {"items": range(210)},
        {"items": range(7, 200)},
        {"items": [*range(220, 3, -1), 5, 5]},
        {"items": range(200), "targets": np.where(np.arange(len(TARGETS)) % 50, TARGETS, 3)},
        {"items": range(201), "weights": torch.where(torch.arange(len(TARGETS)) % 20 > 0, 1, 0.2)},
    ],
    ids=["added", "removed", "shuffled and copied", "relabelled", "reweighted"],
)
def test_a_kernel_update_equals_a_fresh_fit(factored, monkeypatch, change):
    expected = refit(KernelClassifier(), **change)
    monkeypatch.setattr(torch.linalg, "cholesky", lambda _: pytest.fail("It started afresh"))
    assert refit(factored, **change) == pytest.approx(expected, abs=1e-3)


def test_after_many_changes_the_kernel_starts_afresh(factored):
    assert (refit(factored, range(150, 400)) == refit(KernelClassifier(), range(150, 400))).all()


def test_a_loaded_or_copied_kernel_model_carries_on_exactly_alike(factored):
    refit(factored, range(3, 205))
    others = KernelClassifier.from_state(factored.state()), copy.deepcopy(factored)
    expected = refit(factored, range(3, 209))
    assert all((refit(other, range(3, 209)) == expected).all() for other in others)
