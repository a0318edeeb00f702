"""Fit the default options to the kind of data, and refuse a pairing that makes no sense."""

from __future__ import annotations

from aal.config.build import target_of
from aal.config.compose import Settings, compose
from aal.errors import AalError
from aal.records import Kind

FOR_TABLES = {"features": "numeric", "oracle": "perfect", "cost": "unit", "polish": "none"}
NOUNS = {"text": "documents", "table": "numeric rows"}


def is_stream(settings: Settings) -> bool:
    return not hasattr(target_of(settings["strategy"], "strategy"), "select")


def paired(settings: Settings, kind: Kind) -> Settings:
    """A file's kind is known only once it is read, so the options that the user left alone are swapped here."""
    choices = settings["choices"]
    if not _reads(settings, "strategy", kind):
        raise AalError(
            f"strategy={choices['strategy']} cannot work on {NOUNS[kind]}, which have no first words to show. "
            "Use strategy=uncertainty, strategy=recommended or strategy=feedback."
        )
    if kind == "table":
        typed = {override.lstrip("+").partition("=")[0].partition(".")[0] for override in settings["overrides"]}
        for group, option in FOR_TABLES.items():
            if group not in typed and not _reads(settings, group, kind):
                settings = _swapped(settings, group, option)
    wanted: Kind = "table" if is_stream(settings) else kind  # A stream's documents arrive as reduced features.
    for group, option in FOR_TABLES.items():
        if not _reads(settings, group, wanted if group == "features" else kind):
            better = option if wanted == "table" else "lsa"
            raise AalError(
                f"{group}={settings['choices'][group]} does not go with strategy={choices['strategy']} "
                f"on {NOUNS[kind]}. Use {group}={better}."
            )
    return settings


def _reads(settings: Settings, group: str, kind: Kind) -> bool:
    return kind in getattr(target_of(settings[group], group), "reads", (kind,))


def _swapped(settings: Settings, group: str, option: str) -> Settings:
    return {**settings, group: compose([f"{group}={option}"])[group], "choices": {**settings["choices"], group: option}}
