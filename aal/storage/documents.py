"""A workspace's own copy of its first rows. Those of a large file are in files of their own, and stay on disk."""

from __future__ import annotations

import gzip
import json
import uuid
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from aal.annotations.events import as_stored, from_stored
from aal.errors import AalError
from aal.io.extract import FileItems
from aal.io.table import Style, Table
from aal.io.values import Joined
from aal.items.kinds import stored_item_set
from aal.storage import migrations
from aal.utils.files import atomic_path
from aal.utils.spool import Blocks, Spool, spooled

DOCUMENTS, BLOCKS = "documents.json.gz", "documents-*.jsonl"


def write_documents(folder: Path, source: FileItems) -> None:
    table, values = source.table, source.items.stored()
    files: dict[Blocks, str] = {}
    stored = {
        "name": table.name,
        "columns": table.columns,
        "style": vars(table.style),
        "rows": _kept(folder, table.rows, files),
        "items": _kept(
            folder, spooled(map(np.ndarray.tolist, values)) if isinstance(values, np.ndarray) else values, files
        ),
        "kind": source.items.kind,
        "item_columns": source.items.columns,
        "labels": list(map(as_stored, source.labels)),
        "multi_label": source.multi_label,
    }
    with atomic_path(folder / DOCUMENTS) as scratch:
        scratch.write_bytes(gzip.compress(json.dumps(stored, default=str).encode(), compresslevel=1, mtime=0))
    for path in folder.glob(BLOCKS):
        with suppress(OSError):
            if path.name not in files.values() and len(path.stem) == len("documents-") + 32:
                path.unlink()


def read_documents(folder: Path) -> FileItems:
    try:
        stored = json.loads(gzip.decompress((folder / DOCUMENTS).read_bytes()))
        rows, values = _opened(folder, stored["rows"]), _opened(folder, stored["items"])
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise AalError(f"Cannot read {folder / DOCUMENTS}: {error}. Restore it from a copy.") from error
    stored = migrations.documents(stored, values)
    style = Style(**stored["style"])
    table = Table(stored["name"], stored["columns"], rows, range(1, len(rows) + 1), style=style)
    items = stored_item_set(values, stored["item_columns"], stored["kind"])
    return FileItems(table, items, list(map(from_stored, stored["labels"])), None, stored["multi_label"])


def _kept(folder: Path, values: Any, files: dict[Blocks, str]) -> Any:
    """Return a short list as it is, and for a long one where it is. `files` has the blocks that are written."""
    if not isinstance(values := values if isinstance(values, Spool) else spooled(values), Spool):
        return values
    if (blocks := values.blocks) not in files:
        files[blocks] = BLOCKS.replace("*", uuid.uuid4().hex)
        with atomic_path(folder / files[blocks]) as scratch:
            blocks.copy_to(scratch)
    place = {"file": files[blocks], "starts": blocks.starts.tolist(), "offsets": blocks.offsets.tolist()}
    return place | (
        {"joined": values.view.columns, "tidies": values.view.tidies} if isinstance(values.view, Joined) else {}
    )


def _opened(folder: Path, kept: Any) -> Any:
    if isinstance(kept, list):
        return kept
    path = folder / Path(kept["file"]).name
    if path.stat().st_size != kept["offsets"][-1]:
        raise ValueError(f"{path.name} beside it has not the size that it was written with")
    view = Joined(kept["joined"], migrations.rows_on_disk(kept)["tidies"]) if "joined" in kept else None
    return Spool(Blocks(path.open("rb"), kept["starts"], kept["offsets"]), view=view)
