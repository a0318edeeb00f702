"""Store nested state as safetensors: arrays as they are, the rest as JSON. Nothing is pickled."""

from __future__ import annotations

import json
import pkgutil
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, load_file, save

from aal.errors import AalError
from aal.protocols import State, Storable
from aal.records import Array
from aal.storage.tags import TAGS
from aal.utils.files import atomic_path

_TAG_OF = {stored.home: tag for tag, stored in TAGS.items()}
_MARKS = {"$array", "$tag", "$class", "$type", "$pairs"}


@dataclass(frozen=True)
class Reading:
    """How a file is read. A part that is packed inside another needs to know too."""

    trusted: Mapping[str, type]
    """The classes that it may name beyond aal's own."""
    device: str = "cpu"
    migrate: Callable[[State], Any] = dict

    @classmethod
    @contextmanager
    def of(cls, trusted: Iterable[type], device: str, migrate: Callable[[State], Any]) -> Iterator[None]:
        outer = READING.set(cls({_name(kind): kind for kind in trusted}, device, migrate))
        try:
            yield
        finally:
            READING.reset(outer)


READING = ContextVar("reading", default=Reading({}))  # noqa: B039


class DamagedFileError(AalError):
    """The file was not written by `write_state`, or has changed since."""


def write_state(path: Path, state: State) -> None:
    data = pack(state)
    with atomic_path(path) as scratch:
        scratch.write_bytes(data)


def read_state(path: Path, check: Callable[[State], None] | None = None) -> State:
    """`check` sees the plain JSON first, and can refuse the file before anything is built from it."""
    return _decoded(lambda: load_file(path), str(path), check)


def check_format(source: object, found: Any, newest: int) -> None:
    if not isinstance(found, int):
        raise DamagedFileError(f"{source} is damaged, or was not saved by aal: it has no format number.")
    if found > newest:
        raise AalError(f"{source} has format {found}, and this aal reads up to {newest}. Upgrade aal.")


def pack(state: State) -> bytes:
    arrays: dict[str, Array] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, str | int | float | None):
            return value
        if isinstance(value, list | tuple):
            return [encode(part) for part in value]
        if isinstance(value, dict):
            if all(isinstance(key, str) and key not in _MARKS for key in value):
                return {key: encode(part) for key, part in value.items()}
            return {"$pairs": encode(list(value.items()))}  # JSON would turn a number into a string.
        if isinstance(value, np.ndarray):
            arrays[name := f"array{len(arrays)}"] = np.asarray(value, order="C")
            return {"$array": name}
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, type):
            tag = _TAG_OF.get(_name(value))
            return {"$type": tag or _name(value), "version": TAGS[tag].version if tag else 1}
        if not isinstance(value, Storable):
            raise AalError(f"{type(value).__name__} cannot be saved: give it the methods state() and from_state().")
        if tag := _TAG_OF.get(_name(type(value))):
            return {"$tag": tag, "version": TAGS[tag].version, "state": encode(value.state())}
        return {"$class": _name(type(value)), "state": encode(value.state())}

    arrays["json"] = np.frombuffer(json.dumps(encode(state)).encode(), dtype=np.uint8)
    arrays["checksum"] = np.array([_checksum(arrays)], dtype=np.int64)
    return save(arrays)


def unpack(data: bytes) -> State:
    return _decoded(lambda: load(data), "The state", None)


def _decoded(read: Callable[[], dict[str, Array]], source: str, check: Callable[[State], None] | None) -> State:
    try:
        arrays = read()
        if arrays.pop("checksum")[0] != _checksum(arrays):
            raise ValueError("its checksum is wrong")
        text = arrays["json"].tobytes()
    except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
        raise DamagedFileError(f"{source} is damaged, or was not saved by aal ({error}).") from error
    if check is not None:
        check(json.loads(text))

    def decode(stored: dict[str, Any]) -> Any:
        match value := READING.get().migrate(stored):
            case {"$array": name}:
                return arrays[name]
            case {"$pairs": pairs}:
                return dict(pairs)
            case {"$type": name, "version": version}:
                return class_of(name, version)
            case {"$tag": name, "version": version, "state": state}:
                return built(name, state, version)
            case {"$class": name, "state": state}:
                return built(name, state)
        return value

    return json.loads(text, object_hook=decode)


def built(name: str, state: State, version: int = 1) -> Any:
    part = class_of(name, version).from_state(state)
    return part.to(READING.get().device) if hasattr(part, "state_dict") else part


def class_of(name: str, version: int = 1) -> Any:
    """Take the tag of one of aal's classes, or the name of a trusted one."""
    if name in READING.get().trusted:
        return READING.get().trusted[name]
    if "." in name:
        raise not_trusted([name])
    if name not in TAGS or version > TAGS[name].version:
        raise AalError(f"The file needs version {version} of {name}, which this aal does not have. Upgrade aal.")
    return pkgutil.resolve_name(TAGS[name].home)


def not_trusted(names: Sequence[str]) -> AalError:
    flags, classes = " ".join(f"--trust {name}" for name in names), ", ".join(name.rpartition(".")[2] for name in names)
    return AalError(
        f"The file needs the class {' and '.join(names)}, which is not part of aal. If you trust it, "
        f"pass {flags}, or in Python trusted=[{classes}]."
    )


def _name(kind: type) -> str:
    """A user's class is stored under this name. It is only ever matched against those they trust, never imported."""
    return f"{kind.__module__}.{kind.__qualname__}"


def _checksum(arrays: dict[str, Array]) -> int:
    checksum = 0
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, checksum)
    return checksum
