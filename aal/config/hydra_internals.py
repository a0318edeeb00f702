"""The only file that uses Hydra's private parts. pyproject.toml holds Hydra to the series that has them."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.utils import setup_globals
from hydra.errors import OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

PATH_SETTING = re.compile(r"""(\+{0,2}(?:dataset\.path|features\.name)=)([^'"].*)""", re.DOTALL)
NETWORK_PATH = re.compile(r"\\\\[^\\]")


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
    return ConfigLoaderImpl(search_path).load_configuration(
        "config", list(map(with_quoted_path, overrides)), RunMode.RUN, False
    )


def parse(words: Sequence[str]) -> list[Override]:
    parsed = OverridesParser.create().parse_overrides(list(map(with_quoted_path, words)))
    return [
        Override(word, it.key_or_group, it.value(), it.is_add(), it.is_delete())
        for word, it in zip(words, parsed, strict=True)
    ]


def fit_for_a_sweep(conf: Path, words: Sequence[str], config_dir: Path | None) -> list[str]:
    """Hydra first composes a sweep without its swept words, and would refuse a key that only a swept option has.

    As a choice of one value, such a key is left to the jobs.
    """
    parsed = dict(zip(words, OverridesParser.create().parse_overrides(list(words)), strict=True))
    fixed = {word: it for word, it in parsed.items() if not it.is_sweep_override()}
    keys = {word: it.key_or_group for word, it in fixed.items() if re.match(r"(?!hydra\.)\w+\.[^=]+=.", word)}
    if not keys or len(fixed) == len(parsed):
        return list(words)
    tree = load(conf, [word for word in fixed if word not in keys], config_dir)

    def is_unknown(key: str) -> bool:
        parent, _, name = key.rpartition(".")
        node = OmegaConf.select(tree, parent, throw_on_resolution_failure=False)
        return not (isinstance(node, DictConfig) and name in map(str, node))

    return [
        word.replace("=", "=choice(", 1) + ")" if word in keys and is_unknown(keys[word]) else word for word in words
    ]


def with_quoted_path(word: str) -> str:
    """Let a path be typed as it is, although Hydra's grammar has other uses for ~, brackets and backslashes.

    >>> with_quoted_path("dataset.path=~/a (1).csv,~/b.csv"), with_quoted_path("dataset.path=null")
    ("dataset.path='~/a (1).csv','~/b.csv'", 'dataset.path=null')
    """
    if not (found := PATH_SETTING.fullmatch(word)):
        return word
    key, value = found.groups()
    exists = not NETWORK_PATH.match(value) and os.path.exists(os.path.expanduser(value))  # noqa: PTH110, PTH111
    if re.fullmatch(r"[A-Za-z0-9_./-]+", value) or not (exists or NETWORK_PATH.match(value) or _is_unreadable(word)):
        return word
    paths = [value] if exists else value.split(",")  # A sweep.
    return key + ",".join(QuotedString(path.replace("${", r"\${"), Quote.single).with_quotes() for path in paths)


@contextmanager
def lazy_help_allowed() -> Iterator[None]:
    """From Python 3.14, argparse tries out each help text at once, and one of Hydra's is not a string until shown."""
    if sys.version_info < (3, 14):
        yield
        return
    check = argparse.ArgumentParser._check_help
    argparse.ArgumentParser._check_help = lambda parser, action: None
    try:
        yield
    finally:
        argparse.ArgumentParser._check_help = check


def _is_unreadable(word: str) -> bool:
    try:
        OverridesParser.create().parse_overrides([word])
    except OverrideParseException:
        return True
    return False
