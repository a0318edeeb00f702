"""A trained classifier with its features and class names: what a saved model holds."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress, islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from aal.errors import AalError
from aal.features.feature_views import FeatureViews
from aal.items.values import as_items, as_label, as_labels, is_missing, readable
from aal.learners.saving import save_model
from aal.models.devices import choose
from aal.models.familiarity import FEWEST_ROWS, Familiarity
from aal.models.stacking import StackingClassifier
from aal.protocols import Predicts, Transforms, lightened
from aal.records import NO_PHOTO, NOUNS, UNLABELLED, Array, Items, Kind, Label, take
from aal.storage.saved_model import read_model
from aal.utils.progress import progress
from aal.utils.spool import batches

MOST_LISTED = 10
UNSORTED = (
    "The model's classes are not in sorted order, and scikit-learn's scores of probabilities assume that they are. "
    "Score sklearn.base.clone(model), which sorts them."
)
PREDICTED = ["aal_prediction", "aal_confidence"]
NO_CLASS = "The model knows no class yet. Give it labels, and save it again."
NO_FAMILIARITY = (
    f"This model cannot tell what is unfamiliar. That takes a pool of {FEWEST_ROWS} items, and a model that this "
    "release saved from a learner or a workspace."
)


@dataclass(repr=False)  # Not frozen, since a Pipeline sets attributes on its steps.
class Predictor:
    """A trained model with its features and class names, as `aal.load_model` returns it.

    To scikit-learn it is a fitted classifier that no `fit` changes, as a FrozenEstimator is.

    Args:
        features: Turns items into the rows that `model` takes.
        model: Turns those rows into probabilities.
        classes: The labels, in the order of the probabilities' columns.
        kind: What it classifies: "text", "table", "mixed" or "photo".
        columns: The file columns that the items came from, if they are known.
        width: The number of values in a numeric row.
        numeric: Those columns of a mixed row that hold numbers.
        order: For each class its column in the model's probabilities, unless they are in that order.
        familiarity: Tells how unlike the pool an item is.
        workspace: The name of the folder that it was exported from, if it was.
    """

    features: Transforms
    model: Predicts
    classes: list[Label]
    kind: Kind
    columns: tuple[str, ...] = ()
    width: int | None = None
    numeric: tuple[str, ...] = ()
    order: list[int] | None = None
    familiarity: Familiarity | None = None
    workspace: str | None = None

    @property
    def thresholds(self) -> Array | None:
        """Where an item may have several tags, the probability above which it gets each."""
        if not (isinstance(self.model, StackingClassifier) and self.model.multi_label):
            return None
        return self.model.thresholds.cuts.numpy(force=True)[self.order or slice(None)]

    def __repr__(self) -> str:
        noun = "classes" if self.thresholds is None else "tags"
        return f"<aal.Predictor for {NOUNS[self.kind]}, with the {noun} {listed(map(repr, self.classes))}>"

    def predict_proba(self, items: Iterable[Any]) -> Array:
        """Return probabilities of shape (items, classes), with columns in the order of `classes`.

        A photo that cannot be read gets NaN.
        """
        items = readable(as_items(items, self.kind, self.width, self.columns))
        probabilities = np.empty((len(items), len(self.classes)))
        start = 0
        for batch in batches(items) if self.classes else ():
            probabilities[start : start + len(batch)] = self.from_features(self.features.transform(batch))
            start += len(batch)
        if self.kind == "photo":
            probabilities[[path == NO_PHOTO for path in items]] = np.nan
        return probabilities

    def from_features(self, features: Any) -> Array:
        return self.model.predict_proba(features).numpy()[:, self.order or slice(None)]

    def predict(self, items: Iterable[Any]) -> list[Any]:
        """Return each item's likeliest class or its list of tags, and None for a photo that cannot be read."""
        if not self.classes:
            raise AalError("There are no classes to predict yet. Tell the learner a label first.")
        return self.labels_from(self.predict_proba(items))

    def decisions(self, probabilities: Array) -> Array:
        """Return a class index for each item, or whether it gets each tag."""
        return probabilities.argmax(axis=1) if self.thresholds is None else probabilities > self.thresholds

    def labels_from(self, probabilities: Array) -> list[Any]:
        decisions, classes = self.decisions(probabilities).tolist(), self.classes
        labels = (classes[it] if self.thresholds is None else list(compress(classes, it)) for it in decisions)
        return [None if is_unread else it for it, is_unread in zip(labels, np.isnan(probabilities[:, 0]), strict=True)]

    def confidences(self, probabilities: Array) -> Array:
        """Return the chance that each item's label is wholly right."""
        if self.thresholds is None:
            return probabilities.max(axis=1)
        return np.where(self.decisions(probabilities), probabilities, 1 - probabilities).prod(axis=1)

    def save(self, path: str | PathLike[str], light: bool = False) -> None:
        """Write one file, for `aal.load_model` and `python -m aal predict`. A light one has no encoder."""
        save_model(self.light() if light else self, path)

    def unfamiliar(self, items: Iterable[Any]) -> Array:
        """Return a score for each item, higher for the less familiar. About 5% of familiar ones get more than 1."""
        if self.familiarity is None:
            raise AalError(NO_FAMILIARITY)
        parts = batches(readable(as_items(items, self.kind, self.width, self.columns)))
        return np.concatenate([np.zeros(0), *(self.familiarity(self.features.transform(it)).cpu() for it in parts)])

    def familiar_with(self, features: Any, count: int) -> Predictor:
        """Take the features of so many random items."""
        if count < FEWEST_ROWS:
            return self
        (familiarity := Familiarity()).to(getattr(self.model, "device", "cpu")).fit(features)
        return replace(self, familiarity=familiarity)

    def light(self) -> Predictor:
        words = self.words_only()
        return replace(words, features=lightened(words.features))

    def words_only(self) -> Predictor:
        if not (isinstance(self.features, FeatureViews) and isinstance(self.model, StackingClassifier)):
            return self
        own = self.familiarity if self.features.encoder is None else None
        return replace(
            self, features=FeatureViews(self.features.words), model=self.model.for_views({}), familiarity=own
        )

    @property
    def classes_(self) -> Array:
        if self.classes != in_order(self.classes):
            warnings.warn(UNSORTED, stacklevel=2)
        return as_array(self.classes)

    def fit(self, X: Any, y: Any = None) -> Predictor:
        return self

    def score(self, X: Any, y: Any) -> float:
        """Return the share of the labelled items whose label it predicts."""
        pairs = zip(self.predict(X), as_labels(y), strict=True)
        if self.thresholds is not None:
            return float(np.mean([set(guess or ()) == set(tags) for guess, tags in pairs if not is_missing(tags)]))
        unlabelled = {None, UNLABELLED} - set(self.classes)
        return float(np.mean([guess == as_label(label) for guess, label in pairs if as_label(label) not in unlabelled]))

    def __sklearn_clone__(self) -> Predictor:
        if (classes := in_order(self.classes)) == self.classes:
            return self
        return replace(self, classes=classes, order=list(map(self.classes.index, classes)))

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        inputs = InputTags(sparse=True, string=True, allow_nan=True)
        return Tags("classifier", TargetTags(False), classifier_tags=ClassifierTags(), input_tags=inputs)


def in_order(classes: Iterable[Label]) -> list[Label]:
    return sorted(classes, key=lambda name: (isinstance(name, str), name))


def as_array(labels: list[Any]) -> Array:
    """NumPy would turn numbers that stand beside strings into strings."""
    return np.array(labels, None if len(set(map(type, labels))) == 1 else object)


def listed(names: Iterable[str]) -> str:
    first = list(islice(names, MOST_LISTED + 1))
    return ", ".join(first[:MOST_LISTED]) + ", ..." * (len(first) > MOST_LISTED) or "(none yet)"


def load_model(path: str | PathLike[str], trusted: Iterable[type] = (), *, device: str = "cpu") -> Predictor:
    """Open a saved model. The file holds data alone.

    Args:
        path: The file that `save`, `aal export --model` or a simulation wrote.
        trusted: Any classes that the model needs beyond aal's own, such as yours.
        device: Where it runs: "cpu", "cuda", "mps", or "auto" for the best that there is.
    """
    state = read_model(Path(path).expanduser(), trusted, str(choose(str(device)).device))
    state["columns"], state["numeric"] = tuple(state["columns"]), tuple(state["numeric"])
    return Predictor(**state)


def predicted(model: Predictor, items: Items, is_encoded: Array | None = None) -> list[tuple[Any, float | None]]:
    """Return each item's label and confidence. With `is_encoded`, the other items go by their words."""
    if not model.classes:
        raise AalError(NO_CLASS)
    if is_encoded is None:
        probabilities = model.predict_proba(items)
    else:
        probabilities = np.empty((len(items), len(model.classes)))
        for own, rows in ((model, is_encoded), (model.words_only(), ~is_encoded)):
            probabilities[rows] = own.predict_proba(take(items, np.flatnonzero(rows)))
    confidences = [None if math.isnan(it) else it for it in model.confidences(probabilities).round(6).tolist()]
    return list(zip(model.labels_from(probabilities), confidences, strict=True))


def judged(model: Predictor, items: Items, least: float = 0.0) -> list[tuple[Any, float | None, int | None]]:
    """Return each checked item's label, its confidence, and 1 if it is unfamiliar. A label below `least` is None."""
    if not model.classes:
        raise AalError(NO_CLASS)
    probabilities = model.from_features(features := model.features.transform(items)).astype(float)
    flags = [None] * len(items) if model.familiarity is None else (model.familiarity(features) > 1).int().tolist()
    rows = zip(model.labels_from(probabilities), model.confidences(probabilities).round(6).tolist(), flags, strict=True)
    found = [(label if confidence >= least else None, confidence, flag) for label, confidence, flag in rows]
    return [
        (None,) * 3 if model.kind == "photo" and item == NO_PHOTO else it for item, it in zip(items, found, strict=True)
    ]


def prediction_columns(model: Predictor, items: Items, is_encoded: Array | None = None) -> dict[str, list]:
    rows: list[tuple[Any, float | None]] = []
    with progress("Predicting", len(items), "rows") as advance:
        for batch in batches(items):
            rows += predicted(model, batch, None if is_encoded is None else is_encoded[len(rows) :][: len(batch)])
            advance(len(batch))
    return {name: [row[place] for row in rows] for place, name in enumerate(PREDICTED)}
