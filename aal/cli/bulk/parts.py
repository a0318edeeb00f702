"""A folder of parts, and which of them are finished."""

from __future__ import annotations

import hashlib
import logging
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from aal.cli.bulk.request import Request
from aal.cli.bulk.workers import Classifying
from aal.errors import AalError, NoRowsError
from aal.io.folders import parts_in
from aal.io.table import counted
from aal.io.write import SUFFIXES
from aal.storage.cache import fingerprint
from aal.utils.files import write_text

log = logging.getLogger(__name__)


class Part(NamedTuple):
    source: Path
    out: Path
    stamp: str
    """It changes with the model, the options and the source."""

    @property
    def receipt(self) -> Path:
        return self.out.with_name(f".{self.out.name}.finished")

    def as_it_stands(self) -> str:
        return f"{self.stamp} {self.out.stat().st_size if self.out.is_file() else 'none'}"

    def is_finished(self) -> bool:
        return self.receipt.is_file() and self.receipt.read_bytes() == self.as_it_stands().encode()


def unfinished(request: Request, folder: Path, out: Path) -> list[Part]:
    if not (names := parts_in(folder)):
        raise AalError(f"{folder} is no folder of tables, so it gives one file. End --out in {', '.join(SUFFIXES)}.")
    if out.resolve().is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(out.resolve()):
        raise AalError(f"{out} and {folder} lie in each other, so outputs would mix with inputs. Choose another --out.")
    with request.model_file.open("rb") as model:
        asked = (
            hashlib.file_digest(model, "sha256").hexdigest(),
            request.text,
            request.hints,
            request.verbatim,
            request.min_confidence,
            request.explains,
        )
    parts = []
    for name in names:
        facts = (source := (folder / name).absolute()).stat()
        parts.append(
            Part(source, out.absolute() / _written(name), fingerprint(asked, facts.st_size, facts.st_mtime_ns))
        )
    if twice := [path for path, count in Counter(part.out for part in parts).items() if count > 1]:
        raise AalError(f"Two parts would both be written to {twice[0]}. Remove or rename one.")
    waiting = [part for part in parts if not part.is_finished()]
    if len(waiting) < len(parts):
        log.info(
            "Skipping %s of %s, which are finished.", f"{len(parts) - len(waiting):,}", counted(len(parts), "part")
        )
    return waiting


def classify_parts(request: Request, parts: list[Part], processes: int = 1) -> None:
    """A faulty part does not hold up the others."""
    faults = []
    with Classifying(request, processes) as classifying:
        for part in parts:
            try:
                _finish(part, classifying)
            except AalError as error:
                log.error("%s is not finished. %s", part.source.name, error)
                faults.append(f"{part.source}: {error}")
    if faults:
        raise AalError(
            f"{len(faults):,} of {counted(len(parts), 'part')} failed, and a rerun does only those. {faults[0]}"
        )


def _finish(part: Part, classifying: Classifying) -> None:
    part.receipt.unlink(missing_ok=True)
    try:
        classifying.file(part.source, part.out)
    except NoRowsError:
        log.info("%s has no rows.", part.source.name)
        part.out.unlink(missing_ok=True)
    write_text(part.receipt, part.as_it_stands())


def _written(name: Path) -> Path:
    """A part keeps its format if aal writes that, but Parquet becomes JSON Lines."""
    name = name.with_suffix("") if name.suffix.lower() == ".gz" else name
    return name if name.suffix.lower() in set(SUFFIXES) - {".parquet"} else name.with_suffix(".jsonl")
