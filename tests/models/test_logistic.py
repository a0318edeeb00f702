import numpy as np
import pytest
import torch
from scipy import sparse
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression, Ridge

from aal import ConvergenceWarning
from aal.goals.ridge import ridge
from aal.models import proximal
from aal.models.logistic import L1Logistic, L2Logistic
from tests.helpers import simulate


def problem(rows, columns, classes, is_sparse):
    rng = np.random.default_rng(0)
    features = (rng.random((rows, columns)) < 0.1) * 1.0 if is_sparse else rng.normal(size=(rows, columns))
    targets = (features[:, :12] @ rng.normal(size=(12, classes)) * 2 + rng.gumbel(size=(rows, classes))).argmax(axis=1)
    return (sparse.csr_array(features.astype(np.float32)) if is_sparse else features.astype(np.float32)), targets


def objective(features, targets, weight, bias, C, power):
    scores = features @ weight.astype(float) + bias
    scores = np.column_stack([np.zeros(len(scores)), scores]) if scores.shape[1] == 1 else scores
    loss = -log_softmax(scores, axis=1)[np.arange(len(targets)), targets].sum()
    return C * loss + (np.abs(weight) ** power).sum() / power


def reference(features, targets, C, power, **more):
    solver = "saga" if power == 1 else "lbfgs"
    model = LogisticRegression(
        C=C, l1_ratio=2 - power, solver=solver, tol=1e-6, max_iter=20_000, random_state=0, **more
    )
    return model.fit(features.astype(float) if isinstance(features, np.ndarray) else features.toarray(), targets)


@pytest.mark.parametrize("kind, power", [(L1Logistic, 1), (L2Logistic, 2)])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("C", [0.2, 2.0])
@pytest.mark.parametrize("rows", [12, 300])
def test_each_solver_reaches_scikit_learns_optimum(kind, power, classes, is_sparse, C, rows):
    features, targets = problem(rows, 60, classes, is_sparse)
    targets[:classes] = range(classes)
    best = reference(features, targets, C, power)
    for solver in ("accelerated", "sgd"):
        model = kind(C, solver=solver)
        model.fit(features, torch.from_numpy(targets), classes)
        ours = objective(features, targets, model.weight.numpy(force=True), model.bias.numpy(force=True), C, power)
        assert ours <= 1.001 * objective(features, targets, best.coef_.T, best.intercept_, C, power)


@pytest.mark.parametrize(
    "solver, rows, largest", [("sgd", 2, 1), ("sgd", 200, 50), ("auto", 200, 200), ("accelerated", 6_000, 6_000)]
)
def test_the_solver_decides_how_many_rows_a_gradient_sees(monkeypatch, solver, rows, largest):
    seen, residual = [], proximal.Loss.residual
    monkeypatch.setattr(
        proximal.Loss, "residual", lambda *given: seen.append(len(given[0].targets)) or residual(*given)
    )
    L1Logistic(solver=solver).fit(problem(rows, 20, 2, is_sparse=False)[0] * 9, torch.arange(rows) % 2, 2)
    assert max(seen) == largest


def test_a_large_sparse_fit_uses_mini_batches_and_reaches_the_optimum(monkeypatch):
    features, targets = problem(6_000, 150, 2, is_sparse=True)
    batches, stochastic = [], proximal.stochastic
    monkeypatch.setattr(proximal, "stochastic", lambda *given: batches.append(len(given[0])) or stochastic(*given))
    model, best = L1Logistic(0.3), reference(features, targets, 0.3, 1)
    model.fit(features, torch.from_numpy(targets), 2)
    ours = objective(features, targets, model.weight.numpy(force=True), model.bias.numpy(force=True), 0.3, 1)
    assert min(batches) > 1
    assert ours == pytest.approx(objective(features, targets, best.coef_.T, best.intercept_, 0.3, 1), rel=1e-3)


@pytest.mark.parametrize("solver", ["accelerated", "sgd"])
def test_zeros_are_exact_and_where_scikit_learn_has_them(solver):
    features, targets = problem(300, 60, 2, is_sparse=False)
    model = L1Logistic(0.05, tolerance=1e-3, solver=solver)
    model.fit(features, torch.from_numpy(targets), 2)
    zeros = reference(features, targets, 0.05, 1).coef_[0] == 0
    assert zeros.sum() > 30
    assert ((model.weight[:, 0] == 0).numpy() == zeros).all()


@pytest.mark.parametrize("solver", ["accelerated", "sgd"])
def test_balanced_means_what_it_does_in_scikit_learn(solver):
    features, targets = problem(300, 20, 3, is_sparse=False)
    model = L2Logistic(balanced=True, solver=solver)
    model.fit(features, torch.from_numpy(targets), 3)
    expected = reference(features, targets, 1, 2, class_weight="balanced").predict_proba(features)
    assert model.predict_proba(features).numpy() == pytest.approx(expected, abs=0.01)


def test_a_warm_start_ends_where_a_cold_one_does():
    features, targets = problem(300, 60, 2, is_sparse=True)
    warm, cold, targets = L1Logistic(), L1Logistic(), torch.from_numpy(targets)
    warm.fit(features[:100], 1 - targets[:100], 2)
    for model in (warm, cold):
        model.fit(features, targets, 2)
    assert warm.predict_proba(features).numpy() == pytest.approx(cold.predict_proba(features).numpy(), abs=0.02)


@pytest.mark.parametrize("solver", ["accelerated", "sgd"])
def test_warns_when_it_does_not_converge(solver):
    features, targets = problem(100, 60, 2, is_sparse=False)
    with pytest.warns(ConvergenceWarning):
        L1Logistic(100, max_steps=10, solver=solver).fit(features, torch.from_numpy(targets), 2)


def reaches_the_optimum(model, features, targets, power):
    best = reference(features, targets, model.C, power)
    ours = objective(features, targets, model.weight.numpy(force=True), model.bias.numpy(force=True), model.C, power)
    return ours <= 1.001 * objective(features, targets, best.coef_.T, best.intercept_, model.C, power)


@pytest.mark.parametrize("kind, power", [(L1Logistic, 1), (L2Logistic, 2)])
def test_it_follows_the_optimum_answer_by_answer(kind, power):
    (features, targets), model = problem(120, 300, 2, is_sparse=True), kind(solver="sgd")
    for count in range(60, 121, 3):
        model.fit(features[:count], torch.from_numpy(targets[:count]), 2)
    assert reaches_the_optimum(model, features, targets, power)


@pytest.mark.parametrize("kind, power", [(L1Logistic, 1), (L2Logistic, 2)])
@pytest.mark.parametrize("solver", ["accelerated", "sgd"])
def test_copied_and_unscaled_columns_that_stay_sparse(monkeypatch, kind, power, solver):
    monkeypatch.setattr("aal.models.solver.SMALL", 0)
    features, targets = problem(200, 30, 2, is_sparse=True)
    features = sparse.hstack([features, features, features[:, :5] * 30, features[:, 5:9] / 100], format="csr")
    (model := kind(solver=solver)).fit(features, torch.from_numpy(targets), 2)
    assert reaches_the_optimum(model, features, targets, power)


def test_rows_are_weighed_as_in_scikit_learn():
    (features, targets), weights = problem(300, 60, 2, is_sparse=True), np.linspace(0, 3, 300)
    (model := L2Logistic()).fit(features, torch.from_numpy(targets), 2, torch.from_numpy(weights))
    expected = LogisticRegression(tol=1e-8).fit(features.toarray(), targets, weights).predict_proba(features)
    assert model.predict_proba(features).numpy() == pytest.approx(expected, abs=0.005)


def test_the_ridge_of_a_search_is_scikit_learns():
    (features, targets), weights = problem(80, 300, 2, is_sparse=True), np.linspace(0.1, 3, 80)
    expected = Ridge(2.0).fit(features.toarray(), targets, weights).coef_
    assert ridge(features, targets == 1, weights, 2.0) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("strategy", ["dynamic_unc", "static_const"])
def test_the_first_papers_presets_train_by_proximal_sgd(monkeypatch, tmp_path, strategy):
    monkeypatch.setenv("AAL_CACHE", str(tmp_path))
    monkeypatch.setattr(proximal, "accelerated", lambda *_: pytest.fail("It used the full batch"))
    summary = simulate(tmp_path, f"strategy={strategy}", "dataset.documents=200", "budget=150")
    assert summary["final"]["auc"][0] > 0.6
