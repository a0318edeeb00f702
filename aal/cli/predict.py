"""Classify a file with a saved model. The output is the file with a prediction, a confidence and a flag added.

For a folder of tables, name a folder with --out. Each part gets its own output, and a rerun skips the finished ones.
"""

from __future__ import annotations

import logging
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from aal.cli.arguments import Parser, hints_in, path
from aal.cli.program import messages_apart
from aal.utils import checks
from aal.utils.files import refuse_overwrite

log = logging.getLogger(__name__)


def run(arguments: list[str]) -> None:
    parser = Parser("predict", __doc__)
    parser.add_argument("model", type=path)
    parser.add_argument("file", type=path, help="or a folder; or - for standard input")
    parser.add_argument(
        "--out", type=path, help=".csv, .tsv, .jsonl, .xlsx, .parquet or .ris; a folder; or by default standard output"
    )
    parser.add_argument("--min-confidence", type=float, default=0, metavar="P", help="leave less sure rows empty")
    parser.add_argument("--explain", action="store_true", help="add the words that weighed most, which is slow")
    parser.add_argument("--trust", action="append", default=[], metavar="CLASS", help="your class that the model needs")
    parser.add_argument("--verbatim", action="store_true", help="put no apostrophe before a cell such as =1+1")
    parser.add_argument("--jobs", type=int, metavar="N", help="processes on this machine, or jobs on Slurm")
    slurm = "share a folder's parts among Slurm jobs, with submitit's settings: partition=short time=120 mem=4G"
    parser.add_argument("--slurm", nargs="*", metavar="KEY=VALUE", help=slurm)
    parser.add_file_options()
    options = parser.parse_args(arguments)
    jobs = None if options.jobs is None else checks.whole_number("--jobs", options.jobs)
    least = checks.number("--min-confidence", options.min_confidence, 0, 1)

    from aal.cli.bulk.parts import classify_parts, unfinished
    from aal.cli.bulk.request import Request
    from aal.cli.bulk.slurm_jobs import classify_on_slurm
    from aal.cli.bulk.workers import Classifying
    from aal.io.write import SUFFIXES, suffix_of

    hints = replace(hints_in(options), any_size=True)
    request = Request(
        options.model.absolute(), tuple(options.trust), options.text, hints, options.verbatim, least, options.explain
    )
    out = None if str(options.out or "-") == "-" else options.out
    if out is None or str(options.file) == "-":
        if options.slurm is not None:
            parser.error("--slurm takes a folder of parts, and a folder as --out")
        if out is not None:
            suffix_of(out)
            refuse_overwrite(out, options.model)
        with (
            messages_apart(out is None),
            Classifying(request, jobs or 1) as classifying,
            _as_file(options.file) as file,
        ):
            classifying.file(file, out)
        return
    refuse_overwrite(options.out, options.model, *[options.file] * (not options.file.is_dir()))
    if options.file.is_dir() and options.out.suffix.lower() not in SUFFIXES:
        request.model()  # So that a wrong one is found before any job starts.
        waiting = unfinished(request, options.file, options.out)
        if options.slurm is not None:
            classify_on_slurm(request, waiting, options.out, jobs, options.slurm)
        else:
            classify_parts(request, waiting, jobs or 1)
        log.info("Every part is finished, in %s.", options.out)
        return
    suffix_of(options.out)
    if options.slurm is not None:
        parser.error("--slurm takes a folder of parts, and a folder as --out")
    with Classifying(request, jobs or 1) as classifying:
        classifying.file(options.file, options.out)


@contextmanager
def _as_file(given: Path) -> Iterator[Path]:
    """The reader looks at all of a table before it settles how to read it."""
    with tempfile.TemporaryDirectory() as folder:
        if str(given) == "-":
            with (given := Path(folder, "standard input")).open("wb") as copy:
                shutil.copyfileobj(sys.stdin.buffer, copy)
        yield given
