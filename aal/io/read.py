"""The one reader behind every command that takes a file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from aal.errors import AalError, NoRowsError
from aal.io.content import Content
from aal.io.delimited import read_delimited
from aal.io.folders import NOT_TEXT, parts_in, read_folder
from aal.io.json_records import read_json
from aal.io.keyed import keyed_table
from aal.io.names import KNOWN_NAMES
from aal.io.nested import with_nested_columns
from aal.io.parquet import read_parquet
from aal.io.references import read_references, tagged_format
from aal.io.surveys import without_further_headings
from aal.io.table import Hints, Table, counted, gathered, plain
from aal.io.workbook import read_xlsx
from aal.items.pictures import SUFFIXES as PHOTO_SUFFIXES
from aal.utils import limits

NO_HINTS = Hints()
JSON_START = re.compile(r'[\s\[]*{\s*"')


def read_table(path: str | PathLike[str], hints: Hints = NO_HINTS) -> Table:
    path = Path(path).expanduser()
    if not path.exists():
        raise AalError(f"There is no file or folder {path}.")
    if not path.is_dir():
        table = _read_file(Content(path, hints.encoding), hints)
    else:
        table = _read_parts(path, parts, hints) if (parts := parts_in(path)) else read_folder(path, hints)
    if not table.rows or not table.columns:
        raise NoRowsError(f"{path} has no rows to read.")
    return replace(table, folder=(path.resolve() if path.is_dir() else path.absolute()).parent)


def _read_file(content: Content, hints: Hints) -> Table:
    if not hints.any_size:
        limits.BYTES.check(content.name, content.size())
    suffix = content.suffix
    if suffix == ".parquet" or content.begins_with(b"PAR1\x15"):
        with content.binary() as stream:
            return with_nested_columns(read_parquet(stream, content.name, hints), hints.names)
    if suffix in (".xlsx", ".xlsm") or (content.begins_with(b"PK\3\4") and suffix not in NOT_TEXT):
        with content.binary() as stream:
            table = read_xlsx(stream, content.name, hints)
    elif suffix in PHOTO_SUFFIXES:
        return Table(content.name, ["file"], [[Path(content.name).name]], [1], form="a photo")
    elif suffix in NOT_TEXT:
        raise AalError(f"aal cannot read {suffix} files. Save {content.name} as CSV, JSON Lines, xlsx or Parquet.")
    else:
        table = _read_text(content, hints)
        table = replace(table, notes=[*content.notes, *table.notes], form=f"{table.form}, in {content.encoding}")
    return without_further_headings(table) if table.rows and table.has_header else table


def _read_text(content: Content, hints: Hints) -> Table:
    suffix, start = content.suffix, content.start
    if suffix in (".json", ".jsonl", ".ndjson") or (suffix not in (".csv", ".tsv") and JSON_START.match(start)):
        if not hints.any_size and suffix != ".json":
            limits.ROWS.check(content.name, content.count(b"\n{"))
        with content.text() as text:
            return with_nested_columns(read_json(text, content.name, hints), hints.names)
    if hints.delimiter is None and (tagged := tagged_format(start)):
        return read_references(content, tagged, hints)
    if suffix in (".ris", ".nbib"):
        raise AalError(f"{content.name} has no references: one starts with a line such as 'TY  - JOUR' or 'PMID- 1'.")
    if suffix in (".txt", ".text") and hints.delimiter is None and not _is_a_table(start, hints):
        rows, lines = gathered(content.name, _documents(content), hints)
        return Table(content.name, ["text"], rows, lines, form="one document a line")
    return read_delimited(content, hints)


def _is_a_table(start: str, hints: Hints) -> bool:
    """Excel saves tab-separated tables as .txt."""
    lines = [line for line in re.split(r"[\r\n]", start[:200_000])[:200] if line.strip()]
    cells = re.split("[\t;,]", lines[0]) if lines else []
    known = KNOWN_NAMES | set(map(plain, hints.names))
    is_named = any(plain(cell).strip('"') in known for cell in cells) and all(len(it.split()) <= 4 for it in cells)
    tabs, count = Counter(line.lstrip("\t").count("\t") for line in lines).most_common(1)[0] if lines else (0, 0)
    return len(cells) > 1 and (is_named or (tabs > 0 and count > max(1, 0.9 * len(lines))))


def _documents(content: Content) -> Iterator[tuple[int, list[Any]]]:
    """Empty lines at the end are no documents."""
    last = 0
    for number, line in enumerate(content.lines(), start=1):
        if line.strip():
            yield from ((empty, [""]) for empty in range(last + 1, number))
            yield number, [line.rstrip("\r\n")]
            last = number


def _read_parts(folder: Path, parts: list[Path], hints: Hints) -> Table:
    """Join tables by their columns' names."""
    contents = [Content(folder / part, hints.encoding, str(folder / part)) for part in parts]
    if not hints.any_size:
        limits.BYTES.check(folder.name, sum(content.size() for content in contents))
    tables: list[Table] = []

    def records() -> Iterator[dict[str, Any]]:
        for content in contents:
            try:
                table = _read_file(content, hints)
            except NoRowsError:
                continue
            if len(set(table.columns)) < len(table.columns):
                raise AalError(f"{content.name} has several columns of one name. Rename them, or read it alone.")
            tables.append(replace(table, rows=[], lines=[]))
            yield from (dict(zip(table.columns, row, strict=True)) for row in table.rows)

    joined = keyed_table(folder.name, enumerate(records(), start=1), hints)
    if not tables:
        return joined
    notes = [f"{Path(table.name).name}: {note}" for table in tables for note in table.notes][:10]
    form = f"{counted(len(parts), 'part')}, the first of them {tables[0].form}"
    return replace(
        tables[0],
        name=joined.name,
        columns=joined.columns,
        rows=joined.rows,
        lines=joined.lines,
        notes=notes,
        form=form,
    )
