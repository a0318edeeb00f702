"""The arguments that several commands share."""

from __future__ import annotations

import argparse
import csv
import os
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from aal.cli.program import as_typed
from aal.errors import AalError

if TYPE_CHECKING:
    from aal.io.table import Hints, Table


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(as_typed(f"aal {command}"), description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise AalError(f"{message}. See: {self.prog} --help")

    def add_file_options(self) -> None:
        self.add_argument("--text", metavar="COL", help="the text column, or several to join: title,abstract")
        group = self.add_argument_group("how to read the file, where it is not worked out correctly")
        group.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether there is a header row")
        group.add_argument("--encoding", help="such as utf-8 or cp1251")
        group.add_argument("--delimiter", help="one character, or tab")
        group.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="a point or a comma")
        group.add_argument("--sheet", help="the sheet of an xlsx file")


def path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111  Path's own raises for ~name, if there is no such user.


def listed(text: str | None) -> list[str]:
    """
    >>> listed('bug, "fees, taxes",')
    ['bug', 'fees, taxes']
    """
    return [name.strip() for name in next(csv.reader([text or ""], skipinitialspace=True), []) if name.strip()]


def named_columns(table: Table, typed: str | None) -> list[str]:
    """Return the columns that an option names, if the table has them. "none" names none."""
    names = [typed] if typed and table.has(typed) else [] if typed == "none" else listed(typed)
    for name in names:
        table.find(name)
    return names


def read_files(files: list[Path], options: argparse.Namespace, *expected: str) -> tuple[Table, list[str]]:
    """Return the files as one table, and the names that --text gives."""
    from aal.io.read import read_tables

    table = read_tables(files, hints_in(options, *expected))
    return table, text_names(table, options.text)


def hints_in(options: argparse.Namespace, *expected: str) -> Hints:
    from aal.io.table import Hints

    names = (*listed(options.text), *expected)
    return Hints(options.header, options.encoding, options.delimiter, options.decimal, options.sheet, names)


def text_names(table: Table, typed: str | None) -> list[str]:
    return [typed] if typed and table.has(typed) else listed(typed)
