"""Time a person on snippets of each size, from a labelled file. With --workspace alone, carry on."""

from __future__ import annotations

import argparse
import logging
import threading
from typing import TYPE_CHECKING, Any

from aal import checks
from aal.cli import sitting
from aal.cli.arguments import Parser, listed, path, read_file
from aal.errors import AalError

if TYPE_CHECKING:
    from aal.labelling.workspace import Documents

log = logging.getLogger(__name__)


def run(arguments: list[str]) -> None:
    parser = Parser("study", __doc__)
    parser.add_argument("file", type=path, nargs="?")
    parser.add_argument("--sizes", default="10,25,50,75,100", help="in words; whole documents are shown as well")
    parser.add_argument("--per-class", type=int, default=20, metavar="N", help="documents for each class and size: 20")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    sitting.add_server_options(parser)
    options = parser.parse_args(arguments)
    if (folder := options.workspace) is None:
        parser.error("name a folder to keep the answers in, such as --workspace study")

    from aal.labelling.desk import Desk
    from aal.labelling.server import listen, serve
    from aal.labelling.study import Study
    from aal.labelling.workspace import Workspace, exclusive

    if options.file is None and not Workspace.exists(folder):
        raise AalError(f"{folder} is not a workspace yet. Name a labelled file as well.")
    documents = _read(options) if options.file else None
    with exclusive(folder):
        if documents is None or Workspace.exists(folder):
            workspace = sitting.resume(folder, "study", documents)
        else:
            workspace = Workspace.create(folder, documents, _settings(documents, options), options.file)
        make_learner = sitting.learner_maker(workspace, sitting.learner_settings(workspace.documents, [], None))
        with listen(options.host, options.port) as listener:
            desk = Desk(workspace, threading.Condition(), Study(workspace))
            serve(desk, sitting.exporter(workspace, make_learner), listener, options.token, not options.no_browser)


def _settings(documents: Documents, options: argparse.Namespace) -> dict[str, Any]:
    from aal.labelling.study import make_plan

    sizes = checks.sizes("--sizes", [int(size) if size.isdecimal() else size for size in listed(options.sizes)])
    per_class, seed = (
        checks.whole_number("--per-class", options.per_class),
        checks.whole_number("--seed", options.seed, 0),
    )
    return {
        "mode": "study",
        "classes": sorted(set(filter(None, documents.labels))),
        "plan": make_plan(documents, sizes, per_class, seed),
        "overrides": [],
        "budget": None,
        "check_share": 0,
        "guidelines": "",
        **sitting.guidelines(options),
    }


def _read(options: argparse.Namespace) -> Documents:
    from aal.data.files import columns
    from aal.data.files.labels import read_labels
    from aal.labelling.workspace import Documents

    table, texts = read_file(options, *filter(None, [options.label]))
    label = columns.named_label_column(table, options.label, texts)
    if not (chosen := columns.text_columns(table, texts, label)):
        raise AalError(f"A study needs documents, and {table.name} seems to have none. {table.listing()} Use --text.")
    labels = read_labels(table, columns.only_label_column(table, chosen) if label is None else label)
    if len(set(filter(None, labels))) < 2:
        raise AalError("A study needs true labels of two or more classes. Name their column with --label.")
    items = columns.documents(table, chosen)
    log.info("\n  ".join([f"{table.name}:", *table.notes]))
    return Documents(table, items, tuple(table.columns[column] for column in chosen), labels)
