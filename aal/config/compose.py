"""Turn conf/ and a list of overrides into settings."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from aal.config import hydra_internals
from aal.config.mistakes import explained
from aal.config.settings import CONF, GROUPS, Settings, Tree
from aal.errors import AalError
from aal.storage.cache import cache_folder, fingerprint
from aal.utils.files import write_text

OWN_FEATURES = {"mixed": "fields", "photo": "photos"}


def compose(overrides: Sequence[str] = (), config_dir: str | Path | None = None) -> Settings:
    return Settings.of(compose_tree(overrides, config_dir))


def compose_tree(
    overrides: Sequence[str],
    config_dir: str | Path | None,
    defaults: Sequence[str] = (),
    conf: Path = CONF,
    resolve: bool = True,
) -> Tree:
    """`defaults` are choices that come before the overrides, and do not count as typed."""
    folder = None if config_dir is None else use_config_dir(config_dir)
    with explained():
        config = hydra_internals.load(built_ins(folder, conf), [*defaults, *overrides], folder)
        return tree_of(config, config.hydra, resolve) | {"overrides": list(overrides)}


def tree_of(config: DictConfig, hydra: Any, resolve: bool = True) -> Tree:
    own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    values: Any = OmegaConf.to_container(own, resolve=resolve, throw_on_missing=resolve)
    choices = {group: hydra.runtime.choices.get(group) for group in GROUPS}
    return values | {"choices": choices, "overrides": list(hydra.overrides.task)}


def choices_in(overrides: Sequence[str]) -> dict[str, str]:
    with explained():
        return {it.key: str(it.value) for it in hydra_internals.parse(overrides) if it.key in GROUPS and it.value}


def pool_defaults(overrides: Sequence[str], kind: str = "text") -> list[str]:
    """A script and the page default to `recommended`, and their annotator is a person whose pace must be learned.

    They know the kind of item, so its options are chosen at once, and the keys of those can be typed.
    """
    chosen = choices_in(overrides)
    own = [f"features={OWN_FEATURES[kind]}"] if kind in OWN_FEATURES and chosen.get("model") != "naive_bayes" else []
    if chosen.get("strategy", "recommended") != "recommended":
        return own
    return ["strategy=recommended", "cost=learned", *own, *["model=l2_logistic"] * (kind in ("table", "mixed"))]


def use_config_dir(folder: str | Path) -> Path:
    """Let the YAML files in a user's folder name the classes beside them."""
    folder = Path(folder).expanduser().resolve()
    if not folder.is_dir():
        raise AalError(f"There is no folder {folder}. --config-dir takes a folder with sub-folders such as strategy/.")
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    return folder


def built_ins(folder: Path | None, conf: Path = CONF) -> Path:
    """Return `conf` less the options that the user's folder has too, so that a new built-in one never displaces theirs.

    Hydra always looks in the main folder first, so that takes a copy.
    """
    own = {file.relative_to(folder) for file in folder.glob("*/*.yaml")} if folder else set()
    if not any((conf / file).exists() for file in own):
        return conf
    files = (file.relative_to(conf) for file in sorted(conf.rglob("*.yaml")))
    texts = {file: (conf / file).read_text(encoding="utf-8") for file in files if file not in own}
    copy = cache_folder() / "conf" / fingerprint(texts)
    for file, text in texts.items():
        if not (copy / file).exists():
            write_text(copy / file, text)
    return copy
