"""Keep one vector for each text on disk, for several threads and processes at once."""

from __future__ import annotations

import hashlib
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice

import numpy as np

from aal.records import Array
from aal.storage.cache import IS_IN_USE, cache_folder
from aal.utils.files import keep_private, private_folder

log = logging.getLogger(__name__)

RECENT = 4_096  # Vectors that are kept in memory while the disk is not used.


class VectorCache:
    """A cache that cannot be used costs time and nothing else."""

    def __init__(self, key: str) -> None:
        self.path = cache_folder() / "encoders" / f"{key}.sqlite"
        self._recent: dict[bytes, Array] = {}

    def get(self, texts: list[str]) -> dict[str, Array]:
        if IS_IN_USE.get():
            return self._stored(texts)
        recent = {text: self._recent.pop(key) for text in texts if (key := _key(text)) in self._recent}
        return self.put(recent | (self._stored([it for it in texts if it not in recent]) if self.path.exists() else {}))

    def _stored(self, texts: list[str]) -> dict[str, Array]:
        found = {}
        try:
            with self._database() as database:
                for text in texts:
                    for (vector,) in database.execute("SELECT vector FROM vectors WHERE key = ?", [_key(text)]):
                        found[text] = np.frombuffer(vector, dtype=np.float32)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
        return found

    def put(self, vectors: dict[str, Array]) -> dict[str, Array]:
        if not IS_IN_USE.get():
            self._recent |= {_key(text): vector.copy() for text, vector in vectors.items()}
            for key in list(islice(self._recent, max(0, len(self._recent) - RECENT))):
                del self._recent[key]
            return vectors
        try:
            with self._database() as database:
                rows = [(_key(text), vector.tobytes()) for text, vector in vectors.items()]
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
        return vectors

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        private_folder(self.path.parent)
        with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
            keep_private(self.path)
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            yield database

    def _give_up(self, error: Exception) -> None:
        log.warning("Cannot use the cache %s (%s).", self.path, error)
        if type(error) is sqlite3.DatabaseError:  # Damaged, rather than locked or read-only.
            self.path.unlink(missing_ok=True)


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
