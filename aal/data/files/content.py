"""From a file to its bytes, and from bytes to text."""

from __future__ import annotations

import codecs
import gzip
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from charset_normalizer import from_bytes

from aal.errors import AalError

MAX_BYTES = 1 << 30
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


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
        encoding = next((known for mark, known in BYTE_ORDER_MARKS.items() if data.startswith(mark)), None)
    if encoding is None and not _is_mostly_utf8(data):
        encoding = _guess(data, name)
        notes.append(f"Read as {encoding}, since it is not UTF-8. If letters look wrong, give the encoding.")
    try:
        return data.decode(encoding or "utf-8").lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AalError(
            f"{name}, line {line}, is not valid {encoding or 'UTF-8'}. Mend that line, or give the file's encoding."
        ) from error
    except LookupError as error:
        raise AalError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from error


def _is_mostly_utf8(data: bytes) -> bool:
    """A UTF-8 file with a few broken bytes must be refused: under another encoding all its accents would be wrong."""
    if data.count(0) > len(data) / 10:
        return False
    text = data.decode(errors="replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    return not broken or len(text) - len(text.encode("ascii", errors="ignore")) - broken > broken


def _guess(data: bytes, name: str) -> str:
    matches = from_bytes(data)
    if (best := matches.best()) is None:
        raise AalError(f"{name} is not text in a known encoding. Save it as UTF-8 CSV, JSON Lines, xlsx or Parquet.")
    # A few accents fit many code pages equally well, and Windows' Western one is by far the commonest.
    western = any("cp1252" in match.could_be_from_charset and match.chaos <= best.chaos + 0.02 for match in matches)
    few_accents = len(data) - len(data.decode("ascii", errors="ignore")) < len(data) / 20 and 0 not in data
    is_defined = "\ufffd" not in data.decode("cp1252", errors="replace")
    return "cp1252" if is_defined and (western or few_accents) else best.encoding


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
