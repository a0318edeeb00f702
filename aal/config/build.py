"""Build components from settings."""

from __future__ import annotations

import functools
import importlib
import inspect
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from aal.config.mistakes import unknown
from aal.config.settings import CONF, Settings
from aal.errors import AalError
from aal.utils.randomness import Generators

SHARED_GROUPS = ("cost", "neutrality", "view", "model")
MARKS = ("_target_", "_partial_")
FILLED = ("rng", "device", "precision", "annotator_model", *SHARED_GROUPS)


class Builder:
    """Calls each `_target_` with its keys. A parameter that the YAML leaves out is filled in by its name:

    `rng` gets a generator of its own, `device` and `precision` come from the device group, and `cost`, `neutrality`,
    `view` and `model` get a new instance from their groups. `annotator_model` joins a new cost and neutrality.
    """

    def __init__(self, settings: Settings, trial: int = 0, generators: Generators | None = None) -> None:
        self.settings, self.generators = settings, generators or Generators(settings.seed, trial)

    def __call__(self, group: str) -> Any:
        node = self.settings.components[group]
        target_of(node, group)
        return self._build(node, group)

    def option(self, group: str, name: str) -> Any:
        """Build a built-in option as its file has it, whatever is chosen for its group."""
        return self._build(_read(CONF / group / f"{name}.yaml"), group)

    def reducer(self) -> Any:
        return self._build(self.settings.reducer, "reducer")

    def _build(self, node: Any, path: str) -> Any:
        if isinstance(node, list):
            return [self._build(part, f"{path}.{index}") for index, part in enumerate(node)]
        if not isinstance(node, dict):
            return node
        given = {key: self._build(value, f"{path}.{key}") for key, value in node.items() if key not in MARKS}
        if "_target_" not in node:
            return given
        target = target_of(node, path)
        parameters = inspect.signature(target).parameters
        named = {name for name, p in parameters.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            for key in given.keys() - named:
                raise unknown("setting", f"{path}.{key}", (f"{path}.{name}" for name in named - set(FILLED)))
        given |= {name: self._fill(name, path) for name in FILLED if name in named and name not in given}
        if node.get("_partial_"):
            return functools.partial(target, **given)
        for name in sorted(named - given.keys()):
            if parameters[name].default is inspect.Parameter.empty:
                raise AalError(f"{node['_target_']} needs the setting {path}.{name}. Add it to the YAML file.")
        return target(**given)

    def _fill(self, name: str, path: str) -> Any:
        if name == "rng":
            return self.generators(path)
        if name == "annotator_model":
            from aal.strategies.pool.annotator import AnnotatorModel

            return AnnotatorModel(self("cost"), self("neutrality"))
        if name in SHARED_GROUPS:
            return self._build(self.settings.components[name], f"{path}.{name}" if name == "model" else name)
        return getattr(self("device"), name)


@functools.cache
def _read(file: Path) -> Any:
    return OmegaConf.to_container(OmegaConf.load(file))


def target_of(node: dict[str, Any], path: str) -> Any:
    if "_target_" not in node:
        raise AalError(f"{path} has no _target_. Name a class in its YAML file, such as _target_: my_module.MyClass.")
    module, _, name = str(node["_target_"]).rpartition(".")
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise AalError(
            f"Cannot import {node['_target_']} for {path} ({error}). Install its module, or put it in the --config-dir."
        ) from error
