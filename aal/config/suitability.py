"""Which of the composed options serve a kind of item.

A file's kind is known only once it is read. A default that does not suit it gives way to its stand-in, and whatever the
user typed is either used or refused.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from aal.capabilities import can_read, needs_bins
from aal.config.build import Builder, target_of
from aal.config.compose import STAND_INS
from aal.config.settings import Settings
from aal.errors import AalError
from aal.records import Kind
from aal.strategies.pool.state import PoolStrategy
from aal.strategies.stream.state import StreamStrategy

NOUNS = {"text": "documents", "table": "numeric rows"}


def is_stream(settings: Settings) -> bool:
    strategy = Builder(settings)("strategy")
    if not isinstance(strategy, PoolStrategy | StreamStrategy):
        raise AalError(
            f"strategy={settings.choices['strategy']} needs the method select, for a pool, or else threshold, refresh "
            "and scores, for a stream."
        )
    return not isinstance(strategy, PoolStrategy)


def in_use(settings: Settings, kind: Kind) -> Settings:
    """Return the settings with only the options that will run. Documents that must become a table keep a reducer."""
    stand_ins = _stand_ins(settings, kind)
    if unused := unused_keys(settings, kind):
        raise _refusal(settings, kind, unused[0], stand_ins[unused[0].partition(".")[0]])
    reducer = None
    if kind == "text" and _needs_a_table(settings):
        reducer = settings.components["features"] if _features_reduce(settings, kind) else settings.reducer
    components = settings.components | {group: settings.stand_ins[name] for group, name in stand_ins.items()}
    suited = replace(settings, components=components, choices=settings.choices | stand_ins, reducer=reducer)
    if kind == "table" and suited.choices["model"] == "kernel" and "model" not in settings.typed():
        suited = _with_linear_model(suited)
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


def _with_linear_model(settings: Settings) -> Settings:
    """On tables it finds rare classes better than the kernel does. The two have the same keys."""
    typed = {key: value for key, value in settings.components["model"].items() if f"model.{key}" in settings.typed()}
    components = settings.components | {"model": settings.stand_ins["l2_logistic"] | typed}
    return replace(settings, components=components, choices=settings.choices | {"model": "l2_logistic"})


def _stand_ins(settings: Settings, kind: Kind) -> dict[str, str]:
    features = "bins" if needs_bins(_class_of(settings, "model")) else "numeric"
    reads: dict[str, Kind] = {"strategy": kind, "oracle": kind, "cost": kind}
    reads["features"] = "table" if _needs_a_table(settings) else kind
    names = {group: name for name, group in STAND_INS.items()} | {"features": features}
    return {group: names[group] for group, read in reads.items() if not can_read(_class_of(settings, group), read)}


def _needs_a_table(settings: Settings) -> bool:
    takes_text = can_read(_class_of(settings, "features"), "text")
    return not takes_text or needs_bins(_class_of(settings, "model")) or is_stream(settings)


def _features_reduce(settings: Settings, kind: Kind) -> bool:
    """Features for documents that the user chose take the reducer's place."""
    return kind == "text" and "features" in settings.typed() and "features" in _stand_ins(settings, kind)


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
    if kind == "text" and group == "features":
        return AalError(
            f"{key} would have no effect, because this strategy or model reads documents through the reducer. "
            "Set the keys under reducer, or choose features=lsa."
        )
    if key == group:
        return AalError(f"{option} cannot work on {NOUNS[kind]}. Use {group}={stand_in}.")
    return AalError(f"{key} would have no effect, because {option} cannot work on {NOUNS[kind]}. Leave it out.")
