"""What a class's name or description says about it."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import regex
import torch

from aal.errors import AalError
from aal.features.tfidf import unit_length
from aal.io.table import plain
from aal.items.values import as_label
from aal.models.training_set import Softmax, inverse, one_hot
from aal.models.weak_supervision import trust
from aal.protocols import Matrix, Transforms
from aal.records import MAX_CLASSES, Array, Items, Label

log = logging.getLogger(__name__)

LONGEST_DESCRIPTION, MOST_SLIPS = 2_000, 2
REFERENCE = 100  # The passing documents on which the names' logits are put on one scale.
LEAST_TRUST = 0.02  # A name below this is not even a weak example.
JOINS = regex.compile(r"[_./]+|(?<=\p{Ll})(?=\p{Lu})")


def class_text(name: Label, description: str, reads_names: bool) -> str:
    """Return the words that stand for a class. A number is no name.

    >>> [class_text(name, "", True) for name in ("card_arrival", "sci.med", "TopUp", "3", 3)]
    ['card arrival', 'sci med', 'Top Up', '', '']
    >>> class_text("spam", "An advertisement", True), class_text("neg", "negative", True)
    ('spam: An advertisement', 'negative')
    """
    words = " ".join(JOINS.sub(" ", str(name)).split())
    if not reads_names or not any(map(str.isalpha, words)) or description.lower().startswith(words.lower()):
        return description
    return f"{words}: {description}" if description else words


def checked_descriptions(descriptions: Any, classes: Sequence[Label]) -> dict[Label, str]:
    """Return them under the classes' own spelling, which may differ in case and spaces."""
    if not isinstance(descriptions, Mapping) or not all(isinstance(text, str) for text in descriptions.values()):
        raise AalError("The descriptions must map classes to sentences, such as {'spam': 'An advertisement'}.")
    if not classes and len(descriptions) <= MAX_CLASSES:
        classes = [label for label in map(as_label, descriptions) if label is not None]
    spelled, checked = {plain(str(name)): name for name in classes}, {}
    for name, text in descriptions.items():
        if plain(str(name)) not in spelled:
            raise AalError(f"{name!r:.60} has a description, but is not one of the classes {list(classes)!r:.300}.")
        if len(text) > LONGEST_DESCRIPTION:
            raise AalError(f"The description of {name!r} is over {LONGEST_DESCRIPTION:,} characters. Shorten it.")
        checked[next((own for own in classes if own == name), spelled[plain(str(name))])] = text.strip()
    return checked


def refuse_typos(labels: Iterable[Label], classes: Sequence[Label]) -> None:
    for label in set(labels).difference(classes):
        for name in (name for name in classes if _are_alike(plain(str(label)), plain(str(name)))):
            raise AalError(
                f"{label!r:.60} is not a class. Did you mean {name!r}? If it is a new one, call "
                f"add_class({label!r:.60}) first."
            )
        log.warning("%r was not among the classes, so it becomes one.", label)


def _are_alike(typed: str, name: str) -> bool:
    """One is the start of the other, has its letters in another order, or has a slip in every three or four."""
    slips = f"(?:{regex.escape(name)}){{e<={min((len(name) + 1) // 4, MOST_SLIPS)}}}"
    is_cut = name.startswith(typed) or typed.startswith(name)
    return is_cut or sorted(typed) == sorted(name) or bool(regex.fullmatch(slips, typed))


def placed(rows: Matrix) -> tuple[Matrix, Array]:
    """Take the features of the classes' texts and, last, of an empty text. Return a row for each class that can stand
    among documents' rows, and whether the features know any of its words.
    """
    if not isinstance(rows, np.ndarray):
        return rows[:-1], np.diff(rows.indptr)[:-1] > 0
    names, empty = rows[:-1], rows[-1]
    known = ~np.isclose(names, empty, atol=1e-5).all(axis=1)
    if rows.dtype.kind != "f":
        return names, known
    # Names are more like each other than like any document, so they get a centre of their own.
    centre = names[known].mean(axis=0) if known.sum() > 1 else empty
    return unit_length(names - centre) * (np.linalg.norm(names, axis=1) * known)[:, None], known


class NamedExamples:
    """Class names as rows of a stream's training set, for as long as the labels bear them out."""

    def __init__(self, features: Transforms, texts: Sequence[str], sample: Items) -> None:
        rows, self.known = placed(features.transform([*texts, ""]))
        self.rows = np.asarray(rows)
        self._reference = self._logits(np.asarray(features.transform(sample[-REFERENCE:])))

    def beside(self, rows: Array, targets: Array, weights: Array | None) -> tuple[Array, Array, Array]:
        """Return the labelled rows, their targets and their weights, with the trusted names after them."""
        logits = (self._logits(rows) - self._reference.mean(dim=0)) * inverse(Softmax().spread(self._reference))
        trusted = trust(logits, one_hot(torch.from_numpy(targets), len(self.rows))).numpy()
        named = np.flatnonzero(self.known & (trusted > LEAST_TRUST))
        weights = np.append(np.ones(len(targets)) if weights is None else weights, trusted[named])
        return np.concatenate([rows, self.rows[named]]), np.append(targets, named), weights

    def _logits(self, rows: Array) -> torch.Tensor:
        """A product of bins means nothing, so those leave the trust as it was."""
        return torch.from_numpy(rows @ self.rows.T * (rows.dtype.kind == "f")).float()
