"""The frozen values that pass between packages."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Label: TypeAlias = str | int
Kind: TypeAlias = Literal["text", "table", "mixed", "photo"]
Array: TypeAlias = NDArray[Any]
Items: TypeAlias = list[Any] | Array
"""Documents, mixed rows, the paths of photos, or a float table of shape (rows, columns) in which NaN is missing."""
MixedRow: TypeAlias = dict[str, float | str | None]
"""By column, a number, words, or None for a missing value."""

NOUNS: dict[Kind, str] = {"text": "documents", "table": "numeric rows", "mixed": "mixed rows", "photo": "photos"}
NO_PHOTO = Path()
"""Stands for one that is missing or cannot be read."""
WHOLE = "whole"
WORDS, TERMS, ENCODER = "words", "terms", "encoder"
"""The readings of a document: the featurizer's rows, the weighted words behind them, and an encoder's vector."""
UNLABELLED = -1
MAX_CLASSES = 1_000


@dataclass(frozen=True)
class Query:
    """A question: show `text`, which is `size` words of item number `item`, cut by the view named `view`.

    An item that is shown uncut has the view "whole". A row or a photo has size 0, and a photo's text is its path.
    """

    item: int
    view: str
    size: int
    text: str


@dataclass(frozen=True)
class Answer:
    """A label, or None for "can't tell", and the seconds that it took, if they were timed."""

    label: Label | None
    seconds: float | None = None


@dataclass(frozen=True)
class Dataset:
    """Items with their true classes, for a simulation."""

    items: Items
    targets: Array
    """One index into `classes` per item, or UNLABELLED."""
    classes: tuple[str, ...]
    description: str
    """One line, shown with every result."""
    columns: tuple[str, ...] = ()
    """The names of a table's columns, or of the file columns that the text came from."""
    is_test: Array | None = None
    """The published split, if there is one."""
    min_words: int = 0
    """Shorter documents stay out of the pool."""
    spelled_out: tuple[str, ...] = ()
    """The class names in plain words, where `classes` has abbreviations."""
    answers: Array | None = None
    """What people answered for each item, mistakes included, where that was recorded. UNLABELLED is "can't tell"."""

    @property
    def kind(self) -> Kind:
        return kind_of(self.items)


def kind_of(items: Items) -> Kind:
    if isinstance(items, np.ndarray):
        return "table"
    first = next(iter(items), "")
    return "mixed" if isinstance(first, dict) else "photo" if isinstance(first, Path) else "text"


def take(items: Items, indices: Array) -> Items:
    return items[indices] if isinstance(items, np.ndarray) else [items[index] for index in indices]
