"""A folder with its own copy of a file's rows, and the journal of what was done to them."""

from __future__ import annotations

import gzip
import json
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock, Timeout

from aal.data.files.extract import FileItems
from aal.data.files.table import Table
from aal.errors import AalError
from aal.events import ClassAdded, Entry, Taught, body_of
from aal.files import atomic_path
from aal.items.kinds import item_set
from aal.labelling.journal import Journal
from aal.learners.event_log import EventLog

JOURNAL, DOCUMENTS, LOCK = "journal.sqlite", "documents.json.gz", "server.lock"


class Workspace:
    """The journal holds the learner's events, and the page's own settings.

    It is only read, until `start_writing`.
    """

    def __init__(self, folder: Path, source: FileItems) -> None:
        self.folder, self.source, self.journal = folder, source, Journal(folder / JOURNAL)
        self.log = EventLog(source.items)
        self.settings: dict[str, Any] = {}
        first, *later = self.journal.read()
        for entry in [first, *self._labels_from_the_file(first.time), *later]:
            self._apply(entry)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / JOURNAL).is_file()

    @classmethod
    def create(cls, folder: Path, source: FileItems, settings: dict[str, Any], file: Path | None = None) -> Self:
        """The journal goes last, so that a workspace exists whole or not at all."""
        _write_rows(folder / DOCUMENTS, source)
        # The file's path is kept only so that an export never overwrites it.
        origin = {"id": uuid.uuid4().hex, "source": None if file is None else str(file.resolve())}
        Journal.create(folder / JOURNAL, origin | settings)
        return cls(folder, source)

    @classmethod
    def open(cls, folder: Path) -> Self:
        if not cls.exists(folder):
            raise AalError(f"{folder} is not a workspace. Start one: aal label FILE --workspace {folder} --classes a,b")
        Journal(folder / JOURNAL).check_format()
        return cls(folder, _read_rows(folder / DOCUMENTS))

    @property
    def is_study(self) -> bool:
        return self.settings["mode"] == "study"

    def start_writing(self, settings: dict[str, Any]) -> None:
        """Store those of the settings that are new, and from now on every event. The caller holds `exclusive`."""
        if changes := {key: value for key, value in settings.items() if value != self.settings.get(key)}:
            self._apply(self.journal.append_settings(changes))
        self.log.store = self.journal

    def _apply(self, entry: Entry) -> None:
        body = entry.body
        if entry.kind == "settings":
            self.settings |= body
            for name in body.get("classes", ()):
                self.log.replay(Entry(entry.id, entry.time, "", ClassAdded.kind, body_of(ClassAdded(name))))
        elif entry.kind != "score":  # Format 1 kept the checks' predictions, which a review now works out.
            self.log.replay(entry)

    def _labels_from_the_file(self, time: float) -> Iterator[Entry]:
        """They are stored with the rows, so they take ids that the journal never gives."""
        for item, label in enumerate(self.source.labels):
            if label is not None:
                yield Entry(-1 - item, time, "", Taught.kind, body_of(Taught(item, label)))


def _write_rows(path: Path, source: FileItems) -> None:
    table, values = source.table, source.items.values
    stored = {
        "name": table.name,
        "columns": table.columns,
        "rows": table.rows,
        "items": values if isinstance(values, list) else values.tolist(),
        "item_columns": source.items.columns,
        "labels": source.labels,
    }
    with atomic_path(path) as scratch:
        scratch.write_bytes(gzip.compress(json.dumps(stored, default=str).encode(), compresslevel=1, mtime=0))


def _read_rows(path: Path) -> FileItems:
    try:
        stored = json.loads(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise AalError(f"Cannot read {path}: {error}. Restore it from a copy.") from error
    rows, values = stored["rows"], stored["items"]
    table = Table(stored["name"], stored["columns"], rows, list(range(1, len(rows) + 1)))
    items = item_set(values if isinstance(values[0], str) else np.array(values), stored["item_columns"])
    return FileItems(table, items, stored["labels"])


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Hold the workspace for one server. The system lets go of it if the process dies."""
    lock = FileLock(folder / LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise AalError(f"Another server is using {folder}. Open its page, or stop it first.") from None
    except OSError as error:
        raise AalError(f"Cannot use {folder} as a workspace: {error.strerror}. Choose another folder.") from error
    try:
        yield
    finally:
        lock.release()
