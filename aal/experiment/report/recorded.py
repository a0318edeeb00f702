"""The settings that a run had, in one form whichever release recorded them."""

from __future__ import annotations

from typing import Any

from aal.experiment.run_folder import Run, flattened

Settings = dict[str, Any]
"""By dotted key. A group's own key, such as "model", holds the name of its option."""

BOOKKEEPING = {"seed", "trials", "checkpoints", "threads", "skip_finished", "overrides", "request", "logger", "choices"}
RECORDED_ELSEWHERE = {"experiment", "paper", "default_seconds", "budget", "budget_share"}
OF_THE_COMPARISON = {"dataset", "split", "limit", "test_limit"}

# What runs did before each setting existed. `calibrate` changes nothing that they measured, so they join the default.
EARLIER = {"names": False, "check_share": 0.0, "oracle_has_own_part": False, "calibrate": True}
EARLIER_GROUPS: Settings = {"reader": "expected", "goal": "model", "goal.margin": 0.05}
EARLIER_KEYS: dict[str, Settings] = {
    "aal.features.bins.Bins": {"tails": False},
    "aal.features.tfidf.Lsa": {"short": 0},
    "aal.models.logistic.L1Logistic": {"solver": "auto"},
    "aal.models.logistic.L2Logistic": {"solver": "auto"},
    "aal.strategies.stream.baselines.FixedMix": {"exploration": "novelty"},
}


def settings_of(run: Run) -> Settings:
    """Return what may change a result on given data. Runs for which it is equal differ only in their seed."""
    recorded = EARLIER | run.summary["settings"]
    flat = {"budget": run.summary["budget"]}
    for key in sorted(recorded.keys() - BOOKKEEPING - RECORDED_ELSEWHERE - OF_THE_COMPARISON):
        value = recorded[key]
        if isinstance(value, dict):
            value = EARLIER_KEYS.get(value.get("_target_", ""), {}) | value
        flat |= {key: recorded["choices"][key]} if key in recorded["choices"] else {}
        flat |= flattened(value, key)
    if flat.get("goal", "model") == "model":
        flat |= {key: value for key, value in EARLIER_GROUPS.items() if key not in flat}
    if flat["oracle"] == "reluctant":
        flat.setdefault("oracle.as_published", True)
    if flat["strategy"] == "recommended" and "names" not in run.summary["settings"]:
        # It had this built in, whatever the group said.
        flat = {key: value for key, value in flat.items() if not key.startswith("neutrality.")}
        flat |= {"neutrality": "size_curve", "neutrality._target_": "aal.models.neutrality.SizeCurve"}
    flat["dataset.answers"] = recorded["dataset"].get("answers")  # The data's fingerprint leaves these out.
    return {key: value for key, value in flat.items() if key not in ("reader._target_", "goal._target_")}
