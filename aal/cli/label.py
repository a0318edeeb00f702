"""Label documents, rows or photos in the browser. With --workspace alone, carry on; with no arguments, try the demo."""

from __future__ import annotations

import argparse
import logging
import os
import re
import shlex
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aal.cli import workspaces
from aal.cli.arguments import Parser, listed, named_columns, path
from aal.cli.program import as_typed, messages_apart
from aal.cli.reading import add_column_options, read_source
from aal.errors import AalError
from aal.utils import checks

if TYPE_CHECKING:
    from aal.config.learning import Learning
    from aal.io.extract import FileItems
    from aal.storage.workspace import Workspace

log = logging.getLogger(__name__)

DEMO_WORKSPACE = Path("outputs/demo-workspace")


def run(arguments: list[str]) -> None:
    options = _parse(arguments)

    from aal.app.server import listen, serve
    from aal.cli.live import Live
    from aal.storage.workspace import Workspace, exclusive

    is_demo = options.file is None and options.workspace is None and not options.stream
    folder = DEMO_WORKSPACE if is_demo else options.workspace
    if folder is None:
        raise AalError("Name a folder to keep the answers in, such as --workspace labels.")
    if options.file is None and not (is_demo or options.stream or Workspace.exists(folder)):
        raise AalError(f"{folder} is not a workspace yet. Name the file to label as well.")
    with ExitStack() as closing:
        closing.enter_context(messages_apart(str(options.out) == "-"))
        live = Live(options) if options.stream else None
        read = partial(_demo if is_demo else read_source, options) if is_demo or options.file else None
        source = None if Workspace.exists(folder) else live.source() if live else read(None) if read else None
        closing.enter_context(exclusive(folder))
        listener = closing.enter_context(listen(options.host, options.port))
        workspace, learning = _open(folder, source, read, options)
        service = live.service(workspace, learning, closing) if live else learning.service(workspace)
        serve(service, partial(learning.download, workspace), listener, options.token, not options.no_browser)
    if str(options.out) == "-":
        return
    quoted = shlex.quote(str(folder))
    again = f"{shlex.quote(str(live.file))} --stream " if live and live.file else "--stream " * bool(live)
    again += f"--out {shlex.quote(str(options.out))} " if options.out else ""
    log.info(
        "%s",
        as_typed(
            f"\nTo carry on: aal label {again}--workspace {quoted}\nTo export: aal export {quoted} --out labels.csv"
        ),
    )


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = Parser("label", __doc__)
    parser.add_argument("words", nargs="*", metavar="FILE | key=value", help="the files, and settings: budget=3600")
    add_column_options(parser)
    parser.add_argument("--describe", type=path, metavar="FILE", help="a line for each class: name: description")
    parser.add_argument("--check-share", type=float, metavar="SHARE", help="of questions that test the model: 0.1")
    parser.add_argument("--overlap", type=float, metavar="SHARE", help="of answers that a second person gives too: 0")
    parser.add_argument("--show", metavar="COL,COL", help="columns to show beside the text, or none")
    parser.add_argument(
        "--highlight", metavar="WORDS", help="to mark for and against, as sleep*,insomnia,-mice; or none"
    )
    parser.add_argument("--config-dir", type=path, metavar="DIR", help="a folder with options of your own")
    live = "follow the file as it grows, or - for standard input, or with no file what is sent to POST /api/items"
    parser.add_argument("--stream", action="store_true", help=live)
    parser.add_argument("--out", type=path, metavar="FILE", help="with --stream, add each row's prediction to it, or -")
    workspaces.add_server_options(parser)
    if "--highlight" in arguments[:-1] and not arguments[(at := arguments.index("--highlight")) + 1].startswith("--"):
        arguments = [*arguments[:at], "=".join(arguments[at : at + 2]), *arguments[at + 2 :]]  # -mice is no option.
    options = parser.parse_intermixed_args(arguments)
    files = [word for word in options.words if _is_a_file(word)]
    if len(files) > 1 and options.stream:
        parser.error(f"a feed is one file, not {' and '.join(files)}")
    if not options.stream and (options.out or "-" in files):
        parser.error("standard input and --out are for a live feed, so add --stream")
    if options.out and str(options.out) != "-" and options.out.suffix.lower() != ".jsonl":
        parser.error("a feed's predictions are written as JSON Lines, so end --out in .jsonl")
    options.files = list(map(path, files))
    options.file = next(iter(options.files), None)
    options.overrides = [word for word in options.words if word not in files]
    options.classes = listed(options.classes)
    return options


def _is_a_file(word: str) -> bool:
    """A setting has an equals sign, or removes a key as ~key does. It may be longer than any file's name."""
    return os.path.exists(os.path.expanduser(word)) or not ("=" in word or re.fullmatch(r"~[\w.@]+", word))  # noqa: PTH110, PTH111


def _open(
    folder: Path, source: FileItems | None, read: workspaces.Read | None, options: argparse.Namespace
) -> tuple[Workspace, Learning]:
    """Everything is tried out before anything is stored, so that a mistake does not stay in the workspace."""
    from aal.annotations.event_log import EventLog
    from aal.annotations.events import ClassAdded
    from aal.cli.first_events import first_events
    from aal.config.learning import Learning
    from aal.records import MAX_CLASSES
    from aal.storage.workspace import DEFAULTS, Workspace

    if source is None or Workspace.exists(folder):
        workspace = workspaces.reopen(folder, "label", read, options.files)
        source, known = workspace.source, workspace.log
        if options.multi_label and not source.multi_label:
            raise AalError(
                f"{folder} has one class an item. To go on with tags, export it and start another workspace."
            )
        learning = Learning.of(workspace, options.overrides, options.config_dir)
    else:
        workspace, known = None, EventLog(source.items, source.multi_label)
        learning = Learning.new(source.items, options.overrides, options.config_dir, source.multi_label)
    wanted = _settings(source, learning, options)
    if workspace is not None and options.suggest is None and not known.scheme.suggestions.codes:
        options.suggest = workspace.settings["suggest"]  # It was stopped between storing the name and the labels.
    classes, events = first_events(source, known, learning.assembler.goal(), options)
    log.info("Preparing %s items.", f"{len(source.items):,}")
    former = [name for name, now in known.scheme.successors.items() if now is not None]
    if not options.stream:
        learning.try_out(source, [*classes, *former][:MAX_CLASSES])  # The settings may go by a former name.
    if workspace is None:
        first = {"classes": classes, "label": source.label_column or options.label}
        workspace = Workspace.create(folder, source, DEFAULTS | wanted | first, options.file)
    with workspace.turn():
        workspace.start_writing(wanted)
        workspace.note_inputs(*options.files, options.describe, options.guidelines)
        for event in events:
            if not (isinstance(event, ClassAdded) and event.name in workspace.log.classes):
                workspace.log.record(event)
    return workspace, learning


def _settings(source: FileItems, learning: Learning, options: argparse.Namespace) -> dict[str, Any]:
    settings = learning.assembler.settings
    wanted: dict[str, Any] = {"learner": learning.assembler.stored, "budget": settings.budget}
    wanted |= workspaces.guidelines(options)
    if any(word.partition("=")[0] == "check_share" for word in options.overrides):
        wanted["check_share"] = settings.check_share
    if options.check_share is not None:
        wanted["check_share"] = checks.number("--check-share", options.check_share, 0, 1)
    if options.overlap is not None:
        wanted["overlap"] = checks.number("--overlap", options.overlap, 0, 1)
    if options.suggest is not None:
        wanted["suggest"] = next(iter(named_columns(source.table, options.suggest)), None)
    if options.highlight is not None:
        wanted["highlight"] = [] if options.highlight == "none" else listed(options.highlight)
    if options.show is not None:
        wanted["show"] = named_columns(source.table, options.show)
    return wanted


def _demo(options: argparse.Namespace, own: FileItems | None) -> FileItems:
    from aal.data.demo import Demo
    from aal.io.extract import FileItems
    from aal.io.table import Table
    from aal.items.kinds import item_set

    demo = Demo().load()
    log.info("No file is named, so this is the demo. For your own: aal label FILE --workspace DIR --classes a,b")
    options.classes = [*demo.classes, *options.classes]
    table = Table(demo.description, ["text"], [[text] for text in demo.items], [])
    return FileItems(table, item_set(demo.items, ["text"]), [None] * len(demo.items), None, options.multi_label)
