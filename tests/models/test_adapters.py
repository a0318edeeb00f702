import pkgutil
import re

import numpy as np
import pytest
import torch
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from aal import AalError
from aal.models.devices import choose
from aal.models.scikit import ScikitClassifier
from aal.storage.codec import Reading, read_state, write_state
from tests.helpers import simulate

ROWS, TARGETS = load_iris(return_X_y=True)


def test_a_saved_forest_predicts_as_scikit_learn_does(tmp_path):
    forest = RandomForestClassifier(10, random_state=0)
    model = ScikitClassifier(forest)
    model.fit(ROWS[::2], torch.from_numpy(TARGETS[::2]), 3)
    write_state(tmp_path / "forest", {"model": model})
    expected = forest.fit(ROWS[::2], TARGETS[::2]).predict_proba(ROWS)
    assert read_state(tmp_path / "forest")["model"].predict_proba(ROWS).numpy() == pytest.approx(expected)


def test_an_estimator_without_probabilities_works_and_is_saved(tmp_path):
    model, expected = ScikitClassifier(LinearSVC()), LinearSVC().fit(ROWS, TARGETS).predict(ROWS)
    model.fit(ROWS, torch.from_numpy(TARGETS), 3)
    write_state(tmp_path / "svm", {"model": model})
    for either in (model, read_state(tmp_path / "svm")["model"]):
        assert (either.predict_proba(ROWS).argmax(dim=1).numpy() == expected).all()


def test_an_estimator_that_skops_does_not_trust_opens_only_for_whoever_does(tmp_path):
    model = ScikitClassifier(KNeighborsClassifier())
    model.fit(ROWS, torch.from_numpy(TARGETS), 3)
    write_state(tmp_path / "near", {"model": model})
    with pytest.raises(AalError, match=r"--trust sklearn\.neighbors\._kd_tree\.KDTree") as refusal:
        read_state(tmp_path / "near")
    trusted = list(map(pkgutil.resolve_name, re.findall(r"--trust ([\w.]+)", str(refusal.value))))
    with Reading.of(trusted, "cpu", dict):
        assert read_state(tmp_path / "near")["model"].predict_proba(ROWS).equal(model.predict_proba(ROWS))
    with pytest.raises(AalError, match="--trust"), Reading.of(trusted[:1], "cpu", dict):
        read_state(tmp_path / "near")


def test_a_users_lightning_module_is_trained_and_global_randomness_is_left_alone():
    from lightning import LightningModule

    from aal.models.network import LightningClassifier

    class Linear(LightningModule):
        def __init__(self, inputs, classes):
            super().__init__()
            self.layer = torch.nn.Linear(inputs, classes)

        def forward(self, rows):
            return self.layer(rows)

        def training_step(self, batch):
            return torch.nn.functional.cross_entropy(self(batch[0]), batch[1])

        def configure_optimizers(self):
            return torch.optim.Adam(self.parameters(), 0.1)

    model, before = LightningClassifier(Linear), torch.get_rng_state()
    model.fit(ROWS, torch.from_numpy(TARGETS), 3)
    assert (model.predict_proba(ROWS).argmax(dim=1).numpy() == TARGETS).mean() > 0.9
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_an_absent_device_is_named():
    with pytest.raises(AalError, match=r"no cuda device.*device=cpu"):
        choose("cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("choice", ["strategy=dynamic_unc", "strategy=recommended", "model=mlp"])
def test_cuda_agrees_with_the_cpu(tmp_path, choice):
    runs = [simulate(tmp_path / name, choice, "batch_size=10", f"device={name}") for name in ("cpu", "cuda")]
    assert np.ptp([run["final"]["auc"][0] for run in runs]) < 0.05
