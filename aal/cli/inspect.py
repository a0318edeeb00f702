"""Say how a file would be read by aal label, and change nothing."""

from __future__ import annotations

import json
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from aal.cli.arguments import Parser, listed, path
from aal.cli.reading import add_column_options, read_source

if TYPE_CHECKING:
    from aal.io.extract import FileItems


def run(arguments: list[str]) -> None:
    parser = Parser("inspect", __doc__)
    parser.add_argument("files", type=path, nargs="+", metavar="FILE", help="or folders")
    parser.add_argument("--label", metavar="COL", help="the column with labels, or none")
    add_column_options(parser)
    parser.add_argument("--json", action="store_true", help='print {"texts": [...], "labels": [...]} instead')
    parser.add_file_options()
    options = parser.parse_intermixed_args(arguments)
    options.classes = listed(options.classes)
    with _notes_on_stderr() if options.json else nullcontext():
        source = read_source(options)
    if options.json:
        _print_json(source)


@contextmanager
def _notes_on_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("aal"), logging.StreamHandler(sys.stderr)
    logger.addHandler(handler)
    logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.propagate = True


def _print_json(source: FileItems) -> None:
    def print_each(values: Iterable[Any]) -> None:
        sys.stdout.writelines(", " * bool(number) + json.dumps(value) for number, value in enumerate(values))

    sys.stdout.write('{"texts": [')
    print_each(source.shown())
    sys.stdout.write('], "labels": [')
    print_each(sorted(it.present) if source.multi_label and it is not None else it for it in source.labels)
    sys.stdout.write("]}\n")
