"""Store nested state in one safetensors file: arrays as they are, the rest as JSON. Nothing is pickled."""

from __future__ import annotations

import importlib
import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from aal.errors import AalError
from aal.files import atomic_path
from aal.protocols import State, Storable
from aal.records import Array

BUILT_IN_PACKAGES = ("aal.features.", "aal.models.")


class DamagedFileError(AalError):
    """The file was not written by `write_state`, or has changed since."""


def write_state(path: Path, state: State) -> None:
    arrays: dict[str, Array] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := f"array{len(arrays)}"] = np.asarray(value, order="C")
            return {"$array": name}
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Storable):
            return {"$class": _class_path(type(value)), "state": value.state()}
        raise AalError(f"{type(value).__name__} cannot be saved: give it the methods state() and from_state().")

    arrays["json"] = np.frombuffer(json.dumps(state, default=encode).encode(), dtype=np.uint8)
    arrays["checksum"] = np.array([_checksum(arrays)], dtype=np.int64)
    with atomic_path(path) as scratch:
        scratch.write_bytes(save(arrays))


def read_state(path: Path, trusted: Iterable[type] = (), newest_format: int | None = None) -> State:
    """Read a state back. It may name aal's own features and models, and the `trusted` classes, but no others."""
    try:
        arrays = load_file(path)
        if arrays.pop("checksum")[0] != _checksum(arrays):
            raise ValueError("its checksum is wrong")
        text = arrays["json"].tobytes()
        found_format = None if newest_format is None else int(json.loads(text)["format"])
    except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
        raise DamagedFileError(f"{path} is damaged, or was not saved by aal ({error}).") from error
    if found_format is not None and newest_format is not None and found_format > newest_format:
        raise AalError(f"{path} has format {found_format}, and this aal reads up to {newest_format}. Upgrade aal.")
    classes = {_class_path(kind): kind for kind in trusted}

    def decode(value: dict[str, Any]) -> Any:
        if "$array" in value:
            return arrays[value["$array"]]
        if "$class" in value:
            kind: Any = classes.get(value["$class"]) or _built_in(value["$class"])
            return kind.from_state(value["state"])
        return value

    return json.loads(text, object_hook=decode)


def _built_in(class_path: str) -> type:
    module, _, name = class_path.rpartition(".")
    if not class_path.startswith(BUILT_IN_PACKAGES):
        raise AalError(
            f"The file needs the class {class_path}, which is not part of aal. If you trust it, "
            f"pass --trust {class_path}, or in Python trusted=[{name}]."
        )
    try:
        kind = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError):
        kind = None
    if not isinstance(kind, type) or _class_path(kind) != class_path or not issubclass(kind, Storable):
        raise AalError(f"The file needs the class {class_path}, which this aal does not have. Upgrade aal.")
    return kind


def _class_path(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def _checksum(arrays: dict[str, Array]) -> int:
    checksum = 0
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, checksum)
    return checksum
