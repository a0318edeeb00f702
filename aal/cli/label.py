"""Label documents in the browser. With --workspace alone, carry on; with no arguments, try the demo."""

from __future__ import annotations

import argparse
import logging
import threading
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aal import checks
from aal.cli import workspaces
from aal.cli.arguments import Parser, listed, path, read_file
from aal.errors import AalError

if TYPE_CHECKING:
    from aal.data.files.extract import FileItems
    from aal.labelling.service import Service
    from aal.labelling.workspace import Workspace

log = logging.getLogger(__name__)

DEMO_WORKSPACE = Path("outputs/demo-workspace")
DEFAULTS = {"mode": "label", "guidelines": "", "check_share": 0.1}


def run(arguments: list[str]) -> None:
    options = _parse(arguments)

    from aal.labelling.server import listen, serve
    from aal.labelling.workspace import Workspace, exclusive

    is_demo = options.file is None and options.workspace is None
    folder = DEMO_WORKSPACE if is_demo else options.workspace
    if folder is None:
        raise AalError("Name a folder to keep the answers in, such as --workspace labels.")
    if options.file is None and not is_demo and not Workspace.exists(folder):
        raise AalError(f"{folder} is not a workspace yet. Name the file to label as well.")
    source = _demo(options) if is_demo else _read(options) if options.file else None
    with exclusive(folder), listen(options.host, options.port) as listener:
        workspace, learning = _open(folder, source, options)
        export = partial(learning.export, workspace)
        serve(make_service(workspace, learning), export, listener, options.token, not options.no_browser)
    log.info("\nTo carry on: aal label --workspace %s\nTo export: aal export %s --out labels.csv", folder, folder)


def make_service(workspace: Workspace, learning: workspaces.Learning) -> Service:
    from aal.labelling.reviewer import Reviewer
    from aal.labelling.service import Service
    from aal.learners.random_checks import RandomChecks

    source, assembler, lock = workspace.source, learning.assembler, threading.Lock()
    known = [item for item, label in enumerate(source.labels) if label is not None]
    random_checks = RandomChecks(source.items, workspace.settings["check_share"], known)
    learner = assembler.page_learner(learning.pool, workspace.log, random_checks)
    reviewer = Reviewer(workspace, learner, lock, assembler.settings.choices["logger"] != "none")
    return Service(workspace, learner, lock, [reviewer], learning.pool.encoding)


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = Parser("label", __doc__)
    parser.add_argument("words", nargs="*", metavar="FILE | key=value", help="the file, and settings: budget=3600")
    parser.add_argument("--classes", metavar="A,B", help="more can be added on the page")
    parser.add_argument("--describe", type=path, metavar="FILE", help="a line for each class: name: description")
    parser.add_argument("--check-share", type=float, metavar="SHARE", help="of questions that test the model: 0.1")
    parser.add_argument("--config-dir", type=path, metavar="DIR", help="a folder with options of your own")
    workspaces.add_server_options(parser)
    options = parser.parse_intermixed_args(arguments)
    files = [word for word in options.words if "=" not in word or Path(word).exists()]
    if len(files) > 1:
        parser.error(f"one file can be labelled at a time, not {' and '.join(files)}")
    options.file = path(files[0]) if files else None
    options.overrides = [word for word in options.words if word not in files]
    options.classes = listed(options.classes)
    return options


def _open(folder: Path, source: FileItems | None, options: argparse.Namespace) -> tuple[Workspace, workspaces.Learning]:
    """Settings are tried out before they are stored, so that a mistake does not stay in the workspace."""
    from aal.data.files.descriptions import read_descriptions
    from aal.events import Described, event_in
    from aal.goals.find import Find
    from aal.labelling.workspace import Workspace

    descriptions = {} if options.describe is None else read_descriptions(options.describe)
    workspace = workspaces.reopen(folder, "label", source) if source is None or Workspace.exists(folder) else None
    source = source if workspace is None else workspace.source
    assert source is not None
    learning = workspaces.Learning(
        source, workspace, options.overrides, options.config_dir, source.items.kind == "text"
    )
    assembler, classes = learning.assembler, list(dict.fromkeys([*options.classes, *source.classes]))
    wanted: dict[str, Any] = {"learner": assembler.stored, "budget": assembler.settings.budget, "classes": classes}
    wanted |= workspaces.guidelines(options)
    if any(word.partition("=")[0] == "check_share" for word in options.overrides):
        wanted["check_share"] = assembler.settings.check_share
    if options.check_share is not None:
        wanted["check_share"] = checks.number("--check-share", options.check_share, 0, 1)
    assembler.check()
    if isinstance(goal := assembler.goal(), Find) and workspace is None:
        classes = wanted["classes"] = goal.completed(classes)
    log.info("Preparing %s items.", f"{len(source.items):,}")
    trial = assembler.simulated_learner(learning.pool, [*(workspace.log.classes if workspace else ()), *classes])
    trial.describe(descriptions)
    trial.state()
    workspace = workspace or Workspace.create(folder, source, DEFAULTS | wanted, options.file)
    workspace.start_writing(wanted)
    for entry in trial.log.entries:
        if isinstance(event := event_in(entry, source.items), Described):
            workspace.log.record(event)
    return workspace, learning


def _read(options: argparse.Namespace) -> FileItems:
    from aal.data.files.extract import Wanted, labelled_items

    table, texts = read_file(options, *filter(None, [options.label]))
    return labelled_items(table, Wanted(texts, label=options.label, classes=options.classes, decimal=options.decimal))


def _demo(options: argparse.Namespace) -> FileItems:
    from aal.data.demo import Demo
    from aal.data.files.extract import FileItems
    from aal.data.files.table import Table
    from aal.items.kinds import item_set

    demo = Demo().load()
    log.info("No file is named, so this is the demo. For your own: aal label FILE --workspace DIR --classes a,b")
    options.classes = [*demo.classes, *options.classes]
    table = Table(demo.description, ["text"], [[text] for text in demo.items], [])
    return FileItems(table, item_set(demo.items, ["text"]), [None] * len(demo.items))
