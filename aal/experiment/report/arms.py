"""Sort runs into comparisons, pool those that differ only in their seed, and name the rest by what differs."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from aal.errors import AalError
from aal.experiment.metrics import ALL_SCORES, SCORES
from aal.experiment.run_folder import Run
from aal.records import Array

Settings = dict[str, Any]
TrialKey = tuple[int, int]
"""The seed and the trial's number. Trials with one key share their split, their order and their seed labels."""

NO_EFFECT = {"seed", "trials", "checkpoints", "threads", "skip_finished", "overrides", "request", "logger", "choices"}
NO_EFFECT |= {"experiment", "paper", "default_seconds", "budget", "budget_share", "dataset", "split", "limit"}
NO_EFFECT |= {"test_limit", "calibrate"}
BEFORE_THEY_EXISTED = {"names": False, "check_share": 0.0, "oracle_has_own_part": False}


@dataclass
class Arm:
    """The trials of one configuration."""

    settings: Settings
    label: str = ""
    curves: dict[TrialKey, dict[str, Array]] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)


@dataclass
class Comparison:
    """Arms that were tested on the same items, and that count their spending in the same unit."""

    title: str
    unit: str
    arms: list[Arm]
    notes: list[str]

    @property
    def scores(self) -> list[str]:
        """Those that some run has."""
        curves = [curve for arm in self.arms for curve in arm.curves.values()]
        had = [name for name in ALL_SCORES if any(np.isfinite(curve[name]).any() for curve in curves)]
        return [name for name in ALL_SCORES if name in had or (name in SCORES and "accuracy" in had)] or list(SCORES)


def find_runs(folders: Iterable[Path]) -> list[Run]:
    found: dict[Path, None] = {}
    for folder in folders:
        summaries = sorted(folder.rglob("summary.json")) if folder.is_dir() else []
        if not summaries:
            raise AalError(f"There is no finished run under {folder}. Name a folder that a run or a sweep wrote.")
        found |= dict.fromkeys(path.parent.resolve() for path in summaries)
    return [Run.read(folder) for folder in sorted(found, key=lambda path: (path.parent, len(path.name), path.name))]


def comparisons(runs: Sequence[Run]) -> list[Comparison]:
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(json.dumps(_ground(run), sort_keys=True), []).append(run)
    grounds = [_ground(group[0]) for group in groups.values()]
    found = []
    for group, ground in zip(groups.values(), grounds, strict=True):
        title = group[0].summary["data"]["description"]
        namesakes = [other for other in grounds if other["description"] == title]
        title += f" ({difference})" if (difference := _label(ground, namesakes)) else ""
        found.append(Comparison(title, group[0].summary["unit"], *_arms(group)))
    return found


def _arms(runs: Sequence[Run]) -> tuple[list[Arm], list[str]]:
    arms: list[Arm] = []
    notes = []
    for run in runs:
        settings = _configuration(run)
        if (arm := next((arm for arm in arms if arm.settings == settings), None)) is None:
            arms.append(arm := Arm(settings))
        curves = run.table("curve.csv", ("spent", "queries", "labels", *ALL_SCORES))
        keyed = {(run.summary["settings"]["seed"], trial): curve for trial, curve in enumerate(curves)}
        if repeated := keyed.keys() & arm.curves.keys():
            notes.append(f"{len(repeated)} trials of {run.folder.name} repeat others' seed, and are counted once.")
        if not run.summary["complete"]:
            notes.append(f"The run {run.folder.name} is unfinished. Its {len(curves)} finished trials are used.")
        arm.curves = keyed | arm.curves
        arm.runs.append(run)
    for arm in arms:
        arm.label = _arm_label(arm, arms)
    return arms, notes


def _arm_label(arm: Arm, arms: Sequence[Arm]) -> str:
    """The strategy, and what else differs: from the other runs of that strategy, or by the user's own choice."""
    strategy = arm.settings["strategy"]
    siblings = [other.settings for other in arms if other.settings["strategy"] == strategy]
    typed = {word.lstrip("+").partition("=")[0] for word in arm.runs[0].summary["settings"]["overrides"]}
    typed |= {"oracle", "cost", "budget", "rate"}
    chosen = {key: value for key, value in arm.settings.items() if key in typed and key != "strategy"}
    different = _differences(arm.settings, siblings) | _differences(chosen, [other.settings for other in arms])
    return " ".join([strategy, *(f"{key.removeprefix('strategy.')}={value}" for key, value in different.items())])


def _label(own: Settings, everyone: Sequence[Settings]) -> str:
    return ", ".join(f"{key}={value}" for key, value in _differences(own, everyone).items())


def _differences(own: Settings, everyone: Sequence[Settings]) -> Settings:
    """A group's settings are compared only among those who chose the same option of it."""
    found = {}
    for key, value in own.items():
        group = key.partition(".")[0]
        peers = [other for other in everyone if group == key or other.get(group) == own.get(group, other.get(group))]
        if any(other.get(key) != value for other in peers):
            found[key] = value
    return found


def _ground(run: Run) -> Settings:
    settings, data = run.summary["settings"], run.summary["data"]
    return {
        "description": data["description"],
        "data": data["fingerprint"][:8],
        "unit": run.summary["unit"],
        "limit": settings["limit"],
        "test_limit": settings.get("test_limit"),
        **_flat(settings["split"], "split"),
        "split": settings["choices"]["split"],
    }


def _configuration(run: Run) -> Settings:
    settings = BEFORE_THEY_EXISTED | run.summary["settings"]
    flat = {"budget": run.summary["budget"], "reader": settings["choices"].get("reader", "expected")}
    is_for_a_model = settings["choices"].get("goal", "model") == "model"
    for key in sorted(settings.keys() - NO_EFFECT - {"goal"} if is_for_a_model else settings.keys() - NO_EFFECT):
        flat |= {key: settings["choices"][key]} if key in settings["choices"] else {}
        flat |= _flat(settings[key], key)
    flat.pop("reader._target_", None)
    return {key: f"{value:g}" if isinstance(value, float) else value for key, value in flat.items()}


def _flat(value: Any, path: str) -> Settings:
    if not isinstance(value, dict):
        return {path: value}
    return {name: leaf for key, part in value.items() for name, leaf in _flat(part, f"{path}.{key}").items()}
