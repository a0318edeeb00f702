"""Compare the runs under the folders: what differs, learning curves, tables and paired tests, also as one HTML page."""

from __future__ import annotations

import logging

from aal.cli.arguments import Parser, path
from aal.utils import checks

log = logging.getLogger(__name__)


def run(arguments: list[str]) -> None:
    parser = Parser("report", __doc__)
    parser.add_argument("folders", type=path, nargs="+", metavar="DIR")
    parser.add_argument("--out", type=path, metavar="DIR", help="by default report/ in the first folder")
    metrics = ("auc", "accuracy", "balanced_accuracy", "macro_f1", "micro_f1")
    parser.add_argument("--metric", choices=metrics, help="for the area, the target and the tests; by default auc")
    reach = "report the time taken to reach this score; by default, where the baseline or the weakest run ends"
    parser.add_argument("--target", type=float, metavar="SCORE", help=reach)
    against = "test each run against this one, such as random, and say what share of its spending each needs"
    parser.add_argument("--baseline", metavar="NAME", help=against)
    options = parser.parse_intermixed_args(arguments)
    target = None if options.target is None else checks.number("--target", options.target, 0, 1)

    from aal.experiment.report.arms import comparisons, find_runs
    from aal.experiment.report.write import write_report

    out = options.out or options.folders[0] / "report"
    table = write_report(comparisons(find_runs(options.folders)), out, options.metric, target, options.baseline)
    log.info("%s\n\nThe figures and the tests are in %s", table, out / "report.html")
