import copy

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn import kernel_ridge
from sklearn.datasets import load_digits
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

from aal.models import kernel
from aal.models.kernel import KernelRidge
from aal.models.training_set import Sigmoid, Softmax

ROWS, TARGETS = load_digits(return_X_y=True)
ROWS = (ROWS / np.linalg.norm(ROWS, axis=1, keepdims=True)).astype(np.float32)
FORMS = [np.asarray, sparse.csr_array, torch.tensor, lambda rows: torch.tensor(rows).to_sparse()]
NEW = ROWS[-200:]


def fitted(rows, targets, weights=None, model=None, **options):
    model = model or KernelRidge(10, **options)
    model.fit(rows, torch.tensor(targets), 10, weights)
    return model


@pytest.mark.parametrize("form", FORMS)
def test_it_is_scikit_learns_kernel_ridge(form):
    weights, theirs = np.linspace(0.1, 2, 200), kernel_ridge.KernelRidge(alpha=0.1, kernel="rbf", gamma=0.75)
    theirs.fit(ROWS[:200], np.eye(10)[TARGETS[:200]] - 0.1, weights)
    loaded = KernelRidge()
    loaded.load_state_dict(fitted(form(ROWS[:200]), TARGETS[:200], torch.tensor(weights)).state_dict())
    assert loaded.logits(form(NEW)).numpy() == pytest.approx(theirs.predict(NEW), abs=2e-3)


@pytest.mark.parametrize("form", FORMS[:2])
def test_with_landmarks_it_is_ridge_regression_on_nystroem_features(form):
    weights = np.linspace(0.1, 2, 600)
    model = fitted(form(ROWS[:600]), TARGETS[:600], torch.tensor(weights), landmarks=300)
    landmarks = ROWS[np.arange(300) * int(300 * 1.25**3) // 300]
    values, vectors = np.linalg.eigh(rbf_kernel(landmarks, gamma=0.75).astype(float) + 0.01 * np.eye(300))
    old, new = (rbf_kernel(rows, landmarks, gamma=0.75) @ vectors / np.sqrt(values) for rows in (ROWS[:600], NEW))
    theirs = Ridge(0.1, fit_intercept=False).fit(old, np.eye(10)[TARGETS[:600]] - 0.1, weights)
    assert model.logits(form(NEW)).numpy() == pytest.approx(theirs.predict(new), abs=2e-3)


@pytest.mark.parametrize("landmarks", [2_000, 40])
def test_leaving_out_equals_a_fit_in_which_the_row_weighs_nothing(landmarks):
    rows, targets, some = torch.tensor(ROWS[:60]), torch.eye(10)[TARGETS[:60]], torch.tensor([0, 7, 59])
    found = KernelRidge(10, landmarks=landmarks).learn(rows, targets, torch.ones(60, 1), Softmax(), some)
    for row, logits in zip(some, found, strict=True):
        without = fitted(rows, TARGETS[:60], torch.arange(60) != row, landmarks=landmarks)
        assert logits == pytest.approx(without.logits(rows[row][None])[0], abs=1e-3)


def test_each_tag_has_its_own_rows_and_weights():
    rng = np.random.default_rng(0)
    has_it, weights = torch.tensor(rng.random((20, 3)) < 0.4).float(), torch.tensor(rng.choice([0, 0.25, 1], (20, 3)))
    wanted, model = Sigmoid().centred(has_it, weights), KernelRidge()
    held_out = model.learn(torch.tensor(ROWS[:20]), has_it, weights.float(), Sigmoid(), torch.arange(4))

    def by_scikit_learn(tag, without):
        kept, ridge = np.setdiff1d(np.flatnonzero(weights[:, tag]), without), kernel_ridge.KernelRidge(1, kernel="rbf")
        return ridge.set_params(gamma=0.75).fit(ROWS[kept], wanted[kept, tag], weights[kept, tag]).predict(ROWS[:20])

    for tag in range(3):
        assert model.logits(ROWS[:20])[:, tag] == pytest.approx(by_scikit_learn(tag, []), abs=1e-3)
        assert held_out[:, tag] == pytest.approx([by_scikit_learn(tag, [row])[row] for row in range(4)], abs=1e-3)


def test_a_file_that_is_sorted_by_class_is_learned_nearly_as_well_by_landmarks():
    order = np.argsort(TARGETS[:1_200], kind="stable")
    exact, quick = (fitted(ROWS[order], TARGETS[order], landmarks=count) for count in (2_000, 300))
    right = [(model(NEW).argmax(dim=1).numpy() == TARGETS[-200:]).mean() for model in (exact, quick)]
    assert len(quick.values) == 300 and right[1] > right[0] - 0.03 > 0.85


@pytest.mark.parametrize("changed", [None, 3, 1_100])
def test_one_more_label_sums_only_the_last_rows_and_gives_what_a_fresh_fit_gives(monkeypatch, changed):
    earlier, summed, plus = fitted(ROWS[:1_200], TARGETS[:1_200], landmarks=100), [], kernel.Sums.plus
    targets = np.where(np.arange(1_201) == changed, 9 - TARGETS[:1_201], TARGETS[:1_201])
    fresh = fitted(ROWS[:1_201], targets, landmarks=100)
    monkeypatch.setattr(kernel.Sums, "plus", lambda *given: summed.append(len(given[1])) or plus(*given))
    assert torch.equal(fitted(ROWS[:1_201], targets, model=copy.deepcopy(earlier)).weight, fresh.weight)
    assert sum(summed) == (1_201 if changed == 3 else 1_201 - 1_024)


@pytest.mark.parametrize("landmarks", [2_000, 20])
def test_copies_of_a_row_with_different_labels(landmarks):
    model = fitted(np.ones((500, 3), np.float32), [1] * 300 + [2] * 200, model=KernelRidge(1e9, landmarks=landmarks))
    assert model(np.ones((1, 3))).argmax() == 1
