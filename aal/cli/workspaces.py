"""What `label` and `study` share: the server's options, and opening a workspace again."""

from __future__ import annotations

import argparse
import logging
import operator
import os
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from aal.cli.arguments import Parser, path
from aal.errors import AalError

if TYPE_CHECKING:
    from aal.io.extract import FileItems
    from aal.storage.workspace import Workspace

log = logging.getLogger(__name__)

Read: TypeAlias = "Callable[[FileItems | None], FileItems]"
"""Reads the file that the user named, given the workspace's copy of it if there is one."""


def add_server_options(parser: Parser) -> None:
    parser.add_argument("--workspace", type=path, metavar="DIR", help="where the documents and answers are kept")
    parser.add_argument("--label", metavar="COL", help="the column with labels, or none")
    parser.add_argument("--guidelines", type=path, metavar="FILE", help="a text file to show beside the questions")
    parser.add_argument("--port", type=int, metavar="N", help="by default 8765, or any free one")
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to other machines")
    parser.add_argument(
        "--token", default=os.environ.get("AAL_TOKEN"), help="by default AAL_TOKEN, or the workspace's own"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")
    parser.add_file_options()


def guidelines(options: argparse.Namespace) -> dict[str, str]:
    from aal.io.content import Content

    if options.guidelines is None:
        return {}
    if not options.guidelines.is_file():
        raise AalError(f"There is no file {options.guidelines}. --guidelines takes a text file.")
    return {"guidelines": Content(options.guidelines).whole()}


def reopen(folder: Path, mode: str, read: Read | None, files: list[Path]) -> Workspace:
    """Open a workspace, and refuse a file that is not the one it was made from."""
    from aal.storage.workspace import Workspace

    workspace = Workspace.open(folder)
    if (found := workspace.settings["mode"]) != mode:
        raise AalError(f"{folder} belongs to aal {found}. Carry on with that command, or choose another --workspace.")
    given = read(workspace.first) if read else None
    if given and _has_moved(workspace.first, given):
        log.info("The photos have moved, so their new place is stored.")
        workspace = workspace.with_first(given)
    is_other = given is not None and not _begins_with(workspace.source, given)
    is_earlier = given and is_other and workspace.is_from_an_earlier_reader
    if given and is_earlier and (_is_untouched(workspace, files) or _has_the_cells_of(workspace.first, given)):
        log.warning(
            "%s was read otherwise when %s was made, and that reading stands. To read it as above, choose another "
            "--workspace.",
            given.table.name,
            folder,
        )
    elif given and is_other:
        raise AalError(
            f"{folder} holds other documents or labels than {given.table.name} has now. To carry on with its own "
            f"copy, leave out the file. To take in new rows, use aal add FILE --workspace {folder}. To start afresh, "
            "choose another --workspace."
        )
    log.info("Carrying on in %s, which has %s answers.", folder, f"{len(workspace.log.answered):,}")
    return workspace


def _begins_with(own: FileItems, given: FileItems) -> bool:
    if given.labels != own.labels[: len(given.labels)] or given.items.kind != own.items.kind:
        return False
    return all(map(operator.eq, given.items.keys(), own.items.keys()))


def _is_untouched(workspace: Workspace, files: list[Path]) -> bool:
    if [str(file.resolve()) for file in files] != [workspace.settings["source"]]:
        return False
    return max(path.stat().st_mtime for path in [files[0], *files[0].rglob("*")]) < workspace.journal.read()[0].time


def _has_the_cells_of(own: FileItems, given: FileItems) -> bool:
    """Earlier releases took up to two rows of headings for documents."""
    from aal.storage.additions import settled

    headings, width = len(own.table.rows) - len(given.table.rows), len(own.table.columns)
    pairs = zip(islice(own.table.rows, max(0, headings), None), given.table.rows, strict=False)
    is_whole = headings == 0 or (0 < headings <= 2 and any("of headings" in note for note in given.table.notes))
    return is_whole and all(list(map(settled, then)) == list(map(settled, now[:width])) for then, now in pairs)


def _has_moved(own: FileItems, given: FileItems) -> bool:
    """Whether these are the workspace's photos, by their names and labels, at other paths."""
    if not own.items.kind == given.items.kind == "photo" or own.items.values == given.items.values:
        return False
    names = (
        [Path(cell).name for cell in it.table.texts(it.table.find(next(iter(it.items.columns), 1)))]
        for it in (own, given)
    )
    if next(names) != next(names) or own.labels != given.labels:
        return False
    moved = [old for old, new in zip(own.items.values, given.items.values, strict=True) if old != new]
    return not any(old.is_file() for old in moved)
