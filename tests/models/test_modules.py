"""Every classifier, neutrality model and oracle is a torch module in earnest."""

import io

import numpy as np
import pytest
import torch
from scipy import sparse

from aal.config.build import Builder
from aal.config.compose import compose
from aal.config.settings import options
from aal.models import L1Logistic, L2Logistic, NaiveBayes
from aal.oracles.base import Knowledge
from aal.records import Query
from aal.storage.codec import read_state, write_state
from tests.helpers import demo

TARGETS = torch.arange(60) % 3
BINS = torch.from_numpy(np.random.default_rng(0).integers(3, size=(60, 5))) + TARGETS[:, None] * torch.tensor(
    [3, 0] * 2 + [0]
)
ROWS = BINS.float()
SMALLER = {"mlp": ["model.steps=40"], "forest": ["model.estimator.n_estimators=3"]}
DEVICES = ["meta", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))]


def built(group, option):
    return Builder(compose([f"{group}={option}", *SMALLER.get(option, [])]))(group)


def reloaded(module, new):
    torch.save(module.state_dict(), file := io.BytesIO())
    new.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
    return new


def fitted(model):
    model.fit(BINS if isinstance(model, NaiveBayes) else ROWS, TARGETS, 4)
    return model, BINS if isinstance(model, NaiveBayes) else ROWS


@pytest.mark.parametrize("option", options("model"))
def test_a_classifier_takes_tensors_and_loads_into_a_new_instance(option):
    model, rows = fitted(built("model", option))
    found = model(rows).detach()
    assert found.shape == (60, 4) and (found.argmax(dim=1) == TARGETS).float().mean() > 0.9
    assert torch.allclose(model.predict_proba(rows.numpy()), found, atol=1e-6)
    assert torch.equal(reloaded(model, built("model", option))(rows), found)


@pytest.mark.parametrize("kind", [L1Logistic, L2Logistic])
@pytest.mark.parametrize(
    "convert", [torch.Tensor.to_sparse, torch.Tensor.to_sparse_csr, sparse.csr_array, torch.Tensor.double]
)
@pytest.mark.filterwarnings("ignore:Sparse CSR tensor support")
def test_sparse_and_dense_rows_give_one_model(kind, convert):
    (dense, _), other = fitted(kind()), kind()
    other.fit(convert(ROWS), TARGETS, 4)
    for found in (other(convert(ROWS)), other.predict_proba(convert(ROWS))):
        assert torch.allclose(found, dense(ROWS), atol=5e-3)


def test_the_fitted_parameters_are_where_autograd_finds_no_slope():
    model = L2Logistic(C=2, tolerance=1e-4)
    model.fit(ROWS, TARGETS, 3)
    loss = 2 * torch.nn.functional.nll_loss(model(ROWS).log(), TARGETS, reduction="sum")
    (of_the_loss,) = torch.autograd.grad(loss, model.weight)
    assert {name for name, _ in model.named_parameters()} == {"weight", "bias"}
    assert of_the_loss.abs().max() > 0.5 and torch.allclose(of_the_loss, -model.weight, atol=0.01)


@pytest.mark.parametrize("kind", [L1Logistic, L2Logistic, NaiveBayes])
@pytest.mark.parametrize("device", DEVICES)
def test_a_classifier_moves_whole(kind, device):
    model, rows = fitted(kind())
    assert model.to(device)(rows).device.type == device


@pytest.mark.parametrize("kind", [L1Logistic, NaiveBayes])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_classifier_learns_in_either_precision(kind, dtype):
    (usual, rows), (changed, _) = fitted(kind()), fitted(kind().to(dtype))
    assert changed(rows).dtype == dtype and torch.allclose(changed(rows).float(), usual(rows).float(), atol=1e-4)


@pytest.mark.parametrize(
    "make", [lambda: L1Logistic(0.3, True, 0.1, 900, solver="sgd"), lambda: NaiveBayes(9, alpha=2, forget=0.1)]
)
def test_a_loaded_model_goes_on_learning_with_the_settings_that_it_had(tmp_path, make):
    model, rows = fitted(make())
    write_state(tmp_path / "model", {"model": model})
    copies = [reloaded(model, type(model)()), read_state(tmp_path / "model")["model"]]
    skewed = torch.tensor([*range(0, 60, 3), 1, 2, 4])
    for each in (model, *copies):
        each.fit(rows[skewed], TARGETS[skewed], 3)
    assert all(torch.equal(copy(rows), model(rows)) for copy in copies)


@pytest.mark.parametrize("option", options("neutrality"))
def test_a_neutrality_model_takes_tensors_and_loads_into_a_new_instance(option):
    model, sizes = built("neutrality", option), 10 + 40 * TARGETS
    model.fit(ROWS.to_sparse(), sizes, TARGETS > 0)
    found = model(ROWS.to_sparse(), sizes)
    assert found[1] > found[0] + 0.3 or (option == "none" and found.min() == 1)
    assert torch.equal(reloaded(model, built("neutrality", option))(ROWS.to_sparse(), sizes), found)
    assert {tensor.device.type for tensor in model.to("meta").buffers()} == {"meta"}


@pytest.mark.parametrize("option", ["noisy", "calibrated"])
def test_an_oracle_answers_a_batch_as_it_does_one_by_one_and_loads_into_a_new_instance(option):
    texts, truth = demo()[0], torch.arange(300) % 3
    oracle = built("oracle", option)
    oracle.prepare(Knowledge(texts[:150], texts[150:], truth[150:].numpy(), 3))
    queries = [Query(item, "first", 20, " ".join(text.split()[:20])) for item, text in enumerate(texts[:150])]
    rows = torch.from_numpy(oracle.features.transform([query.text for query in queries]).toarray())
    batch = [None if given < 0 else given for given in oracle(rows, truth[:150]).tolist()]
    for each in (oracle, reloaded(oracle, built("oracle", "reluctant"))):
        assert [each.answer(query, query.item % 3) for query in queries] == batch
    assert 10 < batch.count(None) < 140


def test_the_perfect_oracle_gives_the_truth():
    assert torch.equal(built("oracle", "perfect")(ROWS, TARGETS), TARGETS)
