"""`aal label --stream`: what it adds to opening a workspace."""

from __future__ import annotations

import argparse
import logging
import queue
import re
import sys
import threading
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from aal.app.feed import Feed
from aal.app.service import Service
from aal.cli.arguments import hints_in, listed
from aal.config import stored
from aal.config.assemble import Assembler, stream_settings
from aal.config.learning import Learning
from aal.errors import AalError
from aal.io.extract import FileItems, Wanted, labelled_items
from aal.io.following import Follower, Record
from aal.io.numbers import decimal_marks
from aal.io.table import Style, Table
from aal.items.kinds import item_set
from aal.learners.stream import StreamLearner
from aal.storage.cache import fingerprint
from aal.storage.checkpoint import read_checkpoint
from aal.storage.workspace import STREAM, Workspace
from aal.utils.files import PRIVATE, refuse_overwrite

log = logging.getLogger(__name__)

FIRST_ROWS, FIRST_SECONDS = 2_000, 1.0
FOR_THE_POOL_TOO = re.compile(r"features=(lsa|pretrained)|device=.*|seed=.*|logger=.*")


class Live:
    """The first rows are the workspace's own, so that an export has unlabelled ones to learn from."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.words, self.file = options, options.overrides, options.file
        if options.multi_label or options.suggest:
            raise AalError("A feed takes neither tags nor another model's labels. Leave out --stream, or that option.")
        options.overrides, options.file = list(filter(FOR_THE_POOL_TOO.fullmatch, self.words)), None
        stored.refuse_code(self.words)
        self._assembler(None).stream_learner(None)  # So that a mistake is found before anything is stored.
        self.is_piped = str(self.file) == "-"
        self.follower = self.file and Follower(
            None if self.is_piped else self.file, hints_in(options, *listed(options.use))
        )
        self._first: list[Record] = []
        self._piped: queue.Queue[Record | None] = queue.Queue(FIRST_ROWS)
        if self.is_piped:
            threading.Thread(target=self._pipe, daemon=True).start()

    def source(self) -> FileItems:
        if self.follower is None:
            names = listed(self.options.text) or ["text"]
            return FileItems(Table("a feed", names, [], []), item_set([], names), [])
        log.info("Waiting for the first row of %s.", "standard input" if self.is_piped else self.file)
        if self.is_piped:
            with suppress(queue.Empty):
                while len(self._first) < FIRST_ROWS and (
                    it := self._piped.get(timeout=FIRST_SECONDS if self._first else None)
                ):
                    self._first.append(it)
        else:
            next(self.follower.records())
            self._first = list(islice(self.follower.records(waits=False), FIRST_ROWS))
        if not (rows := [record.cells for record in self._first if record.cells]):
            raise AalError("The feed has no row that can be read. A line is a JSON object, a row of CSV or a document.")
        columns, options = list(dict.fromkeys(name for row in rows for name in row)), self.options
        table = Table(
            "a feed" if self.is_piped else self.file.name,
            columns,
            [[*map(row.get, columns)] for row in rows],
            range(1, len(rows) + 1),
        )
        wanted = Wanted(listed(options.text), label=options.label, classes=options.classes, use=listed(options.use))
        found = labelled_items(table, replace(wanted, decimal=options.decimal))
        numeric = found.items.columns if found.items.kind == "table" else found.items.numeric
        if "," in decimal_marks(table, list(map(table.find, numeric)), options.decimal):
            table.style = Style(";", ",")  # The later rows are read by it.
        return found

    def service(self, workspace: Workspace, learning: Learning, closing: ExitStack) -> Service:
        if workspace.log.items.kind == "photo" or workspace.log.task.multi_label:
            raise AalError(f"A feed takes neither photos nor tags, which {workspace.folder} has.")
        assembler, out = self._assembler(workspace.settings.get("stream")), None
        stream = self._stream(assembler, workspace)
        if str(self.options.out) == "-":
            out = sys.stdout
        elif self.options.out:
            refuse_overwrite(self.options.out, *workspace.inputs(), *[self.file] * bool(self.file))
            self.options.out.touch(PRIVATE)
            out = closing.enter_context(self.options.out.open("a", encoding="utf-8"))
        with workspace.turn():
            workspace.start_writing({"stream": assembler.stored})
            workspace.note_inputs(None if self.is_piped else self.file)
        feed = Feed(
            workspace,
            learning.team(workspace),
            learning.assembler.goal(),
            stream,
            lambda: learning.clone(workspace),
            out,
        )
        if self.is_piped:
            feed.follow("", lambda _: self._from_the_pipe())
        elif self.follower:
            closing.callback(setattr, self.follower, "is_stopped", True)
            feed.follow(fingerprint(str(self.file.resolve()), _first_lines(self.file)), self.follower.records)
        return Service(workspace, feed)

    def _assembler(self, before: dict[str, Any] | None) -> Assembler:
        """Settings that are typed take the place of all the earlier ones."""
        folder = self.options.config_dir
        settings = (
            stored.from_stored(before, folder) if before and not self.words else stream_settings(self.words, folder)
        )
        return Assembler.for_stream(settings, folder)

    def _stream(self, assembler: Assembler, workspace: Workspace) -> StreamLearner:
        items = workspace.log.items
        columns = items.columns if items.kind != "text" else ()
        with suppress(AalError):  # The labels are in the journal, so without it only the recent rows are forgotten.
            if (checkpoint := read_checkpoint(workspace.folder / STREAM))["settings"] == assembler.stored:
                (stream := assembler.stream_learner(None, columns=columns)).restore(checkpoint)
                stream.manager.rate = assembler.composed.rate
                return stream
        return assembler.stream_learner(None, columns=columns)

    def _pipe(self) -> None:
        for record in self.follower.records():
            self._piped.put(record)
        self._piped.put(None)
        self._piped.put(None)  # For `source`, and then for the feed.

    def _from_the_pipe(self) -> Iterable[Record]:
        yield from self._first
        yield from iter(self._piped.get, None)


def _first_lines(file: Path) -> list[bytes]:
    """They tell the file from one that has taken its name."""
    with file.open("rb") as lines:
        return [lines.readline(200) for _ in range(2)]
