"""The one reader behind every command that takes a file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from aal.errors import AalError, NoRowsError
from aal.io.content import Content
from aal.io.delimited import read_delimited
from aal.io.folders import NOT_TEXT, REFERENCES, named_files, parts_in, read_folder
from aal.io.json_records import read_json
from aal.io.keyed import joined
from aal.io.names import KNOWN_NAMES
from aal.io.nested import with_nested_columns
from aal.io.parquet import read_parquet
from aal.io.references import holds_references, read_references
from aal.io.surveys import without_further_headings
from aal.io.table import Hints, Table, counted, gathered, plain
from aal.io.workbook import read_xlsx
from aal.items.pictures import SUFFIXES as PHOTO_SUFFIXES
from aal.utils import limits

NO_HINTS = Hints()
JSON_START = re.compile(r'[\s\[]*{\s*"')
PUBMEDS_SUMMARY = re.compile(r"\s*1\. .{0,20000}?\nPMID: \d+", re.DOTALL)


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


def read_tables(paths: Sequence[Path], hints: Hints = NO_HINTS) -> Table:
    """Read several files or folders as one table."""
    paths = list({path.resolve(): path for path in paths}.values())
    if len(paths) == 1:
        return read_table(paths[0], hints)
    are_apart = len({path.name for path in paths}) == len(paths)
    tables = ((path.name if are_apart else str(path), _with_whole_paths(read_table(path, hints))) for path in paths)
    return joined(f"{paths[0].name} and {len(paths) - 1:,} more", tables, hints, "file")


def _with_whole_paths(table: Table) -> Table:
    if not table.form.endswith(("photo", "photos")):
        return table
    return replace(table, rows=[[str((table.folder or Path()) / file), *rest] for file, *rest in table.rows])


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
    if hints.delimiter is None and holds_references(start):
        return read_references(content, hints)
    if suffix == ".xml" or PUBMEDS_SUMMARY.match(start):
        form = "XML" if suffix == ".xml" else "PubMed's abstracts as text"
        raise AalError(
            f"aal cannot read {form}. Export {content.name} again, as RIS, in PubMed's own format or as CSV."
        )
    if suffix in REFERENCES:
        fault = AalError if start.strip() else NoRowsError
        raise fault(f"{content.name} has no references: one starts with a line such as 'TY  - JOUR' or 'PMID- 1'.")
    is_piped = not suffix and hints.of_documents and not hints.header
    if (is_piped or suffix in (".txt", ".text")) and not (hints.delimiter or _is_a_table(start, hints, is_piped)):
        rows, lines = gathered(content.name, _documents(content), hints)
        return Table(content.name, ["text"], rows, lines, form="one document a line")
    return read_delimited(content, hints)


def _is_a_table(start: str, hints: Hints, is_piped: bool) -> bool:
    """Excel saves tab-separated tables as .txt. From a pipe, any line that looks like a header is one."""
    lines = [line for line in re.split(r"[\r\n]", start[:200_000])[:200] if line.strip()]
    cells = re.split("[\t;,|]", lines[0]) if lines else []
    known = KNOWN_NAMES | set(map(plain, hints.names))
    is_named = any(plain(cell).strip('"') in known for cell in cells) and all(len(it.split()) <= 4 for it in cells)
    tabs, count = Counter(line.lstrip("\t").count("\t") for line in lines).most_common(1)[0] if lines else (0, 0)
    if is_piped and (is_named or (len(cells) > 1 and all(it.count(" ") < 2 and it[:1] != " " for it in cells))):
        return True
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
    contents = [Content(folder / part, hints.encoding, str(folder / part)) for part in parts]
    if not hints.any_size:
        limits.BYTES.check(folder.name, sum(content.size() for content in contents))

    def tables() -> Iterator[tuple[str, Table]]:
        for part, content in zip(parts, contents, strict=True):
            with suppress(NoRowsError):
                yield part.as_posix(), _read_file(content, hints)

    table = joined(folder.name, tables(), hints, "part")
    if others := sorted(set(named_files(folder)) - set(parts)):
        table.notes.append(f"Skipped {counted(len(others), 'file')} with no table or references, such as {others[0]}.")
    return table
