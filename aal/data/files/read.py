"""The one reader behind every command that takes a file."""

from __future__ import annotations

import re
from os import PathLike
from pathlib import Path

from aal.data.files.content import check_size, decoded, unpacked
from aal.data.files.delimited import read_delimited
from aal.data.files.json_records import read_json
from aal.data.files.names import KNOWN_NAMES
from aal.data.files.table import Hints, Table, counted, plain
from aal.data.files.typed import read_parquet, read_xlsx
from aal.errors import AalError
from aal.items.pictures import SUFFIXES as PHOTO_SUFFIXES

NO_HINTS = Hints()
NOT_TEXT = {".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ods", ".odt", ".png", ".jpg", ".jpeg", ".gif", ".zip", ".tar"}
NOT_TEXT |= {".gz", ".tgz", ".bz2", ".xz", ".db", ".aal", *PHOTO_SUFFIXES}


def read_table(path: str | PathLike[str], hints: Hints = NO_HINTS) -> Table:
    path = Path(path).expanduser()
    if not path.exists():
        raise AalError(f"There is no file or folder {path}.")
    table = _read_folder(path, hints) if path.is_dir() else _read_file(path, hints)
    if not table.rows or not table.columns:
        raise AalError(f"{path} has no rows to read.")
    table.folder = (path.resolve() if path.is_dir() else path.absolute()).parent
    return table


def _read_file(path: Path, hints: Hints) -> Table:
    data, suffix = unpacked(path)
    notes: list[str] = []
    if suffix == ".parquet" or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        return read_parquet(data, path.name)
    if suffix in (".xlsx", ".xlsm") or (data.startswith(b"PK\3\4") and suffix not in NOT_TEXT):
        return read_xlsx(data, path.name, hints, notes)
    if suffix in NOT_TEXT:
        raise AalError(f"aal cannot read {suffix} files. Save {path.name} as CSV, JSON Lines, xlsx or Parquet.")
    text = decoded(data, path.name, hints.encoding, notes)
    del data
    if suffix in (".json", ".jsonl", ".ndjson") or (suffix not in (".csv", ".tsv") and re.match(r'[\s\[]*{\s*"', text)):
        return read_json(text, path.name, hints, notes)
    if suffix in (".txt", ".text") and hints.delimiter is None and not _starts_with_a_header(text, hints):
        lines = re.split(r"\r\n|\r|\n", text.rstrip("\r\n")) if text.strip() else []
        return Table(path.name, ["text"], [[line] for line in lines], list(range(1, len(lines) + 1)), notes=notes)
    return read_delimited(text, path.name, "\t" if suffix in (".tsv", ".tab", ".txt") else ",", hints, notes)


def _starts_with_a_header(text: str, hints: Hints) -> bool:
    """Excel saves tab-separated tables as .txt."""
    cells = re.split("[\t;,]", text[:10_000].partition("\n")[0])
    known = KNOWN_NAMES | set(map(plain, hints.names))
    is_named = any(plain(cell).strip('"') in known for cell in cells)
    return len(cells) > 1 and is_named and all(len(cell.split()) <= 4 for cell in cells)


def _read_folder(folder: Path, hints: Hints) -> Table:
    """A file's class is the sub-folder that it is in. A file outside the sub-folders is unlabelled."""
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    photos = [name for name in names if name.suffix.lower() in PHOTO_SUFFIXES]
    if len(photos) > 2 * (len(names) - len(photos)):
        return _photo_folder(folder.resolve().name, photos, sorted(set(names) - set(photos)))
    others = [name for name in names if name.suffix.lower() in NOT_TEXT]
    names = [name for name in names if name.suffix.lower() not in NOT_TEXT]
    check_size(folder.name, sum((folder / name).stat().st_size for name in names))
    guessed: list[str] = []
    rows = [
        [
            name.as_posix(),
            decoded((folder / name).read_bytes(), str(folder / name), hints.encoding, guessed),
            name.parts[0] if len(name.parts) > 1 else "",
        ]
        for name in names
    ]
    notes = [f"Skipped {counted(len(others), 'file')} that are not plain text, such as {name}." for name in others[:1]]
    notes += [f"Guessed the encoding of {counted(len(guessed), 'file')} that are not UTF-8."] if guessed else []
    return Table(folder.name, ["file", "text", "label"], rows, list(range(1, len(rows) + 1)), notes=notes)


def _photo_folder(name: str, photos: list[Path], others: list[Path]) -> Table:
    """The paths start with the folder's name, so that an export which is kept beside the folder leads to them."""
    rows = [[f"{name}/{photo.as_posix()}", photo.parts[0] if len(photo.parts) > 1 else ""] for photo in photos]
    notes = [f"Skipped {counted(len(others), 'file')} that are not photos, such as {other}." for other in others[:1]]
    return Table(name, ["file", "label"], rows, list(range(1, len(rows) + 1)), notes=notes)
