"""The defaults that depend on the kind of item, which a simulation or a stream knows only once it has read some.

A group whose default does not suit the items is composed again with one that does. What the user typed is never
changed: it is used, or refused.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from aal.config.build import Builder, target_of
from aal.config.compose import OWN_FEATURES, compose_tree
from aal.config.hydra_internals import parse
from aal.config.settings import Settings, Tree
from aal.errors import AalError
from aal.records import NOUNS, Kind
from aal.strategies.pool.state import PoolStrategy
from aal.strategies.stream.state import StreamStrategy

FOR_ANY_KIND = {"strategy": "uncertainty", "oracle": "perfect", "cost": "unit"}


def can_read(part: object, kind: Kind) -> bool:
    return kind in getattr(part, "reads", [kind])


def needs_bins(part: object) -> bool:
    """Whether it is a model that takes categories, or a strategy that needs such a model."""
    return getattr(part, "needs_bins", False)


def is_stream(settings: Settings) -> bool:
    strategy = Builder(settings)("strategy")
    if not isinstance(strategy, PoolStrategy | StreamStrategy):
        raise AalError(
            f"strategy={settings.choices['strategy']} needs the method select, for a pool, or else threshold, refresh "
            "and scores, for a stream."
        )
    return not isinstance(strategy, PoolStrategy)


def likely_kind(settings: Settings) -> Kind:
    """Return the kind of item that a stream is set up for, before the first one has come."""
    is_chosen = any(key.partition(".")[0] == "features" for key in settings.typed())
    kinds: tuple[Kind, ...] = ("table", "text", "mixed")
    return next((kind for kind in kinds if not is_chosen or can_read(_class_of(settings, "features"), kind)), "photo")


def for_kind(settings: Settings, kind: Kind, multi_label: bool = False) -> Settings:
    """Return the settings that will run. Only items that must become a table keep a reducer."""
    if kind == "photo" and settings.choices["features"] in ("pretrained", "encoder"):  # A pretrained model is meant.
        settings = _with_options(settings, {"features": "photos"})
    _check(settings, kind, multi_label)
    options = _displacing(settings, kind) | _better_model(settings, kind)
    options |= {"oracle": "perfect"} if multi_label and _needs_one_class(settings, "oracle") else {}
    reads_names = settings.names and (kind == "text" or not is_stream(settings) or "names" in settings.typed())
    suited = replace(_with_options(settings, options), reducer=_reducer(settings, kind), names=reads_names)
    if needs_bins(_class_of(suited, "strategy")) and not needs_bins(_class_of(suited, "model")):
        raise AalError(
            f"strategy={suited.choices['strategy']} needs model=naive_bayes. "
            "strategy=stream_recommended takes any model."
        )
    return suited


def unused_keys(settings: Settings, kind: Kind) -> list[str]:
    """Return what the user set on options that do not suit the items."""
    displaced = set(_displacing(settings, kind))
    if _features_reduce(settings, kind):
        displaced.remove("features")
    unused = [key for key in settings.typed() if key.partition(".")[0] in displaced]
    return [key for key in unused if (key, kind) != ("features.stemmer", "text")]  # The reducer follows that one.


def _check(settings: Settings, kind: Kind, multi_label: bool) -> None:
    chosen = settings.choices
    if kind == "photo" and is_stream(settings):
        raise AalError("A stream cannot take photos, since each would have to be encoded. Use strategy=recommended.")
    if multi_label and (is_stream(settings) or _needs_one_class(settings, "strategy")):
        raise AalError(f"strategy={chosen['strategy']} needs one class an item. For tags, use strategy=recommended.")
    is_typed = any(key.partition(".")[0] == "oracle" for key in settings.typed())
    if multi_label and is_typed and _needs_one_class(settings, "oracle"):
        raise AalError(f"oracle={chosen['oracle']} gives one class an item. For tags, use oracle=perfect.")
    if unused := unused_keys(settings, kind):
        raise _refusal(settings, kind, unused[0], _displacing(settings, kind)[unused[0].partition(".")[0]])


def _with_options(settings: Settings, options: dict[str, str]) -> Settings:
    """The keys that were typed for a model, or for photos' features, go to the new option."""
    if not options:
        return settings
    takers = [group for group, name in options.items() if group == "model" or name == "photos"]
    typed = [it.word for it in parse(settings.overrides) if "." in it.key and it.key.partition(".")[0] in takers]
    tree = compose_tree(typed, None, [f"{group}={name}" for group, name in options.items()])
    components = settings.components | {group: tree[group] for group in options}
    return replace(settings, components=components, choices=settings.choices | options)


def _displacing(settings: Settings, kind: Kind) -> dict[str, str]:
    """Return, by group, the option that takes the place of one that cannot read these items."""
    read: Kind = "table" if _needs_a_table(settings, kind) else kind
    features = OWN_FEATURES.get(read, "bins" if needs_bins(_class_of(settings, "model")) else "numeric")
    options = {group: name for group, name in FOR_ANY_KIND.items() if not can_read(_class_of(settings, group), kind)}
    return options | ({} if can_read(_class_of(settings, "features"), read) else {"features": features})


def _better_model(settings: Settings, kind: Kind) -> dict[str, str]:
    if "model" in (typed := settings.typed()):
        return {}
    if kind in ("table", "mixed") and settings.choices["model"] == "stacking":
        return {"model": "l2_logistic"}  # It finds rare classes better.
    is_usual = (settings.choices["strategy"], settings.choices["model"]) == ("stream_recommended", "forest")
    if kind == "text" and is_usual and not any(key.startswith("model.") for key in typed):
        return {"model": "kernel"}  # A class shows in many of a document's directions at once, which suits no tree.
    return {}


def _reducer(settings: Settings, kind: Kind) -> Tree | None:
    if kind == "table" or not _needs_a_table(settings, kind):
        return None
    if _features_reduce(settings, kind):
        return settings.components["features"]
    if kind in OWN_FEATURES:
        return _with_options(settings, {"features": OWN_FEATURES[kind]}).components["features"]
    return settings.reducer


def _needs_one_class(settings: Settings, group: str) -> bool:
    return getattr(_class_of(settings, group), "needs_one_class", False)


def _needs_a_table(settings: Settings, kind: Kind) -> bool:
    features = _class_of(settings, "features")
    takes_tables_alone = can_read(features, "table") and not can_read(features, kind)
    return takes_tables_alone or needs_bins(_class_of(settings, "model")) or is_stream(settings)


def _features_reduce(settings: Settings, kind: Kind) -> bool:
    """Features that the user chose for these items take the reducer's place."""
    is_chosen = "features" in settings.typed() or kind in OWN_FEATURES
    suits = kind != "table" and can_read(_class_of(settings, "features"), kind)
    return is_chosen and suits and "features" in _displacing(settings, kind)


def _class_of(settings: Settings, group: str) -> Any:
    return target_of(settings.components[group], group)


def _refusal(settings: Settings, kind: Kind, key: str, stand_in: str) -> AalError:
    group = key.partition(".")[0]
    option = f"{group}={settings.choices[group]}"
    if group == "strategy":
        return AalError(
            f"{option} cannot work on {NOUNS[kind]}, which have no first words to show. "
            "Use strategy=uncertainty, strategy=recommended or strategy=feedback."
        )
    if group == "features" and not can_read(_class_of(settings, group), kind):
        stand_in = "lsa" if kind == "text" else OWN_FEATURES.get(kind, stand_in)
    elif kind == "text" and group == "features":
        return AalError(
            f"{key} would have no effect, because this strategy or model reads documents through the reducer. "
            "Set the keys under reducer, or choose features=lsa."
        )
    if key == group:
        return AalError(f"{option} cannot work on {NOUNS[kind]}. Use {group}={stand_in}.")
    return AalError(f"{key} would have no effect, because {option} cannot work on {NOUNS[kind]}. Leave it out.")
