"""A folder of documents or of photos, and the parts in a folder of tables."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from aal.io.content import Content
from aal.io.references import is_a_search
from aal.io.table import Hints, Record, Table, counted, gathered
from aal.items.pictures import SUFFIXES as PHOTO_SUFFIXES
from aal.utils import limits

NOT_TEXT = {".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ods", ".odt", ".png", ".jpg", ".jpeg", ".gif", ".zip", ".tar"}
NOT_TEXT |= {".gz", ".tgz", ".bz2", ".xz", ".db", ".aal", *PHOTO_SUFFIXES}
REFERENCES = {".ris", ".nbib", ".bib", ".enw", ".ciw"}
TABLES = {".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx", *REFERENCES}
SPLITS = {
    "train",
    "training",
    "test",
    "testing",
    "val",
    "valid",
    "validation",
    "dev",
    "eval",
    "unlabelled",
    "unlabeled",
}
MOST_SEARCHES = 500


def parts_in(folder: Path) -> list[Path]:
    """Return the tables in a folder, if that is what it mostly holds, or the results of searches."""
    names = named_files(folder)
    suffixes = {it: (it.with_suffix("") if it.suffix.lower() == ".gz" else it).suffix.lower() for it in names}
    # One JSON or text file is often one document, but nobody packs such a file alone.
    parts = {
        it for it, end in suffixes.items() if end in TABLES or (end != it.suffix.lower() and end in (".json", ".txt"))
    }
    others = [it for it in names if it not in parts and suffixes[it] not in NOT_TEXT]
    searches = {it for it in others[:MOST_SEARCHES] if is_a_search(_start_of(folder / it))}
    if searches or REFERENCES & set(suffixes.values()):  # Notes and papers are often kept beside those.
        return sorted(parts | searches) if len(parts | searches) >= len(others) - len(searches) else []
    return sorted(parts) if 2 * len(parts) > len(names) else []


def named_files(folder: Path) -> list[Path]:
    """Spark's _SUCCESS and its like do not count."""
    return [name for name in _files_in(folder) if not name.name.startswith(("_", "~$", "README"))]


def _start_of(path: Path) -> str:
    """The tags are ASCII in any encoding, with zeros between them in UTF-16."""
    with path.open("rb") as file:
        return file.read(5_000).decode("ascii", "ignore").replace("\0", "")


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
        for number, (name, label) in enumerate(zip(names, _classes_of(names), strict=True), start=1):
            content = Content(folder / name, hints.encoding, str(folder / name))
            limits.RECORD.check(content.name, content.size())
            yield number, [name.as_posix(), content.whole(), label]
            guessed.extend(f"{name}: {note}" for note in content.notes)

    rows, lines = gathered(folder.name, records(), hints)
    notes = [f"Skipped {counted(len(others), 'file')} that are not plain text, such as {name}." for name in others[:1]]
    notes += [f"Guessed the encoding of {counted(len(guessed), 'file')}, such as {first}" for first in guessed[:1]]
    return Table(folder.name, ["file", "text", "label"], rows, lines, notes=notes, form="a folder of documents")


def _files_in(folder: Path) -> list[Path]:
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [name for name in names if not any(part.startswith(".") for part in name.parts)]


def _classes_of(names: list[Path]) -> list[str]:
    """The folders train/ and test/ are no classes, but hold them."""
    depth = 0
    for level in (0, 1):
        found = {name.parts[level].lower() for name in names if len(name.parts) > level + 1}
        has_more = len(found) > 1 or any(len(name.parts) > level + 2 for name in names)
        if found & {"train", "training"} and found <= SPLITS and has_more:
            depth = level + 1
        if len(found) != 1:
            break
    return [name.parts[depth] if len(name.parts) > depth + 1 else "" for name in names]


def _photo_folder(name: str, photos: list[Path], others: list[Path]) -> Table:
    """The paths start with the folder's name, so that an export which is kept beside the folder leads to them."""
    rows = [[f"{name}/{photo.as_posix()}", label] for photo, label in zip(photos, _classes_of(photos), strict=True)]
    notes = [f"Skipped {counted(len(others), 'file')} that are not photos, such as {other}." for other in others[:1]]
    return Table(name, ["file", "label"], rows, range(1, len(rows) + 1), notes=notes, form="a folder of photos")
