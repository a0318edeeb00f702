"""Turn conf/ and a list of overrides into plain settings."""

from __future__ import annotations

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.utils import setup_globals
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from aal import checks
from aal.config.mistakes import explained, unknown
from aal.errors import AalError

log = logging.getLogger(__name__)

Settings = dict[str, Any]
"""The resolved configuration, with "choices", the option of each group, and "overrides", what the user typed."""

_PACKAGE = Path(__file__).parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf" / "config.yaml").is_file() else _PACKAGE.parent / "conf"
GROUPS = sorted(folder.name for folder in CONF.iterdir() if folder.is_dir() and folder.name != "hydra")


def options(group: str) -> list[str]:
    return sorted(file.stem for file in (CONF / group).glob("*.yaml"))


def compose(overrides: Sequence[str] = (), config_dir: str | Path | None = None) -> Settings:
    """Hydra's public `compose` needs its global state, which may belong to the caller's own Hydra program."""
    search_path = create_config_search_path(str(CONF))
    if config_dir is not None:
        search_path.prepend("user", f"file://{use_config_dir(config_dir)}", SearchPathQuery(provider="schema"))
    setup_globals()
    with explained():
        config = ConfigLoaderImpl(search_path).load_configuration("config", list(overrides), RunMode.RUN, False)
        return settings_of(config, config.hydra)


def settings_of(config: DictConfig, hydra: Any) -> Settings:
    settings: Any = OmegaConf.to_container(
        OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"]),
        resolve=True,
        throw_on_missing=True,
    )
    known = [*map(str, OmegaConf.load(CONF / "config.yaml")), *GROUPS]
    for key in settings.keys() - set(known):
        raise unknown("setting", key, [name for name in known if name not in ("defaults", "hydra")])
    checks.whole_number("seed", settings["seed"], least=0)
    for key in ("trials", "batch_size", "checkpoints", "threads"):
        checks.whole_number(key, settings[key])
    checks.positive("default_seconds", settings["default_seconds"])
    if settings["budget"] is not None:
        checks.positive("budget", settings["budget"])
    for key in ("rate", "budget_share"):
        if settings[key] is not None:
            checks.number(key, checks.positive(key, settings[key]), 0, 1)
    checks.flag("skip_finished", settings["skip_finished"])
    for group in GROUPS:
        if group != "experiment" and not isinstance(settings.get(group), dict):
            raise AalError(f"{group} needs one of the options {', '.join(options(group))}.")
    choices = {group: hydra.runtime.choices.get(group) for group in GROUPS}
    return {**settings, "choices": choices, "overrides": list(hydra.overrides.task)}


def use_config_dir(folder: str | Path) -> Path:
    """Let the YAML files in a user's folder name the classes beside them."""
    folder = Path(folder).expanduser().resolve()
    if not folder.is_dir():
        raise AalError(f"There is no folder {folder}. --config-dir takes a folder with sub-folders such as strategy/.")
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
        for file in folder.glob("*/*.yaml"):
            if (CONF / file.relative_to(folder)).exists():
                log.warning("%s is ignored, because a built-in option has its name. Rename it.", file)
    return folder
