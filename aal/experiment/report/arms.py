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
from aal.experiment.report.recorded import Settings, settings_of
from aal.experiment.run_folder import Run, flattened
from aal.records import Array

LONGEST_LABEL = 60

TrialKey = tuple[int, int]
"""The seed and the trial's number. Trials with one key share their split, their order and their seed labels."""


@dataclass
class Arm:
    """The trials of one configuration."""

    settings: Settings
    name: str = ""
    label: str = ""
    """The name, cut short if it would crowd out a table's numbers."""
    curves: dict[TrialKey, dict[str, Array]] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)

    @property
    def dataset(self) -> str:
        return self.runs[0].summary["settings"]["choices"]["dataset"]

    @property
    def oracle_fit(self) -> dict[str, Any] | None:
        """The rates of "can't tell" on the first split, if the annotator has any."""
        return next((fit for fit in self.runs[0].summary["oracle"][:1] if "target" in fit), None)

    def finals(self, name: str) -> list[float]:
        return [float(curve[name][-1]) for curve in self.curves.values()]


@dataclass
class Comparison:
    """Arms that were tested on the same items, and that count their spending in the same unit."""

    title: str
    unit: str
    arms: list[Arm]
    notes: list[str]

    def named(self, name: str) -> Arm:
        found = [arm for arm in self.arms if name in (arm.name, arm.label)]
        found = found or [arm for arm in self.arms if arm.settings["strategy"] == name]
        if len(found) != 1:
            names = ", ".join(repr(arm.name) for arm in self.arms)
            raise AalError(f"--baseline must name one run of each data set. {self.title} has {names}.")
        return found[0]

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
        settings = settings_of(run)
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
    for number, arm in enumerate(arms, start=1):
        arm.label = arm.name = _arm_name(arm, arms)
        if len(arm.name) > LONGEST_LABEL:
            arm.label = f"{arm.name[: LONGEST_LABEL // 2]}…{arm.name[-LONGEST_LABEL // 4 :]} #{number}"
            notes.append(f"Run #{number} is {arm.name}.")
    return arms, notes


def _arm_name(arm: Arm, arms: Sequence[Arm]) -> str:
    """The strategy, and what else differs: from the other runs of that strategy, or by the user's own choice."""
    strategy = arm.settings["strategy"]
    siblings = [other.settings for other in arms if other.settings["strategy"] == strategy]
    typed = {word.lstrip("+").partition("=")[0] for word in arm.runs[0].summary["settings"]["overrides"]}
    typed |= {"oracle", "cost", "budget", "rate"}
    chosen = {key: value for key, value in arm.settings.items() if key in typed and key != "strategy"}
    different = differing(arm.settings, siblings) | differing(chosen, [other.settings for other in arms])
    words = [f"{key.removeprefix('strategy.')}={_short(value)}" for key, value in different.items()]
    return " ".join([strategy, *words])


def _short(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) and float(f"{value:g}") == value else str(value)


def _label(own: Settings, everyone: Sequence[Settings]) -> str:
    return ", ".join(f"{key}={value}" for key, value in differing(own, everyone).items())


def differing(own: Settings, everyone: Sequence[Settings], among_those_with_it: bool = False) -> Settings:
    """A group's settings are compared only among those who chose the same option of it.

    `among_those_with_it` passes over those who have no use for a whole group or root key, and takes in those whose
    other option has the same key.
    """
    found = {}
    for key, value in own.items():
        group = key.partition(".")[0]
        peers = [other for other in everyone if group == key or other.get(group) == own.get(group, other.get(group))]
        if among_those_with_it:
            peers = [other for other in peers if any(name.partition(".")[0] == group for name in other)]
            peers += [other for other in everyone if key in other and not key.endswith(("_target_", "_partial_"))]
        # A part that is set to null differs under its own key, and not under each of the keys that it would have.
        above = [key[:end] for end, mark in enumerate(key) if mark == "."][1:]  # Below the group.
        peers = [other for other in peers if all(other.get(part, "") is not None for part in above)]
        is_left_out = value is None and any(name.startswith(f"{key}.") for other in peers for name in other)
        if is_left_out or any(other.get(key) != value for other in peers):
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
        **flattened(settings["split"], "split"),
        "split": settings["choices"]["split"],
    }
