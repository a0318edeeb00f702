"""Measure aal beside its peers, on the same data and one thread: python scripts/benchmark [NAME ...]

It needs the peers (scripts/setup benchmark) and the data sets. Each measurement runs in a process of its own.
"""

import argparse
import json
import multiprocessing
import os
import platform
from concurrent.futures import ProcessPoolExecutor
from statistics import median_low

os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

from cases import CASES, measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CASES))
    parser.add_argument("--repeats", type=int, default=1, help="the contenders take turns, and medians are printed")
    options = parser.parse_args()
    if unknown := set(options.names) - set(CASES):
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in options.names or CASES:
        print(f"\n{name}")
        earlier = [list(map(apart, CASES[name])) for _ in range(options.repeats - 1)]
        for place, contender in enumerate(CASES[name]):
            results = [apart(contender), *(turn[place] for turn in earlier)]
            medians = {key: middle([result[key] for result in results]) for key in results[0]}
            print(f"  {' '.join(map(str, contender[1:])):<32} {json.dumps(medians)}", flush=True)


def apart(contender: tuple) -> dict:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, *contender).result()


def middle(values: list):
    return median_low(values) if isinstance(values[0], int | float) else values[0]


if __name__ == "__main__":
    main()
