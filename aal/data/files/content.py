"""From a file to its bytes, and from bytes to text."""

from __future__ import annotations

import gzip
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

import chardet

from aal.errors import AalError

MAX_BYTES = 1 << 30


def unpacked(path: Path) -> tuple[bytes, str]:
    """Return the content and its suffix, from inside a gzip or zip file if it is one."""
    suffix = path.suffix.lower()
    try:
        if suffix == ".gz":
            return _read(path, lambda: gzip.open(path)), Path(path.stem).suffix.lower()
        if suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                member = _only_member(path, archive)
                check_size(path.name, member.file_size)
                inner = PurePosixPath(member.filename.removesuffix(".zip"))  # Old pandas names it after the archive.
                return _read(path, lambda: archive.open(member)), inner.suffix.lower()
    except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error, RuntimeError) as error:
        raise AalError(f"{path} cannot be unpacked ({error}). Unpack it yourself, or get it again.") from error
    check_size(path.name, path.stat().st_size)
    return path.read_bytes(), suffix


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise AalError(f"{name} holds more than {MAX_BYTES / 2**20:,.0f} MiB unpacked, which is the limit. Split it.")


def decoded(data: bytes, name: str, encoding: str | None, notes: list[str]) -> str:
    if encoding is None:
        encoding = chardet.detect(data, max_bytes=len(data) + 1, compat_names=False)["encoding"]
        if encoding and not encoding.startswith(("ascii", "utf")):
            _refuse_broken_utf8(data, name)
            notes.append(f"Read as {encoding}, since it is not UTF-8. If letters look wrong, give the encoding.")
    try:
        return data.decode(encoding or "utf-8").lstrip("\ufeff")
    except UnicodeDecodeError as error:
        raise _invalid(data, name, encoding or "UTF-8", error) from error
    except LookupError as error:
        raise AalError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from error


def _refuse_broken_utf8(data: bytes, name: str) -> None:
    """A UTF-8 file with a few broken bytes is valid in any code page, but there all its accents would be wrong."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        text = data.decode(errors="replace")
        if len(text) - len(text.encode("ascii", errors="ignore")) > 2 * text.count("\ufffd"):
            raise _invalid(data, name, "UTF-8", error) from error


def _invalid(data: bytes, name: str, encoding: str, error: UnicodeDecodeError) -> AalError:
    line = data.count(b"\n", 0, error.start) + 1
    return AalError(f"{name}, line {line}, is not valid {encoding}. Mend that line, or give the file's encoding.")


def _read(path: Path, opener: Callable[[], Any]) -> bytes:
    with opener() as stream:  # Measure first, so that a file past the limit never fills the memory.
        size = 0
        while block := stream.read(1 << 24):
            check_size(path.name, size := size + len(block))
    with opener() as stream:
        return stream.read()


def _only_member(path: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not any(part.startswith((".", "__")) for part in member.filename.split("/"))
    ]
    if len(members) != 1:
        names = ", ".join(member.filename for member in members[:5])
        raise AalError(f"{path} holds {len(members)} files ({names}). Unpack it, and name one file or the folder.")
    return members[0]
