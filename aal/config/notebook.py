"""Between a script's learner and a workspace: opening one, serving one, and its rows as a frame."""

from __future__ import annotations

import logging
import sys
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from aal.annotations.event_log import EventLog
from aal.annotations.events import Entry
from aal.app.export import Trained, added_columns
from aal.config.assemble import Assembler
from aal.config.learning import Learning
from aal.errors import AalError
from aal.features.numeric import dense
from aal.io.extract import FileItems
from aal.io.names import RIS_RECORD
from aal.io.table import Table
from aal.items.base import ItemSet
from aal.learners.pool import PoolLearner
from aal.storage.workspace import DEFAULTS, Workspace, exclusive


class ScriptStore:
    """Stores a script's events in a workspace. From the first one on, it holds the workspace as a server would."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self._holding, self._is_holding = workspace, ExitStack(), False
        weakref.finalize(self, self._holding.close)

    def append(self, kind: str, annotator: str, body: dict[str, Any]) -> Entry:
        workspace = self.workspace
        if not self._is_holding:
            self._holding.enter_context(exclusive(workspace.folder))
            self._holding.callback(workspace.journal.close)
            self._is_holding = True
        with workspace.unchanged():
            return workspace.append(kind, annotator, body)

    def close(self) -> None:
        self._holding.close()
        self._is_holding = False


def opened(folder: Path, config_dir: Path | None) -> PoolLearner:
    if (workspace := Workspace.open(folder)).is_study:
        raise AalError(f"{folder} is a study, which has no learner. Use aal export.")
    if not len(workspace.log.items):
        raise AalError(f"{folder} has no rows yet.")
    return _learner_of(workspace, Learning.of(workspace, (), config_dir))


def frame_of(learner: PoolLearner) -> Any:
    try:
        import pandas
    except ImportError:
        raise AalError("to_frame needs pandas. Install it: python -m pip install pandas") from None
    store, predictor, estimator = learner.log.store, learner.predictor(), learner.training.estimator
    table = store.workspace.source.table if isinstance(store, ScriptStore) else _table_of(learner.log.items)
    guesses = Trained(predictor, estimator).guesses() if estimator.has_evidence else None
    frame = pandas.DataFrame(list(table.rows), columns=table.columns).drop(columns=RIS_RECORD, errors="ignore")
    return frame.assign(**added_columns(learner.log, table, guesses, learner.goal))


def serve(learner: PoolLearner, assembler: Assembler, folder: Path | None, port: int | None, browser: bool) -> None:
    from aal.app import server

    log, store = learner.log, learner.log.store
    if not all(isinstance(name, str) for name in log.classes):
        raise AalError(
            "The page needs classes that are named by strings. Make the learner with names, such as '0' and '1'."
        )
    if isinstance(store, ScriptStore) and folder is not None:
        raise AalError(f"This learner's answers are kept in {store.workspace.folder}. Leave out workspace.")
    folder = (
        store.workspace.folder
        if isinstance(store, ScriptStore)
        else folder or Path(f"outputs/workspaces/{datetime.now():%Y-%m-%d-%H-%M-%S}")
    )
    if store is None and Workspace.exists(folder):
        raise AalError(f"{folder} is a workspace already. Open it with aal.open, or choose another folder.")
    learning = Learning(log.items, assembler.composed, None, log.task.multi_label)
    learning.assembler = assembler
    learning.use(learner.pool)
    if isinstance(store, ScriptStore):
        store.close()
    with exclusive(folder), server.listen("127.0.0.1", port) as listener, _told():
        workspace = Workspace.open(folder) if store else _copy_of(log, assembler, folder)
        workspace.start_writing({})
        try:
            server.serve(learning.service(workspace), partial(learning.download, workspace), listener, None, browser)
        finally:
            # The page stops its encoder when it closes, so the script goes on with a pool of its own.
            learning.use(None)
            vars(learner).update(vars(_learner_of(Workspace.open(folder), learning)))
            logging.getLogger("aal").info("The answers are in the learner, and in %s.", folder)


def _learner_of(workspace: Workspace, learning: Learning) -> PoolLearner:
    """It waits for the encoder, as an export does, so that the two agree."""
    workspace.log.store, pool = ScriptStore(workspace), learning.pool_of(workspace.log.items)
    return learning.assembler.opened_learner(pool, workspace.log, learning.checks(workspace), learning.team(workspace))


def _copy_of(log: EventLog, assembler: Assembler, folder: Path) -> Workspace:
    items = type(log.items)(log.items.values, (table := _table_of(log.items)).columns)
    settings = DEFAULTS | {
        "learner": replace(assembler, estimator=None).stored,
        "budget": None,
        "classes": [],
        "label": "none",
    }
    return Workspace.create(
        folder, FileItems(table, items, [None] * len(items), None, log.task.multi_label), settings, entries=log.entries
    )


def _table_of(items: ItemSet) -> Table:
    rows: list[list[Any]]
    if items.kind in ("text", "photo"):
        names, rows = [items.columns[0] if len(items.columns) == 1 else items.kind], [[it] for it in items.stored()]
    elif items.kind == "mixed":
        names, rows = list(items.columns), [list(row.values()) for row in items.values]
    else:
        names, rows = (
            list(items.columns) or [f"column_{n + 1}" for n in range(items.width or 0)],
            dense(items.values).tolist(),
        )
    return Table("a script's items", names, rows, range(1, len(rows) + 1))


@contextmanager
def _told() -> Iterator[None]:
    """The page's address must be seen, however the caller has set up logging."""
    logger, handler = logging.getLogger("aal"), logging.StreamHandler(sys.stdout)
    before = logger.level, logger.propagate
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(before[0])
        logger.propagate = before[1]
