"""The only file that uses Hydra's private parts. pyproject.toml holds Hydra to the series that has them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.utils import setup_globals
from hydra.types import RunMode
from omegaconf import DictConfig


class Override(NamedTuple):
    word: str
    """As it was typed."""
    key: str
    value: object
    adds: bool
    deletes: bool


def load(conf: Path, overrides: Sequence[str], config_dir: Path | None) -> DictConfig:
    """Hydra's public `compose` needs its global state, which may belong to the caller's own Hydra program."""
    search_path = create_config_search_path(str(conf))
    if config_dir is not None:
        search_path.prepend("user", f"file://{config_dir}", SearchPathQuery(provider="schema"))
    setup_globals()
    return ConfigLoaderImpl(search_path).load_configuration("config", list(overrides), RunMode.RUN, False)


def parse(words: Sequence[str]) -> list[Override]:
    parsed = OverridesParser.create().parse_overrides(list(words))
    return [
        Override(word, it.key_or_group, it.value(), it.is_add(), it.is_delete())
        for word, it in zip(words, parsed, strict=True)
    ]
