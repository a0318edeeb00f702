"""The frozen values that pass between packages."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aal.spool import Spool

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
class Tags:
    """What is known of an item's tags. A tag that is in none of the three sets is unknown."""

    present: frozenset[Label] = frozenset()
    absent: frozenset[Label] = frozenset()
    unseen: frozenset[Label] = frozenset()
    """Not found in a snippet, so the rest of the item may have them."""

    @classmethod
    def among(cls, present: Iterable[Label], offered: Iterable[Label], whole: bool = True) -> Tags:
        chosen = frozenset(present)
        rest = frozenset(offered) - chosen
        return cls(chosen, absent=rest) if whole else cls(chosen, unseen=rest)

    @property
    def known(self) -> frozenset[Label]:
        return self.present | self.absent

    @property
    def mentioned(self) -> frozenset[Label]:
        return self.present | self.absent | self.unseen

    def then(self, later: Tags) -> Tags:
        """Return what holds once `later` has been said too. A snippet overrules nothing.

        >>> Tags.among("a", "ab").then(Tags.among("c", "bc", whole=False)) == Tags.among("ac", "abc")
        True
        """
        present, absent = self.present - later.absent | later.present, self.absent - later.present | later.absent
        return Tags(present, absent, (self.unseen | later.unseen) - present - absent)

    def mapped(self, rename: Callable[[Label], Label | None]) -> Tags:
        """None drops a tag. Of tags that become one, any that is present makes it so."""
        parts = (self.present, self.absent, self.unseen)
        present, absent, unseen = (frozenset(new for it in part if (new := rename(it)) is not None) for part in parts)
        return Tags(present, absent - present - unseen, unseen - present)

    def listed(self, classes: Sequence[Label]) -> list[Label]:
        return [name for name in classes if name in self.present]


Verdict: TypeAlias = Label | Tags
"""What is said of an item: its class, or its tags."""


@dataclass(frozen=True)
class Answer:
    """A label, or None for "can't tell", and the seconds that it took, if they were timed."""

    label: Verdict | None
    seconds: float | None = None


@dataclass(frozen=True)
class Dataset:
    """Items with their true classes, for a simulation."""

    items: Items
    targets: Array
    """One index per item into `classes`, or into `tag_sets` if there are any. UNLABELLED is none."""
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
    tag_sets: Array | None = None
    """Where an item may have several tags: for each combination that occurs, whether it has each of `classes`."""

    @property
    def kind(self) -> Kind:
        return kind_of(self.items)


def kind_of(items: Items) -> Kind:
    if isinstance(items, np.ndarray | csr_array):
        return "table"
    first = next(iter(items), "")
    return "mixed" if isinstance(first, dict) else "photo" if isinstance(first, Path) else "text"


def take(items: Items, indices: Array) -> Items:
    return items[indices] if isinstance(items, np.ndarray | csr_array | Spool) else [items[index] for index in indices]
