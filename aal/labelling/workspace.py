"""A folder with its own copy of the documents, and the journal of what was done to them."""

from __future__ import annotations

import gzip
import json
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from aal.data.files.table import Table
from aal.errors import AalError
from aal.files import atomic_path
from aal.labelling.book import Book
from aal.labelling.journal import Journal
from aal.records import WHOLE, Items, Query

JOURNAL, DOCUMENTS, LOCK = "journal.sqlite", "documents.json.gz", "server.lock"


@dataclass(frozen=True)
class Documents:
    table: Table
    items: Items
    columns: tuple[str, ...]
    """The columns that the items came from."""
    labels: list[str | None]
    """Those that the file came with."""

    def display(self, query: Query) -> str:
        item = self.items[query.item]
        if not isinstance(item, str):
            names = self.columns or [f"column_{number + 1}" for number in range(len(item))]
            return "\n".join(f"{name}: {value:.10g}" for name, value in zip(names, item, strict=True))
        return item if query.view == WHOLE else query.text


@dataclass(frozen=True)
class Workspace:
    folder: Path
    documents: Documents
    journal: Journal
    book: Book

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / JOURNAL).is_file()

    @classmethod
    def create(
        cls, folder: Path, documents: Documents, settings: dict[str, Any], source: Path | None = None
    ) -> Workspace:
        """The journal goes last, so that a workspace exists whole or not at all."""
        table, items = documents.table, documents.items
        stored = {
            "name": table.name,
            "columns": table.columns,
            "rows": table.rows,
            "items": items if isinstance(items, list) else items.tolist(),
            "item_columns": documents.columns,
            "labels": documents.labels,
        }
        with atomic_path(folder / DOCUMENTS) as scratch:
            scratch.write_bytes(gzip.compress(json.dumps(stored, default=str).encode(), compresslevel=1, mtime=0))
        # The source's path is kept only so that an export never overwrites it.
        origin = {"id": uuid.uuid4().hex, "source": None if source is None else str(source.resolve())}
        Journal.create(folder / JOURNAL, origin | settings)
        return cls.open(folder)

    @classmethod
    def open(cls, folder: Path) -> Workspace:
        if not cls.exists(folder):
            raise AalError(f"{folder} is not a workspace. Start one: aal label FILE --workspace {folder} --classes a,b")
        journal = Journal(folder / JOURNAL)
        book = Book(journal.read())
        try:
            stored = json.loads(gzip.decompress((folder / DOCUMENTS).read_bytes()))
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise AalError(f"Cannot read {folder / DOCUMENTS}: {error}. Restore it from a copy.") from error
        rows, items = stored["rows"], stored["items"]
        table = Table(stored["name"], stored["columns"], rows, list(range(1, len(rows) + 1)))
        items = items if isinstance(items[0], str) else np.array(items)
        return cls(folder, Documents(table, items, tuple(stored["item_columns"]), stored["labels"]), journal, book)

    def record(self, kind: str, annotator: str, /, **body: Any) -> None:
        self.book.apply(self.journal.append(kind, annotator, body))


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
