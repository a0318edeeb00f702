"""Time a person on snippets of each size, from a labelled file. With --workspace alone, carry on."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from aal.cli import workspaces
from aal.cli.arguments import Parser, listed, path, read_files
from aal.errors import AalError
from aal.utils import checks

if TYPE_CHECKING:
    from aal.io.extract import FileItems
    from aal.storage.workspace import Workspace

DEFAULTS = {"sizes": "10,25,50,75,100", "per_class": 20, "seed": 0}


def run(arguments: list[str]) -> None:
    parser = Parser("study", __doc__)
    parser.add_argument("file", type=path, nargs="?")
    parser.add_argument("--sizes", help="in words, and whole documents as well: 10,25,50,75,100")
    parser.add_argument("--per-class", type=int, metavar="N", help="documents for each class and size: 20")
    parser.add_argument("--seed", type=int, metavar="N")
    workspaces.add_server_options(parser)
    options = parser.parse_args(arguments)
    if (folder := options.workspace) is None:
        parser.error("name a folder to keep the answers in, such as --workspace study")

    from aal.app.server import listen, serve
    from aal.app.service import Service
    from aal.app.study import Study
    from aal.config.learning import Learning
    from aal.learners.team import Team
    from aal.storage.workspace import Workspace, exclusive

    if options.file is None and not Workspace.exists(folder):
        raise AalError(f"{folder} is not a workspace yet. Name a labelled file as well.")
    source, guidelines = _read(options) if options.file else None, workspaces.guidelines(options)
    typed = {name: value for name in DEFAULTS if (value := vars(options)[name]) is not None}
    with exclusive(folder), listen(options.host, options.port) as listener:
        if source is None or Workspace.exists(folder):
            workspace = workspaces.reopen(folder, "study", (lambda own: source) if source else None, [options.file])
            _refuse_another_plan(workspace, typed)
            learning = Learning.of(workspace)
        else:
            learning = Learning.new(source.items, [], None)
            settings = _settings(source, DEFAULTS | typed) | {"learner": learning.assembler.stored}
            workspace = Workspace.create(folder, source, settings | guidelines, options.file)
        workspace.start_writing({"learner": learning.assembler.stored, **guidelines})
        workspace.note_inputs(options.file, options.guidelines)
        service = Service(workspace, Study(workspace, Team()))
        serve(service, None, listener, options.token, not options.no_browser)


def _settings(source: FileItems, design: dict[str, Any]) -> dict[str, Any]:
    from aal.app.study import make_plan

    sizes = checks.sizes("--sizes", [int(size) if size.isdecimal() else size for size in listed(design["sizes"])])
    per_class, seed = (
        checks.whole_number("--per-class", design["per_class"]),
        checks.whole_number("--seed", design["seed"], 0),
    )
    plan = [list(question) for question in make_plan(source, sizes, per_class, seed)]
    fixed = {"mode": "study", "budget": None, "check_share": 0, "guidelines": ""}
    return fixed | {"classes": source.classes, "design": design, "plan": plan}


def _refuse_another_plan(workspace: Workspace, typed: dict[str, Any]) -> None:
    design = workspace.settings.get("design", DEFAULTS) | typed
    if typed and _settings(workspace.source, design)["plan"] != workspace.settings["plan"]:
        flags = " and ".join(f"--{name.replace('_', '-')}" for name in typed)
        raise AalError(
            f"{workspace.folder} is a study with other questions than {flags} would give. To carry on, leave that "
            "out. To start a new study, choose another --workspace."
        )


def _read(options: argparse.Namespace) -> FileItems:
    from aal.io.extract import Wanted, labelled_items

    table, texts = read_files([options.file], options, *filter(None, [options.label]))
    source = labelled_items(table, Wanted(texts, label=options.label, kind="text", needs_labels=True))
    if len(source.classes) < 2:
        raise AalError("A study needs true labels of two or more classes. Name their column with --label.")
    return source
