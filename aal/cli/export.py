"""Write every row of a workspace with aal_label, aal_prediction and aal_confidence. The server may keep running."""

from __future__ import annotations

import logging
from functools import cache
from pathlib import Path

from aal.cli.arguments import Parser, path
from aal.cli.workspaces import Learning
from aal.errors import AalError
from aal.files import refuse_overwrite

log = logging.getLogger(__name__)


def run(arguments: list[str]) -> None:
    parser = Parser("export", __doc__)
    parser.add_argument("workspace", type=path)
    parser.add_argument("--out", type=path, required=True, metavar="FILE", help=".csv, .tsv, .jsonl or .xlsx")
    parser.add_argument("--model", type=path, metavar="FILE", help="save the model too")
    parser.add_argument("--config-dir", type=path, metavar="DIR", help="the one that aal label was given")
    options = parser.parse_args(arguments)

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
    student = cache(Learning(source, workspace, [], options.config_dir).student)
    labelled = export(workspace, student, options.out)
    log.info("Wrote %s rows to %s, %s with a label.", f"{len(source.labels):,}", options.out, f"{labelled:,}")
    if options.model:
        if not workspace.log.labels.targets:
            raise AalError("There is no model to save, because nothing is labelled yet. Label some items first.")
        student().predictor(workspace.log.labels).save(options.model)
        log.info("Saved the model as %s.", options.model)
