"""An append-only list of events in SQLite. Everything else about a workspace is rebuilt from it."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from aal.annotations.events import Entry
from aal.errors import AalError
from aal.storage.codec import check_format
from aal.utils.files import atomic_path

FORMAT = 9
SCHEMA = f"""
PRAGMA user_version = {FORMAT};
CREATE TABLE events (id INTEGER PRIMARY KEY, time REAL NOT NULL, annotator TEXT NOT NULL, kind TEXT NOT NULL,
                     body TEXT NOT NULL);
CREATE TRIGGER no_update BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
"""
INSERT = "INSERT INTO events (time, annotator, kind, body) VALUES (?, ?, ?, ?)"


class NotStoredError(AalError):
    """The disk refused an event. Nothing has changed, so it can be tried again."""


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._writer: sqlite3.Connection | None = None

    @classmethod
    def create(cls, path: Path, settings: dict[str, Any], entries: Sequence[Entry] = ()) -> Journal:
        """A learner's `entries` name each other by their numbers, from 1, so the settings then come before those."""
        try:
            with atomic_path(path) as scratch, closing(sqlite3.connect(scratch, isolation_level=None)) as database:
                database.executescript(SCHEMA)
                every = [Entry(int(not entries), time.time(), "", "settings", settings), *entries]
                rows = [(it.id, it.time, it.annotator, it.kind, json.dumps(it.body, default=str)) for it in every]
                database.execute("BEGIN")
                database.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows)
                database.execute("COMMIT")
        except sqlite3.Error as error:
            raise NotStoredError(f"Cannot write {path}: {error}. Make room there, or choose another place.") from error
        return cls(path)

    def check_format(self) -> None:
        with self._reading() as database:
            check_format(self.path.parent, database.execute("PRAGMA user_version").fetchone()[0], FORMAT)

    def read(self) -> list[Entry]:
        """Return every entry. A server may be appending meanwhile."""
        with self._reading() as database:
            database.execute("BEGIN")
            pages, size = (database.execute(f"PRAGMA page_{it}").fetchone()[0] for it in ("count", "size"))
            if self.path.stat().st_size < pages * size:  # SQLite would take what is missing of a page as zeros.
                raise sqlite3.DatabaseError("its end is missing, as after a copy that was cut short")
            if not (entries := _entries(database, -1)):
                raise sqlite3.DatabaseError("it is empty")
            return entries

    def after(self, number: int) -> list[Entry]:
        """Return what another writer has appended since an entry."""
        with self._writing() as database:
            return _entries(database, number)

    def append(self, kind: str, annotator: str, body: dict[str, Any]) -> Entry:
        """Return once the entry is on disk. The first one also migrates, so a kill leaves the old format or the new."""
        with self._writing() as database:
            database.execute("BEGIN IMMEDIATE")
            entry = _insert(database, kind, annotator, body)
            if database.execute("PRAGMA user_version").fetchone()[0] != FORMAT:
                database.execute(f"PRAGMA user_version = {FORMAT}")
            database.execute("COMMIT")
            return entry

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()
            self._writer = None

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as database:
                yield database
        except (sqlite3.Error, json.JSONDecodeError, UnicodeError, TypeError) as error:
            raise AalError(f"Cannot read {self.path}: {error}. Restore it from a copy.") from error

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._writer is None:
                self._writer = sqlite3.connect(self.path, timeout=10, isolation_level=None, check_same_thread=False)
                # EXTRA also syncs the folder, and a rollback journal leaves the file whole between commits.
                self._writer.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
            yield self._writer
        except sqlite3.Error as error:
            self.close()
            raise NotStoredError(f"The workspace cannot be written to ({error}). Make room on its disk.") from error


def _entries(database: sqlite3.Connection, after: int) -> list[Entry]:
    rows = database.execute("SELECT id, time, annotator, kind, body FROM events WHERE id > ? ORDER BY id", [after])
    return [Entry(number, at, annotator, kind, json.loads(body)) for number, at, annotator, kind, body in rows]


def _insert(database: sqlite3.Connection, kind: str, annotator: str, body: dict[str, Any]) -> Entry:
    now = time.time()
    number = database.execute(INSERT, (now, annotator, kind, json.dumps(body, default=str))).lastrowid
    return Entry(int(number or 0), now, annotator, kind, body)
