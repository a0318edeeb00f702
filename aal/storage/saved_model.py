"""The file that holds a trained model."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from aal.errors import AalError
from aal.protocols import State
from aal.storage import migrations
from aal.storage.codec import Reading, check_format, pack, read_state

FORMAT = 4
ONNX = ".onnx"
NOT_WRITTEN = re.compile(
    r"\.(pkl|pickle|joblib|skops|pt|pth|pt2|torchscript|h5|hdf5|keras|pb|tflite|mlmodel|mlpackage|gguf|ort|engine|pmml"
    r"|npy|npz|json|jsonl|csv|tsv|xlsx|xml|yaml|zip|gz|tar)"
)


def is_onnx(path: Path) -> bool:
    """Refuse a suffix that would promise another format."""
    if NOT_WRITTEN.fullmatch(suffix := path.suffix.lower()):
        raise AalError(f"aal writes no model as {suffix}. End its name in .aal, or in {ONNX} to run it without aal.")
    return suffix == ONNX


def packed_model(parts: State) -> bytes:
    return pack({"format": FORMAT, **parts})


def read_model(path: Path, trusted: Iterable[type], device: str) -> State:
    if not path.is_file():
        raise AalError(f"There is no model file {path}. A run saves one as model.aal in its folder.")

    with path.open("rb") as file:
        if file.read(7)[2:] == b"\x12\x03aal":  # The producer's name, which follows ONNX's version.
            raise AalError(f"{path} is for ONNX Runtime. To use it with aal, export the model as a .aal file too.")

    def check(state: State) -> None:
        if "checkpoint" in state:
            raise AalError(f"{path} is a checkpoint. Open it with aal.resume, and save a model from that learner.")
        check_format(path, state.get("format"), FORMAT)

    with Reading.of(trusted, device, migrations.part):
        parts = migrations.saved_model(read_state(path, check))
    return {name: part for name, part in parts.items() if name != "format"}
