"""Classify a file a batch at a time, in this process or in several."""

from __future__ import annotations

import logging
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from threadpoolctl import threadpool_limits

from aal.cli.arguments import text_names
from aal.cli.bulk.request import Request
from aal.cli.bulk.tally import Tally
from aal.errors import AalError
from aal.io.extract import Wanted, tell, unlabelled_reading
from aal.io.names import PHOTO, UNFAMILIAR
from aal.io.read import read_table
from aal.io.replacing import refuse_to_replace_data
from aal.io.table import Table, counted
from aal.io.values import Reading, whole_paths
from aal.io.write import write_rows
from aal.learners.explanation import weightiest
from aal.learners.predictor import PREDICTED, Predictor, judged
from aal.records import NOUNS, Items
from aal.storage.cache import uncached
from aal.utils.files import refuse_overwrite
from aal.utils.progress import progress
from aal.utils.spool import batches

log = logging.getLogger(__name__)

BATCHES_AHEAD = 2  # For each process.


class Classifying:
    def __init__(self, request: Request, processes: int) -> None:
        self.request, self.model, self.processes = request, request.model(), processes
        if request.explains and self.model.kind == "photo":
            raise AalError("A photo has no words to explain its class by. Leave out --explain.")
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(processes, context, _start_worker) if processes > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)

    def file(self, source: Path, out: Path | None) -> None:
        """With no `out`, it writes to standard output: JSON Lines if it read JSON, and otherwise CSV."""
        hints = replace(self.request.hints, of_documents=self.model.kind == "text")
        if out is not None and not (source.is_dir() and self.model.kind == "photo"):
            refuse_overwrite(out, source)
        table = read_table(source, replace(hints, names=(*hints.names, *self.model.columns)))
        reading = self._reading(table)
        if out is not None:
            refuse_to_replace_data(out, reading.names)
        parts: Iterable[Items] = map(reading.values, table.parts())
        places: dict[str, list] = {}
        if reading.kind == "photo":  # They are looked over all at once, so that the damaged ones are reported together.
            parts = batches(paths := list(reading.values(table)))
            places = whole_paths(table, reading.columns[0], paths, out or Path("-"))
        tell(table)
        rows = (tally := Tally()).counting(self._rows(parts, len(table.rows)))
        rows = ((*row, place) for row, place in zip(rows, places[PHOTO], strict=True)) if places else rows
        with tempfile.TemporaryDirectory() as folder:
            written = out or Path(folder, "rows.jsonl" if "JSON" in table.form else "rows.csv")
            notes = write_rows(
                written,
                table,
                [*PREDICTED, UNFAMILIAR, *["aal_why"] * self.request.explains, *places],
                rows,
                self.request.verbatim,
            )
            if out is None:
                with written.open("rb") as file:
                    shutil.copyfileobj(file, sys.stdout.buffer)
                sys.stdout.flush()
        wrote = f"Wrote {counted(len(table.rows), 'row')} to {out or 'standard output'}."
        log.info("%s", "\n".join([wrote, *notes, *tally.lines(self.model, out)]))

    def _reading(self, table: Table) -> Reading:
        """Take the columns that the model was trained on, by name, where the file has names."""
        model, texts = self.model, text_names(table, self.request.text)
        if texts and model.kind in ("table", "mixed"):
            raise AalError(f"The model reads {NOUNS[model.kind]}, not text. Leave out --text.")
        needs_them = model.kind == "mixed" or (model.kind == "table" and table.has_header)
        own = model.columns if needs_them or all(map(table.has, model.columns)) else ()
        wanted = Wanted(texts, decimal=self.request.hints.decimal).like(model.kind, own, model.numeric)
        reading = unlabelled_reading(table, wanted)
        if model.width not in (None, width := len(reading.columns)):
            raise AalError(f"The model takes {model.width} numeric columns, and {table.name} has {width}.")
        return reading

    def _rows(self, parts: Iterable[Items], total: int) -> Iterator[Any]:
        with progress("Predicting", total, "rows") as advance:
            for rows in self._in_order(parts):
                yield from rows
                advance(len(rows))

    def _in_order(self, parts: Iterable[Items]) -> Iterator[list]:
        if self._pool is None:
            yield from (_classified(self.model, items, self.request) for items in parts)
            return
        running: deque[Future] = deque()
        try:
            for items in parts:
                running.append(self._pool.submit(_in_worker, self.request, items))
                if len(running) > BATCHES_AHEAD * self.processes:
                    yield running.popleft().result()
            yield from (future.result() for future in running)
        except BrokenProcessPool as error:
            raise AalError("A process was killed, perhaps for want of memory. Try again with fewer --jobs.") from error


def _classified(model: Predictor, items: Items, request: Request) -> list:
    with uncached():  # The encoder's vectors would fill the disk.
        rows = judged(model, items, request.min_confidence)
    return (
        [(*row, _why(model, item, row[0])) for row, item in zip(rows, items, strict=True)] if request.explains else rows
    )


def _why(model: Predictor, item: Any, label: Any) -> str | None:
    if isinstance(label, list):
        return "; ".join(f"{tag}: {_why(model, item, tag)}" for tag in label)
    return None if label is None else ", ".join(weightiest(model, item, label))


def _start_worker() -> None:
    def end_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


@cache
def _model_of(request: Request) -> Predictor:
    model = request.model()
    threadpool_limits(1)  # Once the model's libraries are loaded.
    return model


def _in_worker(request: Request, items: Items) -> list:
    return _classified(_model_of(request), items, request)
