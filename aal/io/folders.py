"""A folder of documents or of photos, and the parts in a folder of tables."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from aal.io.content import Content
from aal.io.table import Hints, Record, Table, counted, gathered
from aal.items.pictures import SUFFIXES as PHOTO_SUFFIXES
from aal.utils import limits

NOT_TEXT = {".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ods", ".odt", ".png", ".jpg", ".jpeg", ".gif", ".zip", ".tar"}
NOT_TEXT |= {".gz", ".tgz", ".bz2", ".xz", ".db", ".aal", *PHOTO_SUFFIXES}
TABLES = {".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".ris", ".nbib"}


def parts_in(folder: Path) -> list[Path]:
    """Return the tables in a folder, if that is what it mostly holds. Spark's _SUCCESS and its like do not count."""
    names = [name for name in _files_in(folder) if not name.name.startswith(("_", "~$", "README"))]
    suffixes = [name.with_suffix("").suffix if name.suffix.lower() == ".gz" else name.suffix for name in names]
    # One JSON or text file is often one document, but nobody packs such a file alone.
    parts = [
        name
        for name, suffix in zip(names, suffixes, strict=True)
        if suffix.lower() in TABLES or (suffix != name.suffix and suffix.lower() in (".json", ".txt"))
    ]
    return parts if 2 * len(parts) > len(names) else []


def read_folder(folder: Path, hints: Hints) -> Table:
    """A file's class is the sub-folder that it is in. A file outside the sub-folders is unlabelled."""
    names = _files_in(folder)
    photos = [name for name in names if name.suffix.lower() in PHOTO_SUFFIXES]
    if len(photos) > 2 * (len(names) - len(photos)):
        return _photo_folder(folder.resolve().name, photos, sorted(set(names) - set(photos)))
    others = [name for name in names if name.suffix.lower() in NOT_TEXT]
    names = [name for name in names if name.suffix.lower() not in NOT_TEXT]
    if not hints.any_size:
        limits.BYTES.check(folder.name, sum((folder / name).stat().st_size for name in names))
    guessed: list[str] = []

    def records() -> Iterator[Record]:
        for number, name in enumerate(names, start=1):
            content = Content(folder / name, hints.encoding, str(folder / name))
            limits.RECORD.check(content.name, content.size())
            yield number, [name.as_posix(), content.whole(), _class_of(name)]
            guessed.extend(f"{name}: {note}" for note in content.notes)

    rows, lines = gathered(folder.name, records(), hints)
    notes = [f"Skipped {counted(len(others), 'file')} that are not plain text, such as {name}." for name in others[:1]]
    notes += [f"Guessed the encoding of {counted(len(guessed), 'file')}, such as {first}" for first in guessed[:1]]
    return Table(folder.name, ["file", "text", "label"], rows, lines, notes=notes, form="a folder of documents")


def _files_in(folder: Path) -> list[Path]:
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [name for name in names if not any(part.startswith(".") for part in name.parts)]


def _class_of(name: Path) -> str:
    return name.parts[0] if len(name.parts) > 1 else ""


def _photo_folder(name: str, photos: list[Path], others: list[Path]) -> Table:
    """The paths start with the folder's name, so that an export which is kept beside the folder leads to them."""
    rows = [[f"{name}/{photo.as_posix()}", _class_of(photo)] for photo in photos]
    notes = [f"Skipped {counted(len(others), 'file')} that are not photos, such as {other}." for other in others[:1]]
    return Table(name, ["file", "label"], rows, range(1, len(rows) + 1), notes=notes, form="a folder of photos")
