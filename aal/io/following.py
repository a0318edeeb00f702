"""The records of a file that is still growing, or of standard input, each as soon as its line is whole."""

from __future__ import annotations

import csv
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from aal.errors import AalError
from aal.io.content import Content
from aal.io.table import Hints

POLL_SECONDS, LONGEST_LINE = 0.1, 2**20
DELIMITERS = {".csv": ",;\t|", ".tsv": "\t"}
NOT_BY_LINE = (".xlsx", ".parquet", ".json", ".gz", ".zip", ".ris")


class Record(NamedTuple):
    cells: dict[str, Any] | None
    """By column, or None for a line that cannot be read."""
    offset: int
    """Where the file goes on after it."""


class Follower:
    """A line is a JSON object, a row under a header, or a document. A file that is cut or replaced is read afresh."""

    def __init__(self, path: Path | None, hints: Hints) -> None:
        """Without a `path` it reads standard input."""
        if path is not None and (not path.is_file() or path.suffix.lower() in NOT_BY_LINE):
            raise AalError(f"{path} cannot be followed. That takes a file of CSV, TSV, JSON Lines or plain lines.")
        self.path, self.hints, self.is_stopped, self.offset = path, hints, False, 0
        self._encoding()  # So that one that will not do is refused here, and not in a thread.

    def records(self, start: int = 0, waits: bool = True) -> Iterator[Record]:
        """Yield those from the offset `start` on. Without `waits`, it ends where the file does now."""
        while not self.is_stopped:
            # A buffer of its own, since Python cannot end while a thread waits in that of sys.stdin.
            with os.fdopen(os.dup(sys.stdin.fileno()), "rb") if self.path is None else self.path.open("rb") as file:
                yield from self._parsed(file, start, waits and self.path is not None)
            if self.path is None or not waits:
                return
            start = 0

    def _parsed(self, file: BinaryIO, start: int, waits: bool) -> Iterator[Record]:
        self.offset = 0
        lines = self._lines(file, waits)
        if (first := next((line for line in lines if line.strip()), None)) is None:
            return
        suffix, named = "" if self.path is None else self.path.suffix.lower(), self.hints.delimiter
        is_json = first.lstrip().startswith("{") and suffix not in DELIMITERS
        is_table = not is_json and (suffix in DELIMITERS or bool(named or self.hints.header or self.hints.names))
        delimiter = {"tab": "\t"}.get(named or "", named) or max(DELIMITERS.get(suffix, ",;\t|"), key=first.count)
        names = next(csv.reader([first], delimiter=delimiter)) if is_table else []
        has_header = is_table and self.hints.header is not False
        names = [name.strip() for name in names] if has_header else [f"column_{n + 1}" for n in range(len(names))]
        if self.offset <= start <= os.fstat(file.fileno()).st_size:
            self.offset = file.seek(start)
        elif not has_header:
            lines = chain([first], lines)
        rows = csv.reader(lines, delimiter=delimiter) if is_table else lines
        while True:
            try:
                if (row := next(rows, None)) is None:
                    return
                if "".join(row).strip():
                    yield Record(_cells(row, names, is_json), self.offset)
            except (csv.Error, ValueError, RecursionError):
                yield Record(None, self.offset)

    def _lines(self, file: BinaryIO, waits: bool) -> Iterator[str]:
        pending, encoding = b"", self._encoding()
        while not self.is_stopped:
            pending += (more := file.readline(LONGEST_LINE))
            if pending.endswith(b"\n") or len(pending) >= LONGEST_LINE or (pending and not more and self.path is None):
                self.offset += len(pending)
                yield pending.decode(encoding, "replace").lstrip("\ufeff")
                pending = b""
            elif not more:
                if not waits or self._is_another(file):
                    return
                time.sleep(POLL_SECONDS)

    def _encoding(self) -> str:
        encoding = Content(self.path, self.hints.encoding).encoding if self.path else self.hints.encoding or "utf-8"
        with suppress(LookupError):
            if b"a\n".decode(encoding, "replace") == "a\n":  # Lines are found among the bytes.
                return encoding
        raise AalError(f"A feed cannot be read as {encoding}. Have it written as UTF-8.")

    def _is_another(self, file: BinaryIO) -> bool:
        assert self.path is not None
        try:
            now = self.path.stat()
        except FileNotFoundError:  # It is being rotated.
            return False
        return not os.path.samestat(now, os.fstat(file.fileno())) or now.st_size < self.offset


def _cells(row: Any, names: list[str], is_json: bool) -> dict[str, Any]:
    if isinstance(row, list):
        return dict(zip(names, [*row, *[""] * (len(names) - len(row))], strict=True))
    if not isinstance(cells := json.loads(row) if is_json else {"text": row.strip()}, dict):
        raise ValueError("It is no object.")
    return cells
