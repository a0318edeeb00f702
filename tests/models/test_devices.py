"""What goes wrong only on another device, or with a finger on Ctrl-C."""

import signal

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

from aal.models import L1Logistic, L2Logistic
from aal.models.kernel import KernelClassifier
from aal.models.mlp import Mlp
from aal.models.network import LightningClassifier

ROWS = np.random.default_rng(0).normal(size=(30, 4))
TARGETS = torch.tensor(ROWS[:, 0] > 0).long()
MPS, CPU = torch.device("mps"), torch.device("cpu")


class PretendedMps(TorchFunctionMode):
    """Computes on the CPU, marks what would be on MPS, and refuses float64 there as MPS does."""

    def __torch_function__(self, function, types, arguments=(), options=None):
        given = tree_leaves([arguments, options])
        marked = [getattr(it, "on_mps", False) for it in given if isinstance(it, torch.Tensor)]
        if function == torch.Tensor.device.__get__:
            return MPS if marked[0] else CPU
        named = [it for it in given if isinstance(it, torch.device)]
        arguments, options = tree_map(
            lambda it: CPU if isinstance(it, torch.device) else it, (arguments, options or {})
        )
        result = function(*arguments, **options)
        moves = function in (torch.Tensor.to, torch.Tensor.cpu)
        on_mps = named == [MPS] if named or function is torch.Tensor.cpu else marked[-1] if moves else any(marked)
        if isinstance(result, torch.Tensor):
            result = result.view_as(result) if moves else result
            assert not (on_mps and result.dtype == torch.float64), function
            result.on_mps = on_mps
        return result


@pytest.mark.parametrize("kind", [L1Logistic, L2Logistic, KernelClassifier])
@pytest.mark.parametrize("rows", [ROWS, torch.tensor(ROWS)], ids=["array", "tensor"])
def test_no_float64_reaches_mps(kind, rows):
    with PretendedMps():
        model = kind()
        for tensor in [*model.parameters(), *model.buffers()]:
            tensor.on_mps = True
        model.fit(rows, TARGETS.clone(), 2, torch.ones(30, dtype=torch.float64))
        model.weight.on_mps = True  # A new Parameter is made outside the mode's sight.
        probabilities = model.predict_proba(rows)
    assert (probabilities.argmax(dim=1) == TARGETS).float().mean() > 0.9


def test_ctrl_c_in_a_network_fit_is_a_keyboard_interrupt(monkeypatch):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr(Mlp, "training_step", lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        LightningClassifier(Mlp).fit(ROWS, TARGETS, 2)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
