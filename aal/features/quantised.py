"""A sentence encoder with 8-bit weights under ONNX Runtime, which is several times as fast on a CPU.

It reads one text at a time. That needs no padding, and keeps a vector from depending on the texts beside it.
"""

from __future__ import annotations

import logging
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock

from aal.errors import AalError
from aal.records import Array
from aal.storage.cache import cache_folder, fingerprint
from aal.utils.files import PRIVATE, atomic_path, private_folder
from aal.utils.runtime import OPSET, onnxruntime, session

log = logging.getLogger(__name__)

VERSION = 1  # Raise it when the same model comes to give other vectors.
PROBES, LEAST_COSINE = ("Yes.", "The parcel was due on Monday, and it has still not come. Where is it?"), 0.98


class Quantised:
    def __init__(self, path: Path) -> None:
        self.path, self._session = path, session(str(path))

    @classmethod
    def of(cls, network: Any, content: str) -> Quantised | None:
        """Convert it, unless the cache has it. Return None, and say why, if the result would not be the same model."""
        path = cache_folder() / "quantised" / f"{fingerprint(content, VERSION)}.onnx"
        try:
            private_folder(path.parent)
            with FileLock(path.with_suffix(".lock"), mode=PRIVATE):
                if not path.exists():
                    _convert(network, path)
            quantised = cls(path)
            vectors = quantised(network.tokenizer(list(PROBES))["input_ids"])
            if (vectors * network.encode(PROBES, prompt="", normalize_embeddings=True)).sum(1).min() < LEAST_COSINE:
                raise AalError("8 bits change its vectors too much")
            return quantised
        except Exception as error:  # Any model may come, and each library underneath has errors of its own.
            log.warning("The encoder runs in torch, which is slower. It cannot be made quick: %s.", str(error)[-200:])
            return None

    def __call__(self, tokens: list[list[int]]) -> Array:
        def vector(ids: list[int]) -> Array:
            return self._session.run(None, {"ids": np.array([ids], np.int64)})[0][0]

        cores = int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or os.cpu_count() or 1)
        if (threads := min(cores, len(tokens))) <= 1:
            return np.array(list(map(vector, tokens)))
        with ThreadPoolExecutor(threads) as pool:
            return np.array(list(pool.map(vector, tokens)))


def _convert(network: Any, path: Path) -> None:
    """In a process of its own, since tracing would hold up every thread of this one."""
    with tempfile.TemporaryDirectory() as folder, atomic_path(path) as scratch:
        network.save(folder, create_model_card=False)
        paths = {"PYTHONPATH": str(Path(__file__).parents[2])}
        command = [sys.executable, "-P", "-m", __name__, folder, str(scratch)]
        if (ran := subprocess.run(command, capture_output=True, text=True, env=os.environ | paths)).returncode:
            raise AalError(ran.stderr.strip().rpartition("\n")[2])


class _OneText(torch.nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.normalize(self.network({"input_ids": ids})["sentence_embedding"])


def _smooth(network: Any) -> None:
    """A few of a layer's inputs are far larger than the rest, and would take all of the 8 bits. So their weights take
    over part of their size (SmoothQuant, Xiao et al. 2023).
    """
    layers = [it for it in network.modules() if isinstance(it, torch.nn.Linear)]
    sizes: dict[Any, torch.Tensor] = {}

    def note(layer: Any, inputs: tuple) -> None:
        sizes[layer] = inputs[0].abs().flatten(0, -2).amax(dim=0).maximum(sizes.get(layer, torch.tensor(0.0)))

    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    network.encode(PROBES, prompt="", batch_size=1)
    for hook in hooks:
        hook.remove()
    for layer, size in sizes.items():
        scale = (size / size.median()).clamp(min=1).sqrt().nan_to_num(1, 1).clone()
        layer.weight.data *= scale
        layer.register_forward_pre_hook(lambda _, inputs, factor=1 / scale: (inputs[0] * factor,))


def _write(folder: str, path: str) -> None:
    runtime = onnxruntime()
    from onnxruntime.quantization import quantize_dynamic
    from sentence_transformers import SentenceTransformer

    network, exact = SentenceTransformer(folder, device="cpu", local_files_only=True), str(Path(folder, "exact.onnx"))
    _smooth(network)
    ids = torch.tensor([network.tokenizer(PROBES[1])["input_ids"]])
    shapes: dict[str, Any] = {
        "input_names": ["ids"],
        "output_names": ["vector"],
        "dynamic_axes": {"ids": {1: "tokens"}},
    }
    torch.onnx.export(_OneText(network).eval(), (ids,), exact, dynamo=False, opset_version=OPSET, **shapes)
    # With the full 8 bits, sums overflow on processors without VNNI, and each kind would give vectors of its own.
    quantize_dynamic(exact, exact, ["MatMul"], per_channel=True, reduce_range=True)
    # Its operators are fused once, so that it rounds alike here and inside an exported model.
    options = runtime.SessionOptions()
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = path
    runtime.InferenceSession(exact, options, ["CPUExecutionProvider"])


if __name__ == "__main__":
    _write(*sys.argv[1:])
