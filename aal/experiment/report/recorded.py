"""The settings that a run had."""

from __future__ import annotations

from typing import Any

from aal.experiment.run_folder import Run, flattened

Settings = dict[str, Any]
"""By dotted key. A group's own key, such as "model", holds the name of its option."""

BOOKKEEPING = {"seed", "trials", "checkpoints", "threads", "skip_finished", "overrides", "request", "logger", "choices"}
RECORDED_ELSEWHERE = {"experiment", "paper", "default_seconds", "budget", "budget_share"}
OF_THE_COMPARISON = {"dataset", "split", "limit", "test_limit"}


def settings_of(run: Run) -> Settings:
    """Return what may change a result on given data. Runs for which it is equal differ only in their seed."""
    recorded, flat = run.summary["settings"], {"budget": run.summary["budget"]}
    for key in sorted(recorded.keys() - BOOKKEEPING - RECORDED_ELSEWHERE - OF_THE_COMPARISON):
        flat |= {key: recorded["choices"][key]} if key in recorded["choices"] else {}
        flat |= flattened(recorded[key], key)
    flat["dataset.answers"] = recorded["dataset"].get("answers")  # The data's fingerprint leaves these out.
    return {key: value for key, value in flat.items() if key not in ("reader._target_", "goal._target_")}
