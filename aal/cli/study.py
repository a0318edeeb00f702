"""Time a person on snippets of each size, from a labelled file. With --workspace alone, carry on."""

from __future__ import annotations

import argparse
import threading
from functools import partial
from typing import TYPE_CHECKING, Any

from aal import checks
from aal.cli import workspaces
from aal.cli.arguments import Parser, listed, path, read_file
from aal.errors import AalError

if TYPE_CHECKING:
    from aal.data.files.extract import FileItems


def run(arguments: list[str]) -> None:
    parser = Parser("study", __doc__)
    parser.add_argument("file", type=path, nargs="?")
    parser.add_argument("--sizes", default="10,25,50,75,100", help="in words; whole documents are shown as well")
    parser.add_argument("--per-class", type=int, default=20, metavar="N", help="documents for each class and size: 20")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    workspaces.add_server_options(parser)
    options = parser.parse_args(arguments)
    if (folder := options.workspace) is None:
        parser.error("name a folder to keep the answers in, such as --workspace study")

    from aal.labelling.server import listen, serve
    from aal.labelling.service import Service
    from aal.labelling.study import Study
    from aal.labelling.workspace import Workspace, exclusive

    if options.file is None and not Workspace.exists(folder):
        raise AalError(f"{folder} is not a workspace yet. Name a labelled file as well.")
    source = _read(options) if options.file else None
    with exclusive(folder), listen(options.host, options.port) as listener:
        if source is None or Workspace.exists(folder):
            workspace = workspaces.reopen(folder, "study", source)
            learning = workspaces.Learning(workspace.source, workspace, [], None)
        else:
            learning = workspaces.Learning(source, None, [], None)
            settings = _settings(source, options) | {"learner": learning.assembler.stored}
            workspace = Workspace.create(folder, source, settings, options.file)
        workspace.start_writing({"learner": learning.assembler.stored})
        service = Service(workspace, Study(workspace), threading.Lock(), [])
        serve(service, partial(learning.export, workspace), listener, options.token, not options.no_browser)


def _settings(source: FileItems, options: argparse.Namespace) -> dict[str, Any]:
    from aal.labelling.study import make_plan

    sizes = checks.sizes("--sizes", [int(size) if size.isdecimal() else size for size in listed(options.sizes)])
    per_class, seed = (
        checks.whole_number("--per-class", options.per_class),
        checks.whole_number("--seed", options.seed, 0),
    )
    return {
        "mode": "study",
        "classes": source.classes,
        "plan": make_plan(source, sizes, per_class, seed),
        "budget": None,
        "check_share": 0,
        "guidelines": "",
        **workspaces.guidelines(options),
    }


def _read(options: argparse.Namespace) -> FileItems:
    from aal.data.files.extract import Wanted, labelled_items

    table, texts = read_file(options, *filter(None, [options.label]))
    source = labelled_items(table, Wanted(texts, label=options.label, kind="text", needs_labels=True))
    if len(source.classes) < 2:
        raise AalError("A study needs true labels of two or more classes. Name their column with --label.")
    return source
