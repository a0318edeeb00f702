"""Label documents in the browser. With --workspace alone, carry on; with no arguments, try the demo."""

from __future__ import annotations

import argparse
import logging
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aal import checks
from aal.cli import sitting
from aal.cli.arguments import Parser, listed, path, read_file
from aal.errors import AalError

if TYPE_CHECKING:
    from aal.config.compose import Settings
    from aal.labelling.workspace import Documents, Workspace

log = logging.getLogger(__name__)

DEMO_WORKSPACE = Path("outputs/demo-workspace")
DEFAULTS = {"mode": "label", "overrides": [], "guidelines": "", "check_share": 0.1}


def run(arguments: list[str]) -> None:
    options = _parse(arguments)

    from aal.labelling.auditor import Auditor
    from aal.labelling.chooser import ActiveChooser
    from aal.labelling.desk import Desk
    from aal.labelling.server import listen, serve
    from aal.labelling.workspace import Workspace, exclusive

    is_demo = options.file is None and options.workspace is None
    folder = DEMO_WORKSPACE if is_demo else options.workspace
    if folder is None:
        raise AalError("Name a folder to keep the answers in, such as --workspace labels.")
    if options.file is None and not is_demo and not Workspace.exists(folder):
        raise AalError(f"{folder} is not a workspace yet. Name the file to label as well.")
    documents = _demo(options) if is_demo else _read(options) if options.file else None
    with exclusive(folder):
        workspace, settings = _open(folder, documents, options)
        log.info("Preparing %s items.", f"{len(workspace.documents.labels):,}")
        make_learner, guard = sitting.learner_maker(workspace, settings), threading.Condition()
        learners = make_learner(), make_learner()
        with listen(options.host, options.port) as listener:
            auditor = Auditor(workspace, learners[0], guard, settings["choices"]["logger"] != "none")
            desk = Desk(workspace, guard, ActiveChooser(workspace, learners[1], guard), [auditor])
            serve(desk, sitting.exporter(workspace, make_learner), listener, options.token, not options.no_browser)
    log.info("\nTo carry on: aal label --workspace %s\nTo export: aal export %s --out labels.csv", folder, folder)


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = Parser("label", __doc__)
    parser.add_argument("words", nargs="*", metavar="FILE | key=value", help="the file, and settings: budget=3600")
    parser.add_argument("--classes", metavar="A,B", help="more can be added on the page")
    parser.add_argument("--check-share", type=float, metavar="SHARE", help="of questions that test the model: 0.1")
    parser.add_argument("--config-dir", type=path, metavar="DIR", help="a folder with options of your own")
    sitting.add_server_options(parser)
    options = parser.parse_intermixed_args(arguments)
    files = [word for word in options.words if "=" not in word or Path(word).exists()]
    if len(files) > 1:
        parser.error(f"one file can be labelled at a time, not {' and '.join(files)}")
    options.file = path(files[0]) if files else None
    options.overrides = [word for word in options.words if word not in files]
    options.classes = listed(options.classes)
    return options


def _open(folder: Path, documents: Documents | None, options: argparse.Namespace) -> tuple[Workspace, Settings]:
    """Settings are tried out before they are stored, so that a typing mistake does not stay in the workspace."""
    from aal.config.assemble import check_pool_learner
    from aal.labelling.workspace import Workspace

    workspace = sitting.resume(folder, "label", documents) if documents is None or Workspace.exists(folder) else None
    documents = documents if workspace is None else workspace.documents
    assert documents is not None
    stored: dict[str, Any] = DEFAULTS if workspace is None else workspace.book.settings
    overrides = list({word.partition("=")[0]: word for word in [*stored["overrides"], *options.overrides]}.values())
    settings = sitting.learner_settings(documents, overrides, options.config_dir)
    check_pool_learner(settings)
    classes = list(dict.fromkeys([*options.classes, *sorted(set(filter(None, documents.labels)))]))
    wanted = {"overrides": overrides, "budget": settings["budget"], "classes": classes, **sitting.guidelines(options)}
    if options.check_share is not None:
        wanted["check_share"] = checks.number("--check-share", options.check_share, 0, 1)
    if workspace is None:
        return Workspace.create(folder, documents, stored | wanted, options.file), settings
    if changes := {key: value for key, value in wanted.items() if value != stored[key]}:
        workspace.record("settings", "", **changes)
    return workspace, settings


def _read(options: argparse.Namespace) -> Documents:
    from aal.data.files import columns
    from aal.data.files.labels import read_labels
    from aal.data.files.table import plain
    from aal.labelling.workspace import Documents

    table, texts = read_file(options, *filter(None, [options.label]))
    classes = set(map(plain, options.classes))
    if options.label is None and classes:
        label = columns.column_with_classes(table, classes, texts)
    else:
        label = columns.named_label_column(table, options.label, texts)
    labels = [None] * len(table.rows) if label is None else read_labels(table, label, options.classes)
    if chosen := columns.text_columns(table, texts, label):
        items: Any = columns.documents(table, chosen)
    else:
        items = columns.numbers(table, chosen := columns.numeric_columns(table, (), label), options.decimal)
    if label is None:
        table.notes.append("No column is taken as labels. If one has some, name it with --label.")
    elif classes and (others := sorted(set(filter(None, labels)) - set(options.classes))):
        table.notes.append(f"These labels become classes too: {', '.join(others)}.")
    log.info("\n  ".join([f"{table.name}:", *table.notes]))
    return Documents(table, items, tuple(table.columns[n] for n in chosen) if table.has_header else (), list(labels))


def _demo(options: argparse.Namespace) -> Documents:
    from aal.data.demo import Demo
    from aal.data.files.table import Table
    from aal.labelling.workspace import Documents

    demo = Demo().load()
    log.info("No file is named, so this is the demo. For your own: aal label FILE --workspace DIR --classes a,b")
    options.classes = [*demo.classes, *options.classes]
    table = Table(demo.description, ["text"], [[text] for text in demo.items], [])
    return Documents(table, demo.items, ("text",), [None] * len(demo.items))
