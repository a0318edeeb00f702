"""Why a model gives an item a class: the words, or the columns, without which that class is least likely."""

from __future__ import annotations

from typing import Any

import numpy as np

from aal.features.tokens import TOKEN
from aal.learners.deployment import has_encoder
from aal.learners.predictor import Predictor
from aal.records import Array, Label
from aal.storage.cache import uncached

NAMED, SHORTLIST = 5, 8
MOST_PARTS, MOST_CHARACTERS = 200, 3_000
LEAST_SHARE = 0.1  # Of the greatest effect.


def weightiest(model: Predictor, item: Any, label: Label) -> list[str]:
    """Take each out in turn (Li, Monroe and Jurafsky 2016). The encoder is slow, so it gets the words' shortlist."""
    if model.kind == "photo":
        return []
    item, target = item[:MOST_CHARACTERS] if model.kind == "text" else item, model.classes.index(label)
    parts = _parts(model, item)[:MOST_PARTS]
    if has_encoder(model) and len(parts) > SHORTLIST:
        parts = [parts[place] for place in np.argsort(-_effects(model.words_only(), item, parts, target))[:SHORTLIST]]
    effects = _effects(model, item, parts, target)
    order = np.argsort(-effects, kind="stable")[:NAMED]
    return [parts[place] for place in order if effects[place] > LEAST_SHARE * effects.max(initial=0)]


def without(text: str, words: set[str]) -> str:
    """
    >>> without("Late, too late.", {"late"})
    ', too .'
    """
    return TOKEN.sub(lambda found: "" if found[0].lower() in words else found[0], text)


def _parts(model: Predictor, item: Any) -> list[str]:
    if model.kind == "text":
        return list(dict.fromkeys(word.lower() for word in TOKEN.findall(item)))
    return list(model.columns) or [f"column_{place + 1}" for place in range(model.width or 0)]


def _effects(model: Predictor, item: Any, parts: list[str], target: int) -> Array:
    """Return by how much the class's log odds fall without each part."""
    variants: Any
    if model.kind == "text":
        variants = [item, *(without(item, {part}) for part in parts)]
    elif model.kind == "mixed":
        variants = [item, *(item | {part: None} for part in parts)]
    else:
        variants = np.where(np.eye(len(parts) + 1, len(item), -1, bool), np.nan, item)
    with uncached():
        chances = model.predict_proba(variants)[:, target].clip(1e-9, 1 - 1e-9)
    odds = np.log(chances / (1 - chances))
    # One of the pool's own items is scored more warily than any variant of it.
    return max(odds[0], np.median(odds)) - odds[1:]
