"""From a file to its bytes, and from bytes to text."""

from __future__ import annotations

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

import chardet

from aal.errors import AalError
from aal.utils import limits

EVIDENCE_BYTES = 1 << 24
START_CHARACTERS = 2_000_000
ACCENTED_LINE = re.compile(r"[^\r\n]{0,40}[^\x00-\x7f][^\r\n]{0,40}")


class Content:
    """What a file holds, from inside a gzip or zip file if it is one. It can be read any number of times."""

    def __init__(self, path: Path, encoding: str | None = None, name: str | None = None) -> None:
        self.path, self.name, self._given = path, name or path.name, encoding
        self.suffix, self._member = path.suffix.lower(), None
        self.notes: list[str] = []
        if self.suffix == ".gz":
            self.suffix = Path(path.stem).suffix.lower()
        elif self.suffix == ".zip":
            with self._unpacking(), zipfile.ZipFile(path) as archive:
                self._member = _only_member(path, archive)
            # Old pandas names it after the archive.
            self.suffix = PurePosixPath(self._member.filename.removesuffix(".zip")).suffix.lower()

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with self._unpacking(), ExitStack() as stack:
            stream: Any
            if self._member is not None:
                stream = stack.enter_context(zipfile.ZipFile(self.path)).open(self._member)
            else:
                stream = gzip.open(self.path) if self.path.suffix.lower() == ".gz" else self.path.open("rb")  # noqa: SIM115
            yield stack.enter_context(stream)

    def begins_with(self, mark: bytes) -> bool:
        with self.binary() as stream:
            return stream.read(len(mark)) == mark

    def size(self) -> int:
        """Return how many bytes it has unpacked, counting no further than the limit."""
        if self.path.suffix.lower() != ".gz":
            return self.path.stat().st_size if self._member is None else self._member.file_size
        with self.binary() as stream:
            return stream.seek(limits.BYTES.allowed + 1)

    def count(self, mark: bytes) -> int:
        """Return about how often it occurs, which is quick to find out."""
        with self.binary() as stream:
            return sum(block.count(mark) for block in iter(lambda: stream.read(1 << 20), b""))

    @cached_property
    def encoding(self) -> str:
        if self._given is not None:
            return self._given
        with self.binary() as stream:
            start = stream.read(EVIDENCE_BYTES)
        guess = chardet.detect(start, max_bytes=EVIDENCE_BYTES, compat_names=False)["encoding"]
        if guess in (None, "ascii") or (not guess.startswith("utf") and _is_mostly_utf8(start)):
            return "utf-8"
        if not guess.startswith("utf") and (line := ACCENTED_LINE.search(_from_first_accent(start, guess))):
            self.notes.append(
                f"It is not UTF-8, and was read as {guess}, which gives {line[0]!r}. If that is wrong, name the "
                "encoding with --encoding or, in a simulation, dataset.encoding=."
            )
        return str(guess)

    @cached_property
    def start(self) -> str:
        with self.text() as text:
            return text.read(START_CHARACTERS).lstrip("\ufeff")

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with self.binary() as stream:
            try:
                text = io.TextIOWrapper(stream, self.encoding, newline="")
            except LookupError as error:
                raise AalError(f"There is no encoding {self.encoding!r}. Try utf-8, utf-16 or cp1252.") from error
            try:
                yield text
            except UnicodeError as error:
                raise self._invalid() from error

    def lines(self) -> Iterator[str]:
        """Each comes with its line ending."""
        with self.text() as text:
            longest = limits.RECORD.allowed
            line = text.readline(longest + 1).lstrip("\ufeff")
            while line:
                if len(line) >= longest:
                    limits.RECORD.check(self.name, len(line) + 1)
                yield line
                line = text.readline(longest + 1)

    def whole(self) -> str:
        return "".join(self.lines())

    def _invalid(self) -> AalError:
        with self.binary() as stream:
            lines = io.TextIOWrapper(stream, self.encoding, "replace", newline="")
            try:
                number = next((number for number, line in enumerate(lines, start=1) if "\ufffd" in line), 1)
            except UnicodeError:  # UTF-16 without its mark.
                number = 1
        return AalError(
            f"{self.name}, line {number}, is not valid {self.encoding}. Mend that line, or name the file's encoding "
            "with --encoding or, in a simulation, dataset.encoding=."
        )

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error, NotImplementedError) as error:
            raise AalError(f"{self.path} cannot be unpacked ({error}). Unpack it yourself, or get it again.") from error


def _is_mostly_utf8(data: bytes) -> bool:
    """Then a few bytes are broken, and a code page would garble every accent."""
    text = data.decode(errors="replace")
    return len(text) - len(text.encode("ascii", "ignore")) > 2 * text.count("\ufffd")


def _from_first_accent(data: bytes, encoding: str) -> str:
    text = data.decode(encoding, errors="replace")
    return text[max(0, found.start() - 40) :] if (found := re.search(r"[^\x00-\x7f]", text)) else ""


def _only_member(path: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not any(part.startswith((".", "__")) for part in member.filename.split("/"))
    ]
    if len(members) != 1:
        names = ", ".join(member.filename for member in members[:5])
        raise AalError(f"{path} holds {len(members)} files ({names}). Unpack it, and name one file or the folder.")
    if members[0].flag_bits & 1:
        raise AalError(f"{path} needs a password. Unpack it yourself.")
    return members[0]
