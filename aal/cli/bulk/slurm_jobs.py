"""Share parts among the jobs of a Slurm array, and wait for them."""

from __future__ import annotations

import logging
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from aal.cli.bulk.parts import Part, classify_parts
from aal.cli.bulk.request import Request
from aal.errors import AalError
from aal.io.table import counted

log = logging.getLogger(__name__)

MOST_JOBS = 100  # Unless the user asks for more.
DEFAULTS = {"job_name": "aal-predict", "time": 120, "mem": "4G", "cpus_per_task": 1}


def classify_on_slurm(request: Request, parts: list[Part], out: Path, jobs: int | None, settings: list[str]) -> None:
    if not parts:
        return
    logs = out.absolute() / ".slurm"
    executor = _executor(logs, settings)
    count = min(jobs or MOST_JOBS, len(parts))
    from submitit.core.utils import FailedJobError

    try:
        submitted = executor.map_array(_job, [request] * count, [parts[start::count] for start in range(count)])
    except FailedJobError as error:
        raise AalError(f"Slurm refused the jobs: {error}") from error
    log.info("Waiting for %s on Slurm. Their logs are in %s.", counted(count, "job"), logs)
    try:
        failures = [str(failure).strip() for job in submitted if (failure := job.exception())]
    except KeyboardInterrupt:
        for job in submitted:
            with suppress(Exception):
                job.cancel(check=False)
        raise
    if left := [part for part in parts if not part.is_finished()]:
        errors = [line for failure in failures for line in failure.splitlines() if "Error: " in line]
        raise AalError(
            f"{len(left):,} of {counted(len(parts), 'part')} failed, such as {left[0].source.name}, and a rerun does "
            f"only those. The logs are in {logs}. {next(reversed(errors), '')}".strip()
        )


def _executor(logs: Path, settings: list[str]) -> Any:
    try:
        from submitit import SlurmExecutor
    except ImportError as error:
        raise AalError("Slurm needs an extra: pip install 'aal[slurm]'.") from error
    if shutil.which("sbatch") is None:
        raise AalError(
            "--slurm needs Slurm's sbatch, which is not here. To use this machine's cores, give --jobs alone."
        )
    if strays := [word for word in settings if "=" not in word]:
        raise AalError(f"--slurm takes settings such as partition=short, not {strays[0]!r}.")
    given = {
        key: int(value) if value.isdecimal() else value for key, _, value in (it.partition("=") for it in settings)
    }
    executor = SlurmExecutor(logs)
    try:
        executor.update_parameters(**DEFAULTS | given)
    except ValueError as error:
        raise AalError(f"--slurm: {str(error).splitlines()[0]}") from error
    return executor


def _job(request: Request, parts: list[Part]) -> None:
    """A job that is queued again goes on where it was."""
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    classify_parts(request, [part for part in parts if not part.is_finished()])
