"""What `label` and `inspect` share, so that one says what the other does."""

from __future__ import annotations

import argparse
import logging
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from aal.cli.arguments import Parser, listed, named_columns, read_files

if TYPE_CHECKING:
    from aal.io.extract import FileItems

log = logging.getLogger(__name__)

ITEMS_SHOWN, CHARACTERS_SHOWN = 3, 100


def add_column_options(parser: Parser) -> None:
    parser.add_argument("--classes", metavar="A,B", help="more can be added on the page")
    parser.add_argument("--multi-label", action="store_true", help="an item may have several of them, as tags")
    parser.add_argument("--suggest", metavar="COL", help="a column with a model's labels, or none")
    parser.add_argument("--use", metavar="COL,COL", help="the columns to show and learn from, of any kind")


def read_source(options: argparse.Namespace, own: FileItems | None = None) -> FileItems:
    """A workspace's file is read as its `own` copy was, whatever the reader would make of it today."""
    from aal.io.extract import Wanted
    from aal.storage.additions import items_beside

    table, texts = read_files(
        options.files, options, *listed(options.use), *filter(None, [options.label, options.suggest])
    )
    suggest, use = named_columns(table, options.suggest), named_columns(table, options.use)
    wanted = Wanted(texts, label=options.label, classes=options.classes, decimal=options.decimal, use=use)
    wanted = replace(wanted, multi_label=own.multi_label if own else options.multi_label)
    if own and not wanted.named and all(map(table.has, own.items.columns)):
        wanted = wanted.like(own.items.kind, own.items.columns, own.items.numeric)
    if own and not (own.classes or table.has_header or options.label or options.classes):
        wanted = replace(wanted, label="none")
    source = items_beside(table, next(iter(suggest), None), wanted)
    log.info("%s", "\n    ".join(["  It starts with:", *map(_excerpt, islice(source.shown(), ITEMS_SHOWN))]))
    return source


def _excerpt(text: str) -> str:
    """Control characters are spelled out, so that a file cannot steer the terminal."""
    return repr(text[:CHARACTERS_SHOWN]) + " ..." * (len(text) > CHARACTERS_SHOWN)
