"""Which of the composed options serve a kind of item.

A file's kind is known only once it is read. A default that does not suit it gives way to its stand-in, and whatever the
user typed is either used or refused.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from aal.capabilities import can_read, needs_bins, needs_one_class
from aal.config.build import Builder, target_of
from aal.config.compose import OWN_FEATURES, STAND_INS
from aal.config.settings import Settings, Tree
from aal.errors import AalError
from aal.records import NOUNS, Kind
from aal.strategies.pool.state import PoolStrategy
from aal.strategies.stream.state import StreamStrategy

NAMED_MODELS = ("pretrained", "encoder")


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


def in_use(settings: Settings, kind: Kind, multi_label: bool = False) -> Settings:
    """Return the settings with only the options that will run. Items that must become a table keep a reducer."""
    if kind == "photo" and is_stream(settings):
        raise AalError("A stream cannot take photos, since each would have to be encoded. Use strategy=recommended.")
    settings = _with_image_model(settings) if kind == "photo" else settings
    settings = _for_tags(settings) if multi_label else settings
    stand_ins = _stand_ins(settings, kind)
    if unused := unused_keys(settings, kind):
        raise _refusal(settings, kind, unused[0], stand_ins[unused[0].partition(".")[0]])
    components = settings.components | {group: settings.stand_ins[name] for group, name in stand_ins.items()}
    suited = replace(settings, components=components, choices=settings.choices | stand_ins)
    suited = replace(suited, reducer=_reducer(settings, kind))
    if "model" not in settings.typed() and (model := _better_model(suited, kind)):
        suited = _with_model(suited, model)
    if kind != "text" and is_stream(settings) and "names" not in settings.typed():
        suited = replace(suited, names=False)
    if needs_bins(_class_of(suited, "strategy")) and not needs_bins(_class_of(suited, "model")):
        raise AalError(
            f"strategy={suited.choices['strategy']} needs model=naive_bayes. "
            "strategy=stream_recommended takes any model."
        )
    return suited


def unused_keys(settings: Settings, kind: Kind) -> list[str]:
    """Return what the user set on options that give way to a stand-in."""
    displaced = set(_stand_ins(settings, kind))
    if _features_reduce(settings, kind):
        displaced.remove("features")
    unused = [key for key in settings.typed() if key.partition(".")[0] in displaced]
    return [key for key in unused if (key, kind) != ("features.stemmer", "text")]  # The reducer follows that one.


def _better_model(settings: Settings, kind: Kind) -> str | None:
    if kind in ("table", "mixed") and settings.choices["model"] == "kernel":
        return "l2_logistic"  # It finds rare classes better, and has the same keys.
    is_set = any(key.startswith("model.") for key in settings.typed())
    if kind == "text" and settings.choices["strategy"] == "stream_recommended" and not is_set:
        return "kernel"  # A class shows in many of a document's directions at once, which suits no tree.
    return None


def _with_model(settings: Settings, name: str) -> Settings:
    typed = {key: value for key, value in settings.components["model"].items() if f"model.{key}" in settings.typed()}
    components = settings.components | {"model": settings.stand_ins[name] | typed}
    return replace(settings, components=components, choices=settings.choices | {"model": name})


def _for_tags(settings: Settings) -> Settings:
    if is_stream(settings) or needs_one_class(_class_of(settings, "strategy")):
        raise AalError(
            f"strategy={settings.choices['strategy']} needs one class an item. For tags, use strategy=recommended."
        )
    if not needs_one_class(_class_of(settings, "oracle")):
        return settings
    if any(key.partition(".")[0] == "oracle" for key in settings.typed()):
        raise AalError(f"oracle={settings.choices['oracle']} gives one class an item. For tags, use oracle=perfect.")
    components = settings.components | {"oracle": settings.stand_ins["perfect"]}
    return replace(settings, components=components, choices=settings.choices | {"oracle": "perfect"})


def _with_image_model(settings: Settings) -> Settings:
    """For photos, to ask for a pretrained model is to ask for features=photos."""
    if settings.choices["features"] not in NAMED_MODELS:
        return settings
    keys = [key.removeprefix("features.") for key in settings.typed() if key.startswith("features.")]
    if others := [key for key in keys if key not in settings.stand_ins["photos"]]:
        raise AalError(f"features.{others[0]} would have no effect on photos. Leave it out.")
    features = settings.stand_ins["photos"] | {key: settings.components["features"][key] for key in keys}
    components, choices = settings.components | {"features": features}, settings.choices | {"features": "photos"}
    return replace(settings, components=components, choices=choices)


def _reducer(settings: Settings, kind: Kind) -> Tree | None:
    if kind == "table" or not _needs_a_table(settings, kind):
        return None
    if _features_reduce(settings, kind):
        return settings.components["features"]
    return settings.stand_ins[OWN_FEATURES[kind]] if kind in OWN_FEATURES else settings.reducer


def _stand_ins(settings: Settings, kind: Kind) -> dict[str, str]:
    reads: dict[str, Kind] = {"strategy": kind, "oracle": kind, "cost": kind}
    reads["features"] = "table" if _needs_a_table(settings, kind) else kind
    features = "bins" if needs_bins(_class_of(settings, "model")) else "numeric"
    names = {group: name for name, group in STAND_INS.items()} | {
        "features": OWN_FEATURES.get(reads["features"], features)
    }
    return {group: names[group] for group, read in reads.items() if not can_read(_class_of(settings, group), read)}


def _needs_a_table(settings: Settings, kind: Kind) -> bool:
    features = _class_of(settings, "features")
    takes_tables_alone = can_read(features, "table") and not can_read(features, kind)
    return takes_tables_alone or needs_bins(_class_of(settings, "model")) or is_stream(settings)


def _features_reduce(settings: Settings, kind: Kind) -> bool:
    """Features that the user chose for these items take the reducer's place."""
    is_chosen = "features" in settings.typed() or kind in OWN_FEATURES
    suits = kind != "table" and can_read(_class_of(settings, "features"), kind)
    return is_chosen and suits and "features" in _stand_ins(settings, kind)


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
