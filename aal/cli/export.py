"""Write every row of a workspace with its label, its source and a prediction. The server may keep running."""

from __future__ import annotations

import logging
import time
from pathlib import Path
from typing import TYPE_CHECKING

from aal.cli.arguments import Parser, path
from aal.cli.workspaces import Learning
from aal.errors import AalError
from aal.files import refuse_overwrite

if TYPE_CHECKING:
    from aal.learners.predictor import Predictor
    from aal.records import Items

log = logging.getLogger(__name__)


def run(arguments: list[str]) -> None:
    parser = Parser("export", __doc__)
    parser.add_argument("workspace", type=path)
    parser.add_argument("--out", type=path, required=True, metavar="FILE", help=".csv, .tsv, .jsonl or .xlsx")
    parser.add_argument("--model", type=path, metavar="FILE", help="save the model too")
    parser.add_argument("--light", action="store_true", help="make it small and quick, with no encoder")
    parser.add_argument("--config-dir", type=path, metavar="DIR", help="the one that aal label was given")
    options = parser.parse_args(arguments)
    if options.light and not options.model:
        parser.error("--light is a kind of saved model, so name its file with --model")

    from aal.data.files.write import writer_for
    from aal.labelling.export import export
    from aal.labelling.workspace import DOCUMENTS, JOURNAL, Workspace

    writer_for(options.out)
    workspace = Workspace.open(options.workspace)
    source, stored = workspace.source, workspace.settings
    inputs = [workspace.folder / JOURNAL, workspace.folder / DOCUMENTS, *map(Path, filter(None, [stored["source"]]))]
    refuse_overwrite(options.out, *inputs)
    if options.model:
        refuse_overwrite(options.model, options.out, *inputs)
    learning = Learning(source, workspace, [], options.config_dir)
    predictor, goal = learning.predictor(workspace, waits=bool(options.model)), learning.assembler.goal()
    labelled = export(workspace, predictor, options.out, goal)
    log.info("Wrote %s rows to %s, %s with a label.", f"{len(source.labels):,}", options.out, f"{labelled:,}")
    if (standing := goal.standing(workspace.log)).counts:
        lines = [f"  {name}: {count:,}" for name, count in standing.counts.items()]
        log.info("%s", "\n".join([*lines, standing.message, *standing.warnings]))
    if options.model:
        if predictor is None:
            raise AalError("There is no model to save, because nothing is labelled yet. Label some items first.")
        saved = predictor.light() if options.light else predictor
        saved.save(options.model)
        facts = options.model, options.model.stat().st_size / 1e6, f"{_rows_a_second(saved, source.items.values):,.0f}"
        log.info("Saved the model as %s: %.1f MB, and about %s rows a second on this machine.", *facts)


def _rows_a_second(model: Predictor, items: Items) -> float:
    """Time ever larger batches until one takes long enough to judge by."""
    count = 16
    while True:
        batch = items[:: max(1, len(items) // count)][:count]
        if isinstance(batch, list):  # A word in front keeps the encoder's cache from answering.
            batch = [f"{time.time_ns() % 10_000} {text}" for text in batch]
        start = time.perf_counter()
        model.predict_proba(batch)
        if (seconds := time.perf_counter() - start) > 0.3 or count >= len(items):
            return len(batch) / seconds
        count *= 4
