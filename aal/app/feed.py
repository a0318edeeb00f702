"""A live feed on the page: a stream learner judges each passing row, and the wanted ones wait for a person.

A row joins the workspace only when someone is shown it, so the disk grows with the answers and not with the feed.
"""

from __future__ import annotations

import json
import logging
import math
import queue
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import IO, Any, NamedTuple

import numpy as np

from aal.annotations.events import Asked
from aal.app.predictions import as_reply
from aal.errors import AalError
from aal.io.following import Record
from aal.io.table import Table, counted
from aal.io.values import Reading
from aal.learners.clone import Clone
from aal.learners.goal import Goal, Standing
from aal.learners.interview import Interview
from aal.learners.predictor import PREDICTED, Predictor, judged
from aal.learners.stream import StreamLearner
from aal.learners.team import Team
from aal.records import Items, Label, take
from aal.storage.additions import Addition
from aal.storage.cache import uncached
from aal.storage.workspace import FEED, STREAM, Workspace
from aal.utils.files import write_text

log = logging.getLogger(__name__)

WAITING, LIFETIME = 20, 600  # The most rows that wait, and the seconds after which one is no longer asked about.
BATCH, RECENT = 500, 1_000
MEMORY_SECONDS = 60  # Of the rows' pace and the people's.
SUPPLY, HOPED_FOR = 1.5, 3  # Rows wanted for each answer, and the answers that are counted on even if nobody is there.
SAVE_SECONDS, CHECKPOINT_SECONDS = 1, 30
SHOWN = 10


class Waiting(NamedTuple):
    time: float
    cells: dict[str, Any]


@dataclass
class Tally:
    """What outlives a restart, beside the stream learner."""

    source: str = ""
    offset: int = 0
    passed: int = 0
    unread: int = 0
    dropped: int = 0
    news: list[str] = field(default_factory=list)
    waiting: list[Any] = field(default_factory=list)


class Feed(Interview):
    """It stands in for a `Coach`. The stream learner has a lock of its own, so no question waits for it."""

    learner, described = None, ()

    def __init__(
        self,
        workspace: Workspace,
        team: Team,
        goal: Goal,
        stream: StreamLearner,
        clone: Callable[[], Clone],
        out: IO[str] | None,
    ) -> None:
        super().__init__(workspace.log)
        self.workspace, self.team, self.goal, self.stream, self.clone, self._out = (
            workspace,
            team,
            goal,
            stream,
            clone,
            out,
        )
        self.interview, self.tally = self, Tally()
        with suppress(OSError, ValueError, TypeError):
            self.tally = Tally(**json.loads((workspace.folder / FEED).read_bytes()))
        self._waiting = deque((Waiting(*it) for it in self.tally.waiting), WAITING)
        self.tally.waiting = []
        items, self._most = self.log.items, stream.manager.rate or 1.0
        self._names = list(items.columns or workspace.source.table.columns[: items.width or 1])
        is_number = [items.kind == "table" or name in items.numeric for name in self._names]
        marks = dict.fromkeys(np.flatnonzero(is_number).tolist(), workspace.source.table.style.decimal)
        self._reading = Reading(items.kind, list(range(len(self._names))), self._names, marks)
        self._streaming, self._is_closed = threading.Lock(), False
        self._arrivals: queue.Queue[Record] = queue.Queue(4 * BATCH)
        self._recent: deque[Label] = deque(maxlen=RECENT)
        self._told: tuple[list, list, dict] | None = None
        self._rows_lately = self._answers_lately = 0.0
        self._entries, self._answers, self._paced_at = -1, len(self.log.answered), time.monotonic()
        self._catch_up()
        self._thread = threading.Thread(target=self._run, name="Feed", daemon=True)
        self._thread.start()

    def follow(self, source: str, records_from: Callable[[int], Iterable[Record]]) -> None:
        """A source that is the one of last time goes on where it was left."""
        start = self.tally.offset if source and source == self.tally.source else 0
        self.tally.source, self.tally.offset = source, start

        def read() -> None:
            for record in records_from(start):
                self._arrivals.put(record)
            if not self._is_closed:
                log.info("The input has ended. The page goes on until Ctrl-C.")

        threading.Thread(target=read, name="Following", daemon=True).start()

    def take_table(self, table: Table) -> dict[str, Any]:
        places = [table.find(name) for name in self._names]
        names = [self._names[places.index(place)] if place in places else it for place, it in enumerate(table.columns)]
        self._values(rows := [dict(zip(names, row, strict=True)) for row in table.rows])  # Any fault refuses them all.
        found = [it for start in range(0, len(rows), BATCH) for it in self._pass(rows[start : start + BATCH])]
        message = f"{counted(len(rows), 'row')} passed. Those that the model wants wait for an answer."
        return as_reply(found) | {"added": len(rows), "known": 0, "message": message, "notes": table.notes}

    def predictor(self) -> Predictor:
        self._catch_up()
        with self._streaming, uncached():
            return replace(self.stream.deployed(), columns=tuple(self._names))

    def standing(self) -> Standing:
        tally, recent = self.tally, Counter(list(self._recent))
        counts = {"Rows passed": tally.passed, "Rows asked": len(self.log.answered) + len(self.log.open)}
        counts |= {"Waiting": len(self._waiting), "Wanted, and dropped for newer ones": tally.dropped}
        counts |= {"Lines that could not be read": tally.unread} if tally.unread else {}
        rate = self.stream.manager.rate or 1
        message = "Every row is offered." if rate == 1 else f"About 1 row in {max(2, round(1 / rate)):,} is offered."
        shares = [[name, count / recent.total()] for name, count in recent.most_common(SHOWN)]
        return Standing(
            "stream",
            False,
            f"{message} That follows the pace of the answers.",
            tally.news[-SHOWN:],
            {"shares": shares},
            counts,
        )

    def notice_rows(self) -> None:
        """Its thread looks for changes by itself."""

    notice_labels = notice_question = notice_rows

    def wait(self, seconds: float) -> None:
        """No question waits for a model."""

    def close(self) -> None:
        self._is_closed = True
        self._thread.join()
        self._save(with_stream=True)

    def _next(self, wanted: int, annotator: str) -> Asked | None:
        held = self.team.held(self.log)
        if second := self.team.second_opinion(self.log, annotator, held):
            return second
        while self._waiting:
            since, cells = self._waiting.pop()
            if time.time() - since > LIFETIME:
                self.tally.dropped += 1
            elif (item := self._item_for(cells)) is not None and item not in held:
                return Asked(self.log.items.query(item), "chosen")
        return None

    def _item_for(self, cells: dict[str, Any]) -> int | None:
        """Return the row's item, which it becomes unless an equal one is there. None if there is nothing to ask."""
        values = self._values([cells])
        values = values.tolist() if isinstance(values, np.ndarray) else values
        known = len(self.log.items)
        item = int((grown := self.log.items.extended(values)).original[-1])
        if not grown.askable[item] or (item < known and not self.log.labels.is_untouched(item)):
            return None
        if item == known:
            columns = list(dict.fromkeys([*self.workspace.source.table.columns, *cells]))
            self.workspace.add(Addition(columns, [[cells.get(name) for name in columns]], values, [None], [None]))
        return item

    def _values(self, rows: list[dict[str, Any]]) -> Items:
        cells = [
            [row[name] if name in row else _lacking(name, row, self._names) for name in self._names] for row in rows
        ]
        return self._reading.values(Table("the feed", self._names, cells, range(1, len(rows) + 1)))

    def _run(self) -> None:
        saved_at = checkpointed_at = time.monotonic()
        while not self._is_closed:
            records: list[Record] = []
            with suppress(queue.Empty):
                records.append(self._arrivals.get(timeout=0.2))
                while len(records) < BATCH:
                    records.append(self._arrivals.get_nowait())
            try:
                self._take(records)
                if (now := time.monotonic()) > saved_at + SAVE_SECONDS:
                    self._save(with_stream := now > checkpointed_at + CHECKPOINT_SECONDS)
                    saved_at, checkpointed_at = now, now if with_stream else checkpointed_at
            except Exception as error:  # Labelling must go on, whatever befalls the model or the disk.
                log.error("The feed failed on %s: %s", counted(len(records), "row"), error)
                time.sleep(1)

    def _take(self, records: list[Record]) -> None:
        rows = [record.cells for record in records if record.cells is not None]
        if not self._is_readable(rows):
            rows = [row for row in rows if self._is_readable([row])]
        self._pass(rows)
        self.tally.unread += len(records) - len(rows)
        self.tally.offset = records[-1].offset if records else self.tally.offset

    def _is_readable(self, rows: list[dict[str, Any]]) -> bool:
        with suppress(AalError):
            return not rows or len(self._values(rows)) > 0
        return False

    def _pass(self, rows: list[dict[str, Any]]) -> list[tuple]:
        """Return each row's prediction."""
        self._catch_up()
        if not rows:
            return []
        values = self._values(rows)
        with self._streaming, uncached():
            self._keep_pace(len(rows))
            wanted, model = self.stream.wanted_among(values), self.stream.predictor()
            found = judged(model, values) if model.classes else [(None, None, None)] * len(rows)
            self.tally.passed += len(rows)
            self.tally.dropped += max(0, len(self._waiting) + len(wanted) - WAITING)
            self._waiting.extend(Waiting(time.time(), rows[place]) for place in wanted)
            self._recent.extend(label for label, *_ in found if label is not None)
            if self._out is not None:
                lines = (row | dict(zip(PREDICTED, it, strict=False)) for row, it in zip(rows, found, strict=True))
                self._out.writelines(json.dumps(line, default=str) + "\n" for line in lines)
                self._out.flush()
        return found

    def _keep_pace(self, rows: int) -> None:
        now, answers = time.monotonic(), len(self.log.answered)
        kept = math.exp((self._paced_at - now) / MEMORY_SECONDS)
        self._rows_lately = kept * self._rows_lately + rows
        self._answers_lately = kept * self._answers_lately + max(0, answers - self._answers)
        self._paced_at, self._answers = now, answers
        self.stream.manager.change_rate(
            min(self._most, SUPPLY * (self._answers_lately + HOPED_FOR) / self._rows_lately)
        )

    def _catch_up(self) -> None:
        """Tell the stream learner the new labels. After any other change, such as an undo, it learns all afresh."""
        if len(self.log.entries) == self._entries:
            return
        with self.workspace.turn():
            log, self._entries = self.log, len(self.log.entries)
            items, labels = log.items, [(item, log.classes[target]) for item, target in log.labels.targets.items()]
            classes, descriptions = list(log.classes), dict(log.descriptions)
        with self._streaming:
            before, stream = self._told or ([], [], None), self.stream
            self._told, since = (labels, classes, descriptions), stream.alarm and stream.alarm.since
            if (labels[: len(before[0])], classes[: len(before[1])], descriptions) != before:
                rows = take(items.values, np.array([item for item, _ in labels], np.int64))
                stream.relearn(rows, [label for _, label in labels], classes, descriptions)
                return
            for name in classes[len(before[1]) :]:
                stream.add_class(name)
                self._note(f"A new class, {name!r:.60}")
            for item, label in labels[len(before[0]) :]:
                stream.tell(items.values[item], label)
            if stream.alarm and stream.alarm.since != since:
                self._note("Drift: the answers no longer fit the model, so it has dropped its older labels")

    def _note(self, news: str) -> None:
        self.tally.news = [*self.tally.news[-SHOWN:], f"{news}, after {counted(self.tally.passed, 'row')}."]

    def _save(self, with_stream: bool) -> None:
        with self._streaming:
            write_text(
                self.workspace.folder / FEED,
                json.dumps(asdict(replace(self.tally, waiting=list(self._waiting))), default=str),
            )
            if with_stream:
                self.stream.checkpoint(self.workspace.folder / STREAM)


def _lacking(name: str, row: dict[str, Any], names: list[str]) -> Any:
    """A missing cell is empty, but a row with none of the columns is of something else."""
    if not any(it in row for it in names):
        raise AalError(f"A row lacks the column {name!r}.")
    return None
