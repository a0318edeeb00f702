"""What `label`, `study` and `export` share: a workspace's learner, and the server's options."""

from __future__ import annotations

import argparse
import logging
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from aal.cli.arguments import Parser, path
from aal.errors import AalError

if TYPE_CHECKING:
    from aal.config.compose import Settings
    from aal.labelling.workspace import Documents, Workspace
    from aal.learners.pool import PoolLearner

log = logging.getLogger(__name__)


def add_server_options(parser: Parser) -> None:
    parser.add_argument("--workspace", type=path, metavar="DIR", help="where the documents and answers are kept")
    parser.add_argument("--label", metavar="COL", help="the column with labels, or none")
    parser.add_argument("--guidelines", type=path, metavar="FILE", help="a text file to show beside the questions")
    parser.add_argument("--port", type=int, metavar="N", help="by default 8765, or any free one")
    parser.add_argument("--host", default="127.0.0.1", help="any address but loopback needs the token")
    parser.add_argument("--token", default=os.environ.get("AAL_TOKEN"), help="by default AAL_TOKEN, or a random one")
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")
    parser.add_file_options()


def guidelines(options: argparse.Namespace) -> dict[str, str]:
    from aal.data.files.content import decoded

    if options.guidelines is None:
        return {}
    if not options.guidelines.is_file():
        raise AalError(f"There is no file {options.guidelines}. --guidelines takes a text file.")
    return {"guidelines": decoded(options.guidelines.read_bytes(), options.guidelines.name, None, [])}


def resume(folder: Path, mode: str, given: Documents | None) -> Workspace:
    """Open a workspace, and refuse a file that is not the one it was made from."""
    from aal.cache import fingerprint
    from aal.labelling.workspace import Workspace

    workspace = Workspace.open(folder)
    if (found := workspace.book.settings["mode"]) != mode:
        raise AalError(f"{folder} belongs to aal {found}. Carry on with that command, or choose another --workspace.")
    own = workspace.documents
    if given is not None and fingerprint(given.items, given.labels) != fingerprint(own.items, own.labels):
        raise AalError(
            f"{folder} holds other documents or labels than {given.table.name} has now. To carry on with its own "
            "copy, leave out the file. To start afresh, choose another --workspace."
        )
    log.info("Carrying on in %s, which has %s answers.", folder, f"{len(workspace.book.answered):,}")
    return workspace


def learner_settings(documents: Documents, overrides: list[str], config_dir: Path | None) -> Settings:
    from aal.config.assemble import pool_settings
    from aal.records import kind_of

    for override in overrides:
        # Overrides are kept in the workspace, and opening someone else's must not run code of their choosing.
        if "_target_" in override or "${" in override:
            raise AalError(f"{override} cannot be kept in a workspace. Put it in a YAML file, and use --config-dir.")
    return pool_settings(overrides, kind_of(documents.items), config_dir)


def learner_maker(workspace: Workspace, settings: Settings) -> Callable[[], PoolLearner]:
    """Return a function that makes learners. They share the features, which are fitted on first use."""
    import torch

    from aal.config.assemble import make_pool, make_pool_learner

    torch.set_num_threads(settings["threads"])
    documents = workspace.documents
    pool = cache(lambda: make_pool(settings, documents.items, documents.columns))
    return lambda: make_pool_learner(settings, pool(), workspace.book.classes)


def exporter(workspace: Workspace, make_learner: Callable[[], PoolLearner]) -> Callable[[Path], int]:
    from aal.labelling.book import Book
    from aal.labelling.export import export

    return lambda out: export(workspace.documents, Book(workspace.journal.read()), make_learner(), out)
