"""Measure aal beside its peers, on the same data and one thread: python scripts/benchmark [NAME ...]

It needs the peers (scripts/setup benchmark) and the data sets. Each measurement runs in a process of its own.
"""

import argparse
import json
import multiprocessing
import os
import platform
from concurrent.futures import ProcessPoolExecutor

os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

from cases import CASES, measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CASES))
    names = parser.parse_args().names or list(CASES)
    if unknown := set(names) - set(CASES):
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in names:
        print(f"\n{name}")
        for contender in CASES[name]:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                result = process.submit(measure, *contender).result()
            print(f"  {' '.join(map(str, contender[1:])):<32} {json.dumps(result)}", flush=True)


if __name__ == "__main__":
    main()
