"""What goes wrong only on another device, or with a finger on Ctrl-C."""

import signal

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

import aal
from aal.models import L1Logistic, L2Logistic, NaiveBayes, StackingClassifier, devices, neutrality
from aal.models.kernel import KernelRidge
from aal.models.mlp import Mlp
from aal.models.network import LightningClassifier
from tests.helpers import TOPICS, accuracy, simulate, tagged, topical

ROWS = np.random.default_rng(0).normal(size=(30, 4))
TARGETS = torch.tensor(ROWS[:, 0] > 0).long()
CPU = torch.device("cpu")
MOVES = (torch.Tensor.to, torch.Tensor.cpu, torch.Tensor.new_tensor, torch.as_tensor)
MAY_MIX = (*MOVES, torch.Tensor.copy_)
EXITS = (torch.Tensor.cpu, torch.Tensor.numpy, torch.Tensor.tolist)


class Pretended(TorchFunctionMode):
    """Computes on the CPU, but marks what would be on another device, and refuses what that device would."""

    def __init__(self, name):
        super().__init__()
        self.device, self.exits, self.operations = torch.device(name), [], 0

    def __torch_function__(self, function, types, arguments=(), options=None):
        if function == torch.Tensor.device.__get__:
            return self.device if is_away(arguments[0]) else CPU
        if function in (torch.device, torch.Tensor.__deepcopy__):
            return function(*arguments, **options or {})
        given = tree_leaves([arguments, options])
        tensors = [it for it in given if isinstance(it, torch.Tensor)]
        named = [torch.device(it) for it in given if self.is_a_device(it)]
        away = [is_away(it) for it in tensors]
        is_indexed = function in (torch.Tensor.__getitem__, torch.Tensor.__setitem__) and away[0]
        if any(away) and function not in MAY_MIX and not is_indexed:
            assert all(is_away(it) or not it.ndim for it in tensors), f"{function} mixes two devices"
        if function is torch.Tensor.numpy and away[0]:
            assert options and options["force"], "NumPy cannot read that device"
        self.exits += [arguments[0].shape] if function in EXITS and away[0] else []
        self.operations += any(away)

        result = function(*tree_map(self.on_cpu, arguments), **tree_map(self.on_cpu, options or {}))
        if named:
            goes_away = named[0].type == self.device.type
        else:
            goes_away = away[-1] if function is torch.Tensor.to else any(away) and function is not torch.Tensor.cpu
        if function in MOVES and any(result is it and is_away(it) != goes_away for it in tensors):
            result = result.clone()
        for tensor in (it for it in tree_leaves(result) if isinstance(it, torch.Tensor)):
            if goes_away and self.device.type == "mps":
                assert tensor.dtype != torch.float64 and tensor.layout == torch.strided, f"MPS cannot do {function}"
            if goes_away or not any(tensor is it for it in tensors):
                tensor.is_away = goes_away
        return result

    def is_a_device(self, value):
        return isinstance(value, torch.device) or (isinstance(value, str) and value in ("cpu", self.device.type))

    def on_cpu(self, value):
        return CPU if self.is_a_device(value) else value


def is_away(tensor):
    return getattr(tensor, "is_away", False)


@pytest.fixture(params=["cuda", "mps"])
def elsewhere(request, monkeypatch):
    mode = Pretended(request.param)

    def parameter(kind, data, requires_grad=True):
        made = torch.Tensor._make_subclass(kind, data, requires_grad)
        made.is_away = is_away(data)
        return made

    monkeypatch.setattr(torch.nn.Parameter, "__new__", parameter)
    monkeypatch.setattr(torch.nn.Module, "to", lambda module, device: moved(module, device))
    for name in ("aal.models.devices.choose", "aal.learners.predictor.choose"):
        monkeypatch.setattr(
            name, lambda accelerator, precision="32-true": devices.Hardware(torch.device(accelerator), precision)
        )
    with mode:
        yield mode


def moved(module, device):
    for part in module.modules():
        part._buffers.update({name: it.to(device) for name, it in part._buffers.items()})
        part._parameters.update(
            {name: torch.nn.Parameter(it.detach().to(device)) for name, it in part._parameters.items()}
        )
    return module


def test_the_pretended_device_notices_a_tensor_that_is_left_behind(elsewhere):
    with pytest.raises(AssertionError, match="mixes two devices"):
        torch.ones(2, device=elsewhere.device) + torch.ones(2)


@pytest.mark.parametrize("kind", [L1Logistic, L2Logistic, KernelRidge, StackingClassifier, NaiveBayes])
@pytest.mark.parametrize("form", [np.asarray, torch.tensor, sparse.csr_array])
def test_a_model_is_fitted_and_scores_on_its_device(elsewhere, kind, form):
    rows = (ROWS > 0).astype(int) if kind is NaiveBayes else form(ROWS)
    (model := kind(device=elsewhere.device)).fit(rows, TARGETS.clone(), 2, torch.ones(30, dtype=torch.float64))
    assert model(rows).device == elsewhere.device and not elsewhere.exits
    assert (model.predict_proba(rows).argmax(dim=1) == TARGETS).float().mean() > 0.9


@pytest.mark.parametrize("multi_label", [False, True])
def test_no_tensor_of_the_default_student_leaves_the_device_but_the_probabilities(elsewhere, tmp_path, multi_label):
    texts, labels = (tagged if multi_label else topical)(300)
    settings = [f"device={elsewhere.device.type}", "model.base.kernel.landmarks=50"]
    learner = aal.pool_learner(texts, TOPICS, settings, multi_label=multi_label, labels=[*labels[:80], *[None] * 220])
    learner.predict_proba(texts)
    assert elsewhere.operations > 500 and set(elsewhere.exits) <= {
        (300, 4),
        (4,),
    }  # The second is the tags' thresholds.
    assert learner.ask() is not None
    learner.save(tmp_path / "m.aal")
    for device in (elsewhere.device, CPU):
        loaded = aal.load_model(tmp_path / "m.aal", device=device.type)
        assert {it.device for it in loaded.model.buffers()} == {device} and loaded.predict(texts) == learner.predict(
            texts
        )


@pytest.mark.parametrize("kind", [neutrality.BySize, neutrality.SizeCurve, neutrality.AlwaysAnswers])
def test_neutrality_models_run_on_their_device(elsewhere, kind):
    (model := kind(elsewhere.device)).fit(ROWS, torch.arange(30), TARGETS.bool())
    assert model(ROWS, torch.arange(30)).device == elsewhere.device


@pytest.mark.parametrize("strategy", ["dynamic_unc", "feedback", "minimal_variance"])
def test_the_papers_simulations_run_on_the_device(elsewhere, tmp_path, monkeypatch, strategy):
    monkeypatch.setenv("AAL_CACHE", str(tmp_path))
    size = (
        ["dataset.documents=90", "budget=60", "oracle.C=1"] if strategy == "dynamic_unc" else ["budget=12", "limit=200"]
    )
    summary = simulate(tmp_path, f"strategy={strategy}", f"device={elsewhere.device.type}", *size)
    assert summary["complete"] and elsewhere.operations > 500


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_default_student_on_a_real_gpu_is_as_good_as_on_the_cpu():
    (texts, labels), new = topical(600), topical(400, seed=1)
    known = [*labels[:60], *[None] * 540]
    on_cpu, on_gpu = (aal.pool_learner(texts, TOPICS, [f"device={it}"], labels=known) for it in ("cpu", "cuda"))
    assert accuracy(on_gpu, *new) == pytest.approx(accuracy(on_cpu, *new), abs=0.02)


def test_ctrl_c_in_a_network_fit_is_a_keyboard_interrupt(monkeypatch):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr(Mlp, "training_step", lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        LightningClassifier(Mlp).fit(ROWS, TARGETS, 2)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
