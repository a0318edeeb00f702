"""Keep slow results on disk, under a key made from their inputs' content."""

from __future__ import annotations

import hashlib
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from aal.errors import AalError
from aal.protocols import State
from aal.storage.codec import DamagedFileError, read_state, write_state
from aal.utils.files import PRIVATE, private_folder

log = logging.getLogger(__name__)

VERSION = 1  # Raise it when code changes what the same inputs give.


IS_IN_USE = ContextVar("is_in_use", default=True)


@contextmanager
def uncached() -> Iterator[None]:
    """Keep off the disk what will not come again, such as an endless stream."""
    before = IS_IN_USE.set(False)
    try:
        yield
    finally:
        IS_IN_USE.reset(before)


def cache_folder() -> Path:
    return Path(os.environ.get("AAL_CACHE") or user_cache_path("aal")).expanduser()


def fingerprint(*parts: Any) -> str:
    """Digest arrays, lists of documents and plain settings."""
    digest = hashlib.sha256(str(VERSION).encode())
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(f"{part.dtype}{part.shape}".encode() + part.tobytes())
        elif isinstance(part, list) and all(isinstance(text, str) for text in part):
            digest.update(np.array([len(part), *map(len, part)]).tobytes())
            for text in part:
                digest.update(text.encode(errors="surrogatepass"))
        else:
            digest.update(f"{part!r};".encode())
    return digest.hexdigest()[:32]


def cached(kind: str, key: str, compute: Callable[[], State]) -> State:
    """Return the stored result, or compute and store it. Of two runs at once, one computes and the other waits."""
    if not IS_IN_USE.get():
        return compute()
    path = cache_folder() / kind / f"{key}.safetensors"
    with ExitStack() as stack:
        try:
            private_folder(path.parent)
            stack.enter_context(FileLock(path.with_suffix(".lock"), mode=PRIVATE))
        except OSError as error:
            log.warning("Cannot use the cache (%s). Set AAL_CACHE to a folder that you can write to.", error)
            return compute()
        if path.exists():
            try:
                return read_state(path)
            except DamagedFileError:
                log.warning("Rebuilding the damaged cache entry %s.", path)
        state = compute()
        try:
            write_state(path, state)
        except AalError as error:
            log.warning("Not cached. %s", error)
        return state
