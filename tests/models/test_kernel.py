import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.kernel_ridge import KernelRidge

from aal.models import kernel
from aal.models.kernel import KernelClassifier

ROWS, TARGETS = load_digits(return_X_y=True)
ROWS = (ROWS / 16).astype(np.float32)


def fitted(rows, targets, weights=None, **options):
    model = KernelClassifier(**options)
    model.fit(rows, torch.tensor(targets), 10, weights)
    return model


@pytest.mark.parametrize(
    "form", [np.asarray, sparse.csr_array, torch.tensor, lambda rows: torch.tensor(rows).to_sparse()]
)
def test_it_is_scikit_learns_kernel_ridge(form):
    weights, gamma = np.linspace(0.1, 2, 200), kernel.SHARPNESS / np.square(ROWS[:200]).sum(axis=1).mean()
    theirs = KernelRidge(alpha=0.1, kernel="rbf", gamma=gamma).fit(ROWS[:200], np.eye(10)[TARGETS[:200]] - 0.1, weights)
    model = fitted(form(ROWS[:200]), TARGETS[:200], torch.tensor(weights))
    copy = KernelClassifier()
    copy.load_state_dict(model.state_dict())
    scores = copy(form(ROWS[200:300])).log().numpy() / (2 + 2 * np.log(10))
    assert scores - scores.mean(axis=1, keepdims=True) == pytest.approx(theirs.predict(ROWS[200:300]), abs=2e-3)


def test_leaving_out_equals_a_fit_without_the_row():
    rows = ROWS[:60] / np.linalg.norm(ROWS[:60], axis=1, keepdims=True)
    found = KernelClassifier().fit_leaving_out(rows, torch.tensor(TARGETS[:60]), 10)
    assert found[0] == pytest.approx(fitted(rows[1:], TARGETS[1:60])(rows[:1])[0], abs=1e-3)


def test_many_rows_are_learned_as_well_as_in_closed_form(monkeypatch):
    def right(model):
        return (model(ROWS[600:]).argmax(dim=1).numpy() == TARGETS[600:]).mean()

    closed = right(fitted(ROWS[:600], TARGETS[:600]))
    monkeypatch.setattr(kernel, "MOST_FOR_CLOSED_FORM", 500)
    monkeypatch.setattr(kernel, "LANDMARKS", 300)
    model = fitted(ROWS[:600], TARGETS[:600])
    assert len(model.values) == 300 and right(model) > closed - 0.03


def test_copies_of_a_row_with_different_labels():
    assert fitted(np.ones((50, 3), np.float32), [1] * 30 + [2] * 20, C=1e9)(np.ones((1, 3))).argmax() == 1
