"""The configuration, typed and checked. conf/config.yaml explains each key."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

from aal.config.hydra_internals import parse
from aal.config.mistakes import unknown
from aal.errors import AalError
from aal.utils import checks

Tree = dict[str, Any]
"""Settings as plain values: the keys of conf/, with "choices", each group's option, and "overrides", what was typed."""

_PACKAGE = Path(__file__).parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf" / "config.yaml").is_file() else _PACKAGE.parent / "conf"
GROUPS = sorted(folder.name for folder in CONF.iterdir() if folder.is_dir() and folder.name != "hydra")
COMPONENTS = [group for group in GROUPS if group != "experiment"]


def options(group: str) -> list[str]:
    return sorted(file.stem for file in (CONF / group).glob("*.yaml"))


@dataclass(frozen=True)
class StreamSettings:
    warm_up: int
    memory: int
    half_life: float | None
    drift: float | None
    random_share: float


@dataclass(frozen=True)
class Settings:
    seed: int
    trials: int
    budget: float | None
    budget_share: float | None
    default_seconds: float
    rate: float | None
    batch_size: int
    seed_labels: str | int
    limit: int | None
    test_limit: int | None
    names: bool
    check_share: float
    calibrate: bool
    checkpoints: int
    threads: int
    skip_finished: bool
    stream: StreamSettings
    reducer: Tree | None
    paper: Tree
    components: dict[str, Tree]
    """For each group, a `_target_` and its arguments."""
    choices: dict[str, str | None]
    overrides: list[str]

    def __post_init__(self) -> None:
        checks.whole_number("seed", self.seed, least=0)
        checks.whole_number("trials", self.trials)
        checks.whole_number("batch_size", self.batch_size)
        checks.whole_number("checkpoints", self.checkpoints)
        checks.whole_number("threads", self.threads)
        checks.positive("default_seconds", self.default_seconds)
        checks.flag("skip_finished", self.skip_finished)
        checks.flag("names", self.names)
        checks.flag("calibrate", self.calibrate)
        checks.number("check_share", self.check_share, 0, 1)
        if self.budget is not None:
            checks.positive("budget", self.budget)
        for key, share in (("rate", self.rate), ("budget_share", self.budget_share)):
            if share is not None:
                checks.number(key, checks.positive(key, share), 0, 1)
        for group, node in self.components.items():
            if not isinstance(node, dict):
                raise AalError(f"{group} needs one of the options {', '.join(options(group))}.")

    @classmethod
    def of(cls, tree: Tree) -> Self:
        values = {key: value for key, value in tree.items() if key not in GROUPS}
        _check_keys(values, [field.name for field in fields(cls) if field.name != "components"], "")
        _check_keys(values["stream"], [field.name for field in fields(StreamSettings)], "stream.")
        values["stream"] = StreamSettings(**values["stream"])
        return cls(**values, components={group: tree.get(group) for group in COMPONENTS})  # type: ignore[misc]

    def tree(self) -> Tree:
        values = asdict(self)
        components = values.pop("components")
        return values | components

    def typed(self) -> list[str]:
        """Return the keys and groups that the user set."""
        return [override.key for override in parse(self.overrides)]


def _check_keys(values: Any, known: list[str], prefix: str) -> None:
    if not isinstance(values, dict):
        raise AalError(f"{prefix.rstrip('.')} holds settings of its own, such as {prefix}{known[0]}.")
    if extra := [key for key in values if key not in known]:
        offered = [prefix + key for key in known if key not in ("choices", "overrides")]
        raise unknown("setting", f"{prefix}{extra[0]}", offered if prefix else [*offered, *GROUPS])
    if missing := [key for key in known if key not in values]:
        raise AalError(f"The setting {prefix}{missing[0]} cannot be removed. Give it a value instead.")
