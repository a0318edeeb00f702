"""Write every row of a workspace with its label, its source and a prediction. The server may keep running."""

from __future__ import annotations

import argparse
import logging
from functools import partial
from typing import TYPE_CHECKING

from aal.cli.arguments import Parser, path
from aal.errors import AalError
from aal.utils.files import refuse_overwrite

if TYPE_CHECKING:
    from aal.storage.workspace import Workspace

log = logging.getLogger(__name__)


def run(arguments: list[str]) -> None:
    parser = Parser("export", __doc__)
    parser.add_argument("workspace", type=path)
    parser.add_argument("--out", type=path, metavar="FILE", help=".csv, .tsv, .jsonl, .xlsx, .parquet or .ris")
    parser.add_argument("--only", metavar="CLASS", help="write just the rows of a class, the labelled or the flagged")
    parser.add_argument("--votes", type=path, metavar="FILE", help="every answer, with who gave it")
    parser.add_argument("--shares", type=path, metavar="FILE", help="with goal=share, each class's share and interval")
    parser.add_argument(
        "--model", type=path, metavar="FILE", help="save the model too: .aal, or .onnx to run it without aal"
    )
    parser.add_argument("--light", action="store_true", help="make it small and quick, with no encoder")
    tune = "train the encoder on the labels too, and keep it if held-out labels show that it is better"
    parser.add_argument("--finetune", action="store_true", help=tune)
    parser.add_argument("--verbatim", action="store_true", help="put no apostrophe before a cell such as =1+1")
    parser.add_argument("--config-dir", type=path, metavar="DIR", help="the one that aal label was given")
    options = parser.parse_args(arguments)
    if not (options.out or options.votes or options.model or options.shares):
        parser.error("name a file to write, such as --out labels.csv")
    if options.only is not None and not options.out:
        parser.error("--only chooses the rows of --out, so name that file")
    if options.light and not options.model:
        parser.error("--light is a kind of saved model, so name its file with --model")
    if options.finetune and (options.light or not (options.out or options.model)):
        parser.error("--finetune trains the encoder, so it takes --out or --model, and not --light")

    from aal.app.export import chosen_by, export_shares, export_votes
    from aal.config.learning import Learning
    from aal.io.replacing import refuse_to_replace_data
    from aal.io.table import counted
    from aal.io.write import suffix_of
    from aal.storage.saved_model import is_onnx
    from aal.storage.workspace import Workspace

    for table in filter(None, [options.out, options.votes, options.shares]):
        suffix_of(table)
    if options.model:
        is_onnx(options.model)
    workspace = Workspace.open(options.workspace)
    if options.only is not None:
        chosen_by(workspace.log, options.only)
    outputs = [file for file in (options.out, options.votes, options.shares, options.model) if file]
    if len({file.resolve() for file in outputs}) < len(outputs):
        parser.error("give each output a name of its own")
    inputs = workspace.inputs()
    for file in outputs:
        refuse_overwrite(file, *inputs)
        refuse_to_replace_data(file, workspace.log.items.columns)
    if options.votes:
        count = export_votes(workspace, options.votes, options.verbatim)
        log.info("Wrote %s to %s.", counted(count, "answer"), options.votes)
    if options.shares:
        goal = Learning.of(workspace, [], options.config_dir).assembler.goal()
        log.info("Wrote the shares to %s.\n%s", options.shares, export_shares(workspace, options.shares, goal))
    if options.out or options.model:
        _export(workspace, options)


def _export(workspace: Workspace, options: argparse.Namespace) -> None:
    from aal.app.export import export
    from aal.app.screening import Screening
    from aal.config.learning import NO_MODEL, Attempt, Learning
    from aal.io.table import counted

    learning = partial(Learning.of, workspace, [], options.config_dir)
    attempt = Attempt(workspace, learning, waits=True, guesses=bool(options.out), tunes=options.finetune)
    if options.out:
        rows, whose, notes = export(
            workspace, options.out, attempt.guesses, attempt.goal, options.verbatim, options.only
        )
        log.info("Wrote %s to %s. %s", counted(rows, "row"), options.out, whose)
        for note in notes:
            log.warning("%s", note)
    screening = None if workspace.is_study else Screening.of(workspace.source.table, workspace.log, attempt.goal)
    report = screening and screening.report()
    if not report and attempt.goal and (standing := attempt.goal.standing(workspace.log)).counts:
        report = standing.counts, [standing.message, *standing.warnings]
    if report:
        log.info("%s", "\n".join([*(f"  {name}: {count:,}" for name, count in report[0].items()), *report[1]]))
    if not options.model:
        if attempt.failure:
            log.warning("The file has no predictions. %s", attempt.failure)
    elif attempt.trained is None:
        raise AalError(attempt.failure or NO_MODEL)
    else:
        from aal.cli.model_choice import choices

        saved = attempt.trained.save(options.model, options.light, workspace.folder.resolve().name)
        log.info(
            "Saved the model as %s.\n%s",
            options.model,
            choices(attempt.trained, saved, workspace.log, options.model, options.light),
        )
