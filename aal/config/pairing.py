"""Fit the default options to the kind of data, and refuse a pairing that makes no sense."""

from __future__ import annotations

from aal.config.build import target_of
from aal.config.compose import Settings, compose
from aal.errors import AalError
from aal.records import Kind

FOR_TABLES = {"features": "numeric", "oracle": "perfect", "cost": "unit"}
NOUNS = {"text": "documents", "table": "numeric rows"}


def is_stream(settings: Settings) -> bool:
    return not hasattr(target_of(settings["strategy"], "strategy"), "select")


def paired(settings: Settings, kind: Kind) -> Settings:
    """A file's kind is known only once it is read, so the options that the user left alone are swapped here.

    Documents that must be treated as a table get a "reducer", which comes before the features.
    """
    typed = {override.lstrip("+").partition("=")[0] for override in settings["overrides"]}
    if not _reads(settings, "strategy", kind) and not any(key.startswith("strategy") for key in typed):
        settings = _swapped(settings, "strategy", "uncertainty")
    strategy = settings["choices"]["strategy"]
    if not _reads(settings, "strategy", kind):
        raise AalError(
            f"strategy={strategy} cannot work on {NOUNS[kind]}, which have no first words to show. "
            "Use strategy=uncertainty, strategy=recommended or strategy=feedback."
        )
    if _needs_bins(settings, "strategy") and not _needs_bins(settings, "model"):
        raise AalError(f"strategy={strategy} needs model=naive_bayes. strategy=stream_recommended takes any model.")
    swaps = FOR_TABLES | ({"features": "bins"} if _needs_bins(settings, "model") else {})
    if kind == "text":
        if not (is_stream(settings) or _needs_bins(settings, "model") or not _reads(settings, "features", "text")):
            return {**settings, "reducer": None}
        if not _reads(settings, "features", "table"):
            reducer = settings["features" if "features" in typed else "reducer"]
            settings = {**_swapped(settings, "features", swaps["features"]), "reducer": reducer}
        return settings
    for group, option in swaps.items():
        if not _reads(settings, group, kind):
            if group in typed:
                raise AalError(
                    f"{group}={settings['choices'][group]} is for documents. On a table, use {group}={option}."
                )
            settings = _swapped(settings, group, option)
    return {**settings, "reducer": None}


def _reads(settings: Settings, group: str, kind: Kind) -> bool:
    return kind in getattr(target_of(settings[group], group), "reads", (kind,))


def _needs_bins(settings: Settings, group: str) -> bool:
    return getattr(target_of(settings[group], group), "needs_bins", False)


def _swapped(settings: Settings, group: str, option: str) -> Settings:
    return {**settings, group: compose([f"{group}={option}"])[group], "choices": {**settings["choices"], group: option}}
