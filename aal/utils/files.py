"""Write files whole or not at all, and for their owner alone."""

from __future__ import annotations

import os
import re
import shutil
import socket
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from aal.errors import AalError

SCRATCH = re.compile(r"\.[0-9a-f]{32}(?:-(?P<machine>\d+)-(?P<process>\d+))?\.partial")
MACHINE = str(zlib.crc32(socket.gethostname().encode()))
ABANDONED_SECONDS = 24 * 3_600
PRIVATE = 0o600


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write to. It replaces `path` only if the block ends without an error.

    A new file is its owner's alone, since it may hold people's documents. One that is replaced keeps its mode.
    """
    scratch = path.with_name(f".{uuid.uuid4().hex}-{MACHINE}-{os.getpid()}.partial{path.suffix}")
    _tidy_once(path.parent.absolute(), os.getpid())
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(PRIVATE)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        with suppress(OSError):  # There is no such file, or the disk knows no modes.
            shutil.copymode(path, scratch)
        scratch.replace(path)
    except OSError as error:
        reason = error.strerror or error
        raise AalError(f"Cannot write {path}: {reason}. Choose another place, or make room there.") from error
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def keep_private(path: Path) -> None:
    """Shut out everyone but the owner, from a file or a folder."""
    with suppress(OSError):  # It is gone, it is someone else's, or the disk knows no modes.
        if (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)


def private_folder(path: Path) -> Path:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.mkdir(0o700, exist_ok=True)
    keep_private(path)
    return path


def remove_scratch(folder: Path, patience: float = ABANDONED_SECONDS) -> None:
    """Remove what a killed process left. Where it is not known who writes a file, wait until it has lain so long."""
    for path in folder.glob(".*.partial*"):
        with suppress(OSError):
            if found := SCRATCH.match(path.name):
                is_known = found["machine"] == MACHINE and os.name == "posix"
                if _has_ended(int(found["process"])) if is_known else time.time() - path.stat().st_mtime >= patience:
                    path.unlink()


@cache
def _tidy_once(folder: Path, process: int) -> None:
    with suppress(OSError):
        remove_scratch(folder)


def _has_ended(process: int) -> bool:
    try:
        os.kill(process, 0)  # Sends nothing.
    except ProcessLookupError:
        return True
    return False


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def refuse_overwrite(output: Path, *inputs: Path) -> None:
    """Refuse an output that is one of the inputs under any name, or a file in a folder that is one."""
    real, place = output.resolve(), output.parent.resolve() / output.name
    for source in inputs:
        if real == source.resolve() or (output.exists() and source.exists() and output.samefile(source)):
            raise AalError(f"{output} is also an input, and would be overwritten. Choose another name for the output.")
        if output.is_file() and source.resolve() in (*real.parents, *place.parents):
            raise AalError(f"{output} is in {source}, which is an input, and would be overwritten. Write elsewhere.")
