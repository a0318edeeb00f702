"""The frozen values that pass between packages."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from aal.utils.spool import Spool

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
WORDS, TERMS, ENCODER, SUGGESTIONS = "words", "terms", "encoder", "suggestions"
"""The feature views of an item: the featurizer's rows, the weighted words behind them, an encoder's vector, and the
class that another model gave it."""
SHOWN = "shown"
"""A labelled item's terms, of the part that its annotator was shown."""
UNLABELLED = -1
MAX_CLASSES = 1_000


@dataclass(frozen=True)
class Query:
    """A question about one item.

    Args:
        item: The item's position among those that the learner was given.
        view: The name of the view that cut the text, or "whole" if it is uncut.
        size: How many words are shown. A row or a photo has size 0.
        text: What to show. For a photo it is the path.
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
    """What an annotator said to a question.

    Args:
        label: The class or the tags, or None for "can't tell".
        seconds: How long it took, if it was timed.
    """

    label: Verdict | None
    seconds: float | None = None


@dataclass(frozen=True)
class Dataset:
    """Items with their true classes, for a simulation. A data source's `load` returns one.

    Args:
        items: A list of documents, of mixed rows (dicts) or of photos (paths), or a float array of shape (items,
            columns) in which NaN is missing.
        targets: For each item an index into `classes`, or into `tag_sets` if there are any. -1 is no label.
        classes: The names of the classes, or of the tags.
        description: One line, shown with every result. It is the place for the data's credit.
        columns: The names of a table's columns, or of the file columns that the text came from.
        is_test: For each item, whether it is in the published test part. `split=published` needs it.
        min_words: Shorter documents stay out of the pool.
        spelled_out: The class names in plain words, where `classes` has abbreviations.
        answers: For each item the class index that people gave, mistakes included, with -1 for "can't tell".
            `oracle=recorded` needs it.
        tag_sets: Where an item may have several tags: a boolean array with a row for each combination that occurs, and
            a column for each of `classes`.
        suggestions: For each item the class index that another model gave, or -1. The learner gets these for nothing.

    >>> Dataset(["great film", "awful film"], np.array([1, 0]), ("bad", "good"), "Two reviews").kind
    'text'
    """

    items: Items
    targets: Array
    classes: tuple[str, ...]
    description: str
    columns: tuple[str, ...] = ()
    is_test: Array | None = None
    min_words: int = 0
    spelled_out: tuple[str, ...] = ()
    answers: Array | None = None
    tag_sets: Array | None = None
    suggestions: Array | None = None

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
