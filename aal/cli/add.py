"""Add a file's rows to a workspace. Rows that it has already are passed over, and its server may keep running."""

from __future__ import annotations

import logging

from aal.cli.arguments import Parser, path, read_files
from aal.errors import AalError

log = logging.getLogger(__name__)


def run(arguments: list[str]) -> None:
    parser = Parser("add", __doc__)
    parser.add_argument("files", type=path, nargs="+", metavar="FILE")
    parser.add_argument("--workspace", type=path, required=True, metavar="DIR")
    parser.add_argument("--label", metavar="COL", help="the column with labels, or none; by default the workspace's")
    parser.add_argument("--unfamiliar", action="store_true", help="only the rows that aal predict flagged as such")
    parser.add_file_options()
    options = parser.parse_intermixed_args(arguments)

    from aal.io.extract import Wanted
    from aal.io.names import UNFAMILIAR
    from aal.storage.additions import outcome, read_arrival
    from aal.storage.workspace import Workspace

    workspace = Workspace.open(options.workspace)
    if workspace.is_study:
        raise AalError(f"{workspace.folder} is a study, which keeps to the rows of its file.")
    table, texts = read_files(options.files, options, *workspace.log.items.columns, *filter(None, [options.label]))
    if options.unfamiliar:
        flagged = [cell == "1" for cell in table.texts(table.find(UNFAMILIAR))]
        if not any(flagged):
            log.info("No row of %s is flagged as unfamiliar, so none is added.", table.name)
            return
        table = table.only(flagged)
        for name in filter(table.has, [UNFAMILIAR, "aal_prediction", "aal_confidence", "aal_why"]):
            table = table.without(table.find(name))
    wanted = Wanted(texts, label=options.label, decimal=options.decimal)
    try:
        with workspace.turn():
            arrival = read_arrival(table, workspace.source, workspace.settings, workspace.log.scheme, wanted)
            if (addition := arrival.new_to(workspace.source)).rows:
                workspace.add(addition)
            workspace.note_inputs(*options.files)
    finally:
        workspace.journal.close()
    log.info("%s", outcome(arrival, addition, workspace.log.items)["message"])
