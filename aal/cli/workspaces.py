"""What `label`, `study` and `export` share: a workspace's settings and features, and the server's options."""

from __future__ import annotations

import argparse
import logging
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from aal.cli.arguments import Parser, path
from aal.errors import AalError

if TYPE_CHECKING:
    from aal.data.files.extract import FileItems
    from aal.features.pool import Pool
    from aal.labelling.workspace import Workspace
    from aal.learners.predictor import Predictor

log = logging.getLogger(__name__)

EXPORT_SECONDS = 10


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


def reopen(folder: Path, mode: str, given: FileItems | None) -> Workspace:
    """Open a workspace, and refuse a file that is not the one it was made from."""
    from aal.cache import fingerprint
    from aal.labelling.workspace import Workspace

    workspace = Workspace.open(folder)
    if (found := workspace.settings["mode"]) != mode:
        raise AalError(f"{folder} belongs to aal {found}. Carry on with that command, or choose another --workspace.")
    own = workspace.source
    if given and fingerprint(given.items.values, given.labels) != fingerprint(own.items.values, own.labels):
        raise AalError(
            f"{folder} holds other documents or labels than {given.table.name} has now. To carry on with its own "
            "copy, leave out the file. To start afresh, choose another --workspace."
        )
    log.info("Carrying on in %s, which has %s answers.", folder, f"{len(workspace.log.answered):,}")
    return workspace


class Learning:
    """The settings that a workspace learns with, and its features, which are fitted on first use."""

    def __init__(
        self,
        source: FileItems,
        workspace: Workspace | None,
        overrides: Sequence[str],
        config_dir: Path | None,
        pretrained: bool = False,
    ) -> None:
        """`pretrained` says whether that is the default of a new workspace."""
        import torch

        from aal.config import format_1, stored
        from aal.config.assemble import Assembler, pool_settings

        stored.refuse_code(overrides)
        self.items = source.items
        if workspace is None:
            settings = pool_settings(overrides, config_dir, pretrained)
        else:
            own = workspace.settings.get("learner") or format_1.workspace_settings(
                workspace.settings["overrides"], self.items.kind, config_dir
            )
            settings = stored.changed(own, overrides, config_dir)
        self.assembler = Assembler.for_pool(settings, self.items.kind, config_dir)
        torch.set_num_threads(settings.threads)

    @cached_property
    def pool(self) -> Pool:
        return self.assembler.pool(self.items)

    def predictor(self, workspace: Workspace, waits: bool = False) -> Predictor | None:
        """Return None if there is nothing to go by. Without `waits`, the encoder gets only a few seconds."""
        labels = workspace.log.labels
        if not labels.targets and not (self.assembler.settings.names or any(labels.descriptions.values())):
            return None
        if self.pool.encoding and not waits:
            self.pool.encoding.work(list(labels.targets), EXPORT_SECONDS)
        student = self.assembler.student(self.pool, waits)
        predictor = student.predictor(labels)
        return predictor if student.has_evidence else None

    def export(self, served: Workspace, out: Path) -> None:
        """Read the journal afresh, so that the server need not pause."""
        from aal.labelling.export import export
        from aal.labelling.workspace import Workspace

        workspace = Workspace(served.folder, served.source)
        export(workspace, self.predictor(workspace), out, self.assembler.goal())
