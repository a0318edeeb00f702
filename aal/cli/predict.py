"""Classify a file with a saved model. The output is the file with aal_prediction and aal_confidence added."""

from __future__ import annotations

import logging
import pkgutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from aal.cli.arguments import Parser, path, read_file
from aal.errors import AalError
from aal.files import refuse_overwrite

if TYPE_CHECKING:
    from aal.data.files.table import Table
    from aal.learners.predictor import Predictor
    from aal.records import Items

log = logging.getLogger(__name__)


def run(arguments: list[str]) -> None:
    parser = Parser("predict", __doc__)
    parser.add_argument("model", type=path)
    parser.add_argument("file", type=path, help="or a folder")
    parser.add_argument("--out", type=path, required=True, metavar="FILE", help=".csv, .tsv, .jsonl or .xlsx")
    parser.add_argument("--trust", action="append", default=[], metavar="CLASS", help="your class that the model needs")
    parser.add_file_options()
    options = parser.parse_args(arguments)

    from aal.data.files.write import write_table, writer_for
    from aal.learners.predictor import load_model, prediction_columns

    writer_for(options.out)
    refuse_overwrite(options.out, options.file, options.model)
    model = load_model(options.model, map(_imported, options.trust))
    table, texts = read_file(options, *model.columns)
    items = _items(model, table, texts, options.decimal)
    write_table(options.out, table, prediction_columns(model, items))
    log.info("Wrote %s rows to %s.", f"{len(items):,}", options.out)


def _items(model: Predictor, table: Table, texts: list[str], decimal: str | None) -> Items:
    """Take the columns that the model was trained on, by name, where the file has names."""
    from aal.data.files.extract import Wanted, unlabelled_items
    from aal.records import NOUNS

    if texts and model.kind in ("table", "mixed"):
        raise AalError(f"The model reads {NOUNS[model.kind]}, not text. Leave out --text.")
    needs_them = model.kind == "mixed" or (model.kind == "table" and table.has_header)
    own = model.columns if needs_them or all(map(table.has, model.columns)) else ()
    items = unlabelled_items(table, Wanted(texts, decimal=decimal).like(model.kind, own, model.numeric))
    if items.width != model.width:
        raise AalError(f"The model takes {model.width} numeric columns, and {table.name} has {items.width}.")
    return items.values


def _imported(name: str) -> type:
    sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise AalError(f"Cannot import {name} ({error}). Add its folder to PYTHONPATH.") from error
