"""A progress bar on a terminal, and plain lines elsewhere."""

from __future__ import annotations

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(
    description: str, total: float | None, unit: str, quiet: bool = False
) -> Iterator[Callable[[float], object]]:
    """Yield a function to call with each amount of work done."""
    if not quiet and sys.stderr is not None and sys.stderr.isatty():
        bar = tqdm(desc=description, total=total, unit=f" {unit}", unit_scale=True, leave=False)
        with logging_redirect_tqdm(), bar:
            yield lambda amount: bar.update(min(amount, total - bar.n) if total else amount)
        return

    done, last_line = 0.0, time.monotonic()

    def advance(amount: float) -> None:
        nonlocal done, last_line
        done += amount
        if not quiet and time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log.info("%s: %s%s %s", description, f"{done:,.0f}", f" of {total:,.0f}" if total else "", unit)

    yield advance
