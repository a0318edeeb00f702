"""An append-only list of events in SQLite. Everything else about a workspace is rebuilt from it."""

from __future__ import annotations

import json
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aal.errors import AalError
from aal.files import atomic_path

FORMAT = 1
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


@dataclass(frozen=True)
class Event:
    id: int
    time: float
    annotator: str
    kind: str
    body: dict[str, Any]


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._writer: sqlite3.Connection | None = None

    @classmethod
    def create(cls, path: Path, settings: dict[str, Any]) -> Journal:
        try:
            with atomic_path(path) as scratch, closing(sqlite3.connect(scratch, isolation_level=None)) as database:
                database.executescript(SCHEMA)
                database.execute(INSERT, (time.time(), "", "settings", json.dumps(settings)))
        except sqlite3.Error as error:
            raise NotStoredError(f"Cannot write {path}: {error}. Make room there, or choose another place.") from error
        return cls(path)

    def read(self) -> list[Event]:
        """Return every event. A server may be appending meanwhile."""
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as database:
                (found,) = database.execute("PRAGMA user_version").fetchone()
                if found > FORMAT:
                    raise AalError(
                        f"{self.path.parent} has format {found}, and this aal reads up to {FORMAT}. Upgrade aal."
                    )
                rows = database.execute("SELECT id, time, annotator, kind, body FROM events ORDER BY id").fetchall()
            return [Event(number, at, annotator, kind, json.loads(body)) for number, at, annotator, kind, body in rows]
        except (sqlite3.Error, json.JSONDecodeError) as error:
            raise AalError(f"Cannot read {self.path}: {error}. Restore it from a copy.") from error

    def append(self, kind: str, annotator: str, body: dict[str, Any]) -> Event:
        """Return once the event is on disk."""
        now = time.time()
        try:
            if self._writer is None:
                self._writer = sqlite3.connect(self.path, timeout=10, isolation_level=None, check_same_thread=False)
                # EXTRA also syncs the folder, and a rollback journal leaves the file whole between commits.
                self._writer.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
            number = self._writer.execute(INSERT, (now, annotator, kind, json.dumps(body))).lastrowid
        except sqlite3.Error as error:
            self.close()
            raise NotStoredError(f"The workspace cannot be written to ({error}). Make room on its disk.") from error
        return Event(int(number or 0), now, annotator, kind, body)

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()
            self._writer = None
