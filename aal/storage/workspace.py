"""A folder with its own copy of a file's rows, and the journal of what was done to them."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from aal.annotations.event_log import EventLog
from aal.annotations.events import Answered, ClassAdded, Entry, ItemsAdded, body_of, from_stored
from aal.errors import AalError
from aal.io.extract import FileItems
from aal.records import MAX_CLASSES, NO_PHOTO
from aal.storage import migrations
from aal.storage.additions import Addition
from aal.storage.documents import BLOCKS, DOCUMENTS, read_documents, write_documents
from aal.storage.journal import Journal
from aal.utils.files import PRIVATE, keep_private, remove_scratch

JOURNAL, LOCK, TURN, TOKEN, OPENER = "journal.sqlite", "server.lock", "write.lock", "token", "open.html"
FEED, STREAM = "feed.json", "stream.aal"
OWN = JOURNAL, f"{JOURNAL}-journal", DOCUMENTS, BLOCKS, LOCK, TURN, TOKEN, OPENER, FEED, STREAM, "tensorboard"
# With the seed 0, the items that are set aside for checks would be the very ones whose features are made first.
DEFAULTS = {"mode": "label", "guidelines": "", "check_share": 0.1, "checks_seed": 1}
READER = 4  # Raise it when a file comes to give other items or labels than it did.


class Workspace:
    """The journal holds the learner's events, the rows that were added, and the page's own settings.

    It is only read, until `start_writing`.
    """

    def __init__(self, folder: Path, first: FileItems) -> None:
        self.folder, self.first, self.journal = folder, first, Journal(folder / JOURNAL)
        self.source = first
        """With the rows that were added since."""
        self.log = EventLog(first.items, first.multi_label)
        self.log.column = lambda name: self.source.column(name)
        self.settings: dict[str, Any] = {}
        self.unproven: list[dict[str, Any]] = []
        """The settings before each change that an earlier aal stored untried, and under which nothing was asked."""
        self.requests: dict[str, int] = {}
        """The entry that each request led to, so that a repeated one is stored once."""
        self.request = ""
        """The one that is being served."""
        self.last_entry = 0
        self._threads, self._processes = threading.Lock(), FileLock(folder / TURN, mode=PRIVATE, thread_local=False)
        settings, *later = migrations.journal(self.journal.read())
        self._apply(settings)
        self.log.add_file_labels(first.labels)
        for entry in later:
            self._apply(entry)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / JOURNAL).is_file()

    @classmethod
    def create(
        cls,
        folder: Path,
        source: FileItems,
        settings: dict[str, Any],
        file: Path | None = None,
        entries: Sequence[Entry] = (),
    ) -> Self:
        """The journal goes last, so that a workspace exists whole or not at all."""
        write_documents(folder, source)
        # The file's path is kept only so that an export never overwrites it.
        origin = {"id": uuid.uuid4().hex, "source": None if file is None else str(file.resolve())}
        Journal.create(folder / JOURNAL, {"reader": READER} | origin | settings, entries)
        return cls(folder, source)

    @classmethod
    def open(cls, folder: Path) -> Self:
        if not cls.exists(folder):
            raise AalError(f"{folder} is not a workspace. Start one: aal label FILE --workspace {folder} --classes a,b")
        Journal(folder / JOURNAL).check_format()
        return cls(folder, read_documents(folder))

    def with_first(self, first: FileItems) -> Self:
        """Store the same first rows anew, as when their photos have moved."""
        write_documents(self.folder, first)
        return type(self)(self.folder, first)

    @property
    def is_study(self) -> bool:
        return self.settings["mode"] == "study"

    @property
    def is_from_an_earlier_reader(self) -> bool:
        return self.settings["reader"] < READER

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Keep out other threads and `aal add`, having taken up whatever that has stored."""
        with self._threads, self._processes:
            for entry in migrations.events(self.journal.after(self.last_entry)):
                self._apply(entry)
            yield

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """As `turn`, for a writer that has decided on an event already."""
        with self._threads, self._processes:
            if self.journal.after(self.last_entry):
                raise AalError(f"{self.folder} has changed since it was opened, so nothing was stored. Open it again.")
            yield

    def start_writing(self, settings: dict[str, Any]) -> None:
        """Store those of the settings that are new, and from now on every event. The caller has tried them out."""
        if changes := {key: value for key, value in settings.items() if value != self.settings.get(key)}:
            self._apply(self.journal.append("settings", "", changes | {"tried": True}))
        self.log.store = self

    def note_inputs(self, *paths: Path | None) -> None:
        """Keep where files were read from, so that no export overwrites them."""
        if new := {str(path.resolve()) for path in paths if path} - {self.settings["source"], *self.settings["inputs"]}:
            self._apply(self.journal.append("settings", "", {"inputs": [*self.settings["inputs"], *sorted(new)]}))

    def inputs(self) -> list[Path]:
        """Return all that it was made from, and is made of. A folder of photos may take other files."""
        read, items = list(map(Path, filter(None, [self.settings["source"], *self.settings["inputs"]]))), self.log.items
        read = [*filter(Path.is_file, read), *items.values] if items.kind == "photo" else read
        return [path for path in [*read, *own_files(self.folder)] if path != NO_PHOTO]

    def append(self, kind: str, annotator: str, body: dict[str, Any]) -> Entry:
        entry = self.journal.append(kind, annotator, body | ({"request": self.request} if self.request else {}))
        return self._noted(entry)

    def add(self, addition: Addition, annotator: str = "") -> None:
        self._apply(self.append(ItemsAdded.kind, annotator, vars(addition) | body_of(addition.event)))

    def _noted(self, entry: Entry) -> Entry:
        """Return the entry without what is the workspace's own business."""
        self.last_entry, body = entry.id, dict(entry.body)
        if request := body.pop("request", None):
            self.requests[request] = entry.id
        return replace(entry, body=body)

    def _apply(self, entry: Entry) -> None:
        entry = self._noted(entry)
        if entry.kind == "settings":
            self._change_settings(entry)
        elif entry.kind == ItemsAdded.kind:
            addition = Addition(**entry.body | {"labels": list(map(from_stored, entry.body["labels"]))})
            self.log.replay(replace(entry, body=body_of(addition.event)))
            self.source = addition.after(self.source, self.log.items)
        else:
            self.log.replay(entry)
        if entry.kind == Answered.kind:
            self.unproven = []

    def _change_settings(self, entry: Entry) -> None:
        if entry.body.keys() & {"learner", "overrides"} and "mode" in self.settings:
            self.unproven = [] if entry.body.get("tried") else [*self.unproven, self.settings]
        before, self.settings = _sought(self.settings), self.settings | entry.body
        self.log.goal_set = self.log.goal_set if _sought(self.settings) == before else entry.id
        names = entry.body.get("classes", ())
        if len({*names, *self.log.classes}) <= MAX_CLASSES:
            for name in names:
                self.log.replay(replace(entry, kind=ClassAdded.kind, body=body_of(ClassAdded(name))))


def own_files(folder: Path) -> list[Path]:
    """The folder may hold its user's other files too."""
    return [path for pattern in OWN for path in folder.glob(pattern)]


def _sought(settings: dict[str, Any]) -> Any:
    return settings.get("learner", {}).get("goal", {}).get("label")


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Hold the workspace for one server. The system lets go of it if the process dies."""
    lock = FileLock(folder / LOCK, mode=PRIVATE)
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise AalError(f"Another server is using {folder}. Open its page, or stop it first.") from None
    except OSError as error:
        raise AalError(f"Cannot use {folder} as a workspace: {error.strerror}. Choose another folder.") from error
    try:
        remove_scratch(folder, patience=0)
        own = own_files(folder)
        for path in [*own, *[folder] * (set(folder.iterdir()) <= {*own, folder / "conf"})]:
            keep_private(path)
        yield
    finally:
        lock.release()
