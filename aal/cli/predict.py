"""Classify a file with a saved model. The output is the file with aal_prediction and aal_confidence added.

For a folder of tables, name a folder with --out. Each part gets its own output, and a rerun skips the finished ones.
"""

from __future__ import annotations

import logging
from dataclasses import replace

from aal.cli.arguments import Parser, hints_in, path
from aal.utils import checks
from aal.utils.files import refuse_overwrite

log = logging.getLogger(__name__)


def run(arguments: list[str]) -> None:
    parser = Parser("predict", __doc__)
    parser.add_argument("model", type=path)
    parser.add_argument("file", type=path, help="or a folder")
    parser.add_argument("--out", type=path, required=True, help=".csv, .tsv, .jsonl, .xlsx or .ris; or a folder")
    parser.add_argument("--trust", action="append", default=[], metavar="CLASS", help="your class that the model needs")
    parser.add_argument("--verbatim", action="store_true", help="put no apostrophe before a cell such as =1+1")
    parser.add_argument("--jobs", type=int, metavar="N", help="processes on this machine, or jobs on Slurm")
    slurm = "share a folder's parts among Slurm jobs, with submitit's settings: partition=short time=120 mem=4G"
    parser.add_argument("--slurm", nargs="*", metavar="KEY=VALUE", help=slurm)
    parser.add_file_options()
    options = parser.parse_args(arguments)
    jobs = None if options.jobs is None else checks.whole_number("--jobs", options.jobs)

    from aal.cli.bulk.parts import classify_parts, unfinished
    from aal.cli.bulk.request import Request
    from aal.cli.bulk.slurm_jobs import classify_on_slurm
    from aal.cli.bulk.workers import Classifying
    from aal.io.write import SUFFIXES, suffix_of

    hints = replace(hints_in(options), any_size=True)
    request = Request(options.model.absolute(), tuple(options.trust), options.text, hints, options.verbatim)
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
