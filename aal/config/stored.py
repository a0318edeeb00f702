"""Settings as a workspace or a checkpoint keeps them: every value, and each group's option by name.

They hold no import path. The classes come from today's YAML files, so a class may move, a changed default changes
nothing that is stored, and someone else's file cannot run code of their choosing.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from aal.config import hydra_internals
from aal.config.build import MARKS
from aal.config.compose import choices_in, compose_tree, pool_defaults
from aal.config.kinds import unused_keys
from aal.config.mistakes import explained
from aal.config.settings import GROUPS, Settings, Tree, options
from aal.errors import AalError
from aal.records import Kind
from aal.storage import migrations

Folder = str | Path | None
FORMAT, PAIRS = 2, "$pairs"


def to_stored(settings: Settings, config_dir: Folder) -> Tree:
    stored = {"format": FORMAT} | as_stored(settings.tree())
    if from_stored(stored, config_dir) != settings:
        raise AalError(
            "A _target_ among the overrides cannot be stored. Put it in a YAML file, and name that file's folder with "
            "--config-dir or, in Python, config_dir."
        )
    return stored


def from_stored(stored: Tree, config_dir: Folder) -> Settings:
    """A key that a later release adds is absent here, and so gets its constructor's default."""
    try:
        today = compose_tree(_as_words(stored["choices"]), config_dir, resolve=False)
    except AalError as error:
        hint = "If it is an option of your own, name its folder with --config-dir or, in Python, config_dir."
        raise AalError(f"{error} {hint}") from error
    return Settings.of(_with_classes(_without(stored, ["format"]), today))


def of_workspace(settings: Tree, kind: Kind, config_dir: Folder) -> Tree:
    """Return the learner's stored settings, from among a workspace's."""

    def composed(overrides: Sequence[str], conf: Path) -> Tree:
        refuse_code(overrides)
        return as_stored(compose_tree(overrides, config_dir, ["strategy=recommended"], conf))

    def unused(stored: Tree) -> list[str]:
        keys = unused_keys(from_stored(stored, config_dir), kind)
        return [override.word for override in hydra_internals.parse(stored["overrides"]) if override.key in keys]

    return migrations.workspace_learner(settings, kind, composed, unused)


def changed(stored: Tree, words: Sequence[str], config_dir: Folder) -> Settings:
    """Return a pool learner's stored settings, with what the words change and nothing else."""
    if not words:
        return from_stored(stored, config_dir)
    refuse_code(stored["overrides"])
    stored = _without(stored, ["format"])
    choices = _choices_after(stored, words, config_dir)
    switched = {group for group in GROUPS if choices.get(group) != stored["choices"].get(group)}
    # Naming an option of one's own again takes up the edits to its file.
    reread = {group for group, name in choices_in(words).items() if name not in options(group)}
    with explained():
        earlier, new = hydra_internals.parse(stored["overrides"]), hydra_internals.parse(words)
    kept = [override for override in earlier if override.key.partition(".")[0] not in switched]
    overrides = list({(override.key, override.adds): override.word for override in [*kept, *new]}.values())

    before = compose_tree(stored["overrides"], config_dir, _as_words(stored["choices"]))
    after = compose_tree(overrides, config_dir, _as_words(choices))
    # A value that is typed counts even where it is today's default.
    for key in [*switched, *reread, *(it.key for it in new if it.key not in GROUPS and not it.deletes)]:
        before = _without(before, key.split("."))
    merged = _merged(_with_classes(stored, before), before, after)
    return Settings.of(merged | {"choices": choices, "overrides": overrides})


def refuse_code(overrides: Sequence[str]) -> None:
    """Stored overrides are composed again only after this."""
    for override in overrides:
        if "_target_" in override or "${" in override:
            raise AalError(f"{override} cannot be kept in a workspace. Put it in a YAML file, and use --config-dir.")


def as_stored(node: Any) -> Any:
    """Return plain JSON without the classes. A mapping from numbers, such as seconds by size, becomes its pairs."""
    if isinstance(node, list):
        return [as_stored(part) for part in node]
    if not isinstance(node, dict):
        return node
    values = {key: as_stored(value) for key, value in node.items() if key not in MARKS}
    return values if all(isinstance(key, str) for key in values) else {PAIRS: [list(pair) for pair in values.items()]}


def _with_classes(stored: Any, today: Any) -> Any:
    if isinstance(stored, list):
        return [_with_classes(part, _part(today, place)) for place, part in enumerate(stored)]
    if not isinstance(stored, dict):
        return stored
    values = dict(stored.get(PAIRS, stored))
    marks = {mark: _part(today, mark) for mark in MARKS if _part(today, mark)}
    return marks | {key: _with_classes(value, _part(today, key)) for key, value in values.items() if key not in MARKS}


def _part(node: Any, key: Any) -> Any:
    parts = dict(enumerate(node)) if isinstance(node, list) else node
    return parts.get(key) if isinstance(parts, dict) else None


def _choices_after(stored: Tree, words: Sequence[str], config_dir: Folder) -> dict[str, str | None]:
    """A new option brings the choices that it makes for other groups, as it does in a new workspace."""
    typed, new = choices_in(stored["overrides"]), choices_in(words)
    if new.items() <= stored["choices"].items():
        return stored["choices"]
    before, after = (
        compose_tree(chosen, config_dir, pool_defaults(chosen), resolve=False)["choices"]
        for chosen in (_as_words(typed), _as_words(typed | new))
    )
    return stored["choices"] | {group: name for group, name in after.items() if name != before[group]} | new


def _merged(stored: Any, before: Any, after: Any) -> Any:
    """Make in `stored` the changes that lead from `before` to `after`."""
    if before == after:
        return stored
    if not all(isinstance(node, dict) for node in (stored, before, after)):
        return after
    merged = {key: value for key, value in stored.items() if key in after or key not in before}
    for key, value in after.items():
        if key not in before:
            merged[key] = value
        elif before[key] != value:
            merged[key] = _merged(stored.get(key), before[key], value)
    return merged


def _without(node: Any, path: list[str]) -> Any:
    if not isinstance(node, dict) or path[0] not in node:
        return node
    rest = {key: value for key, value in node.items() if key != path[0]}
    return rest | {path[0]: _without(node[path[0]], path[1:])} if path[1:] else rest


def _as_words(choices: Mapping[str, str | None]) -> list[str]:
    for group, name in choices.items():
        if name is not None and (group not in GROUPS or ".." in name or name.startswith("/")):
            raise AalError(f"{group}={name} is not the name of an option.")
    return [f"{group}='{name}'" for group, name in choices.items() if name is not None]
