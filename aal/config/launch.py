"""Hand the command line to Hydra, for a run or a sweep. Nothing here imports torch before a job starts."""

from __future__ import annotations

import argparse
import hashlib
import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from aal.config.compose import built_ins, tree_of, use_config_dir
from aal.config.hydra_internals import fit_for_a_sweep, lazy_help_allowed, with_quoted_path
from aal.config.mistakes import explained
from aal.config.settings import Settings, Tree
from aal.errors import AalError
from aal.storage import migrations
from aal.utils.files import write_text

log = logging.getLogger(__name__)

ELSEWHERE = "Choose another folder, or delete that one."
RESULTS = ("summary.json", "curve.csv", "queries.csv", "diagnostics.csv", "curve.png", "model.aal")
NEXT_STEP = """
That was generated data. Next, try real film reviews (an 80 MB download):
  python -m aal strategy=dynamic_unc dataset=imdb"""


def launch(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config-dir", "-cd")
    environment = {"HYDRA_FULL_ERROR": "1"}  # Otherwise Hydra prints errors its own way, and exits.
    given = parser.parse_known_args(arguments)[0].config_dir
    if folder := use_config_dir(given) if given else None:
        # A sweep's workers are new processes, which must find the user's classes too.
        paths = [os.environ.get("PYTHONPATH"), str(folder)]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    # Hydra takes flags only before or after all of the overrides.
    overrides = [word for word in arguments if "=" in word and not word.startswith("-")]
    flags = [word for word in arguments if word not in overrides]
    _refuse_a_used_sweep_folder(dict(word.split("=", 1) for word in overrides))
    with explained():
        overrides = fit_for_a_sweep(built_ins(folder), list(map(with_quoted_path, overrides)), folder)
    with _as_process(["aal", *overrides, *flags], environment), explained(), lazy_help_allowed():
        hydra.main(str(built_ins(folder)), "config", version_base="1.3")(job)()


def job(config: DictConfig) -> None:
    context = HydraConfig.get()
    folder = Path(context.runtime.output_dir)
    try:
        with explained():
            tree = tree_of(config, context)
        settings = Settings.of(tree)
        if _is_finished(folder, tree):
            if not settings.skip_finished:
                raise AalError(
                    f"{folder} holds this run, finished. {ELSEWHERE} To keep it and go on: skip_finished=true"
                )
            log.info("Skipping %s, which is finished.", folder)
            return
        for name, record in {
            "config": config,
            "hydra": {"hydra": context},
            "overrides": context.overrides.task,
        }.items():
            write_text(folder / ".hydra" / f"{name}.yaml", OmegaConf.to_yaml(record))
        from aal.config.job import run_job

        run_job(settings, folder, request=_digest(tree))
    except Exception as error:
        if context.mode == RunMode.MULTIRUN:  # The sweep goes on, and at its end raises only the first error.
            log.error("Job %s failed: %s", context.job.num, error)
        raise
    if settings.choices["dataset"] == "demo" and context.mode == RunMode.RUN:
        log.info(NEXT_STEP)


@contextmanager
def _as_process(arguments: list[str], environment: dict[str, str]) -> Iterator[None]:
    """`hydra.main` reads its arguments from the process, and takes none of its own."""
    own_arguments, own_environment = sys.argv, {name: os.environ[name] for name in environment if name in os.environ}
    sys.argv = arguments
    os.environ.update(environment)
    try:
        yield
    finally:
        sys.argv = own_arguments
        for name in environment:
            os.environ.pop(name, None)
        os.environ.update(own_environment)


def _refuse_a_used_sweep_folder(typed: dict[str, str]) -> None:
    """Each job would refuse for itself, but those beyond the earlier sweep's would run."""
    is_planned = "skip_finished" in typed or "hydra.sweep.subdir" in typed
    if (folder := typed.get("hydra.sweep.dir")) and not is_planned and Path(folder, "0", "summary.json").is_file():
        raise AalError(f"{folder} holds an earlier sweep. {ELSEWHERE} To resume it, add skip_finished=true.")


def _is_finished(folder: Path, tree: Tree) -> bool:
    """Refuse a folder with any results but this run's."""
    try:
        summary = migrations.run_summary(json.loads((folder / "summary.json").read_text(encoding="utf-8")))
        request, typed = (summary["settings"][key] for key in ("request", "overrides"))
    except (OSError, ValueError, LookupError, TypeError):
        is_own = (folder / ".hydra").is_dir() and (folder / "curve.csv").exists()  # It was killed before its summary.
        if not is_own and (taken := [name for name in RESULTS if (folder / name).exists()]):
            raise AalError(f"{folder} holds {taken[0]}, which a run would overwrite. Choose another folder.") from None
        return False
    differing = {word.partition("=")[0] for word in {*typed} ^ {*tree["overrides"]}} - {"skip_finished"}
    if request != _digest(tree) if request else differing:
        raise AalError(f"{folder} holds a run with other settings. {ELSEWHERE}")
    return bool(summary["complete"])


def _digest(tree: Tree) -> str:
    """Digest what the user asked for, less the settings that cannot change a result."""
    asked = {key: value for key, value in tree.items() if key not in ("skip_finished", "overrides")}
    return hashlib.sha256(json.dumps(asked).encode()).hexdigest()
