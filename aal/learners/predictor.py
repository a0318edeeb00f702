"""A trained classifier with its features and class names: what a saved model holds."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aal.capabilities import ReadsTwoWays, lightened
from aal.data.items import as_items, readable
from aal.errors import AalError
from aal.progress import progress
from aal.protocols import Predicts, State, Transforms
from aal.records import NO_PHOTO, Array, Items, Kind, Label, take
from aal.storage import check_format, read_state, write_state

FORMAT = 2
CHUNK = 5_000


class Calibration(NamedTuple):
    """It never changes which class is likeliest."""

    sharpness: float = 1.0
    """The power to which the probabilities are raised."""
    smoothing: float = 0.0
    """The share of probability that is then spread evenly."""

    def __call__(self, probabilities: Array) -> Array:
        if self == UNCALIBRATED:
            return probabilities
        raised = (probabilities.astype(np.float64) / probabilities.max(axis=1, keepdims=True)) ** self.sharpness
        return (1 - self.smoothing) * raised / raised.sum(axis=1, keepdims=True) + self.smoothing / raised.shape[1]


UNCALIBRATED = Calibration()


@dataclass(frozen=True)
class Predictor:
    features: Transforms
    model: Predicts
    classes: list[Label]
    kind: Kind
    columns: tuple[str, ...] = ()
    """The file columns that the items came from, if they are known."""
    width: int | None = None
    """The number of values in a numeric row."""
    words_alone: Predicts | None = None
    """What stands in for `model` without the encoder."""
    calibration: Calibration = UNCALIBRATED
    numeric: tuple[str, ...] = ()
    """Those columns of a mixed row that hold numbers."""
    thresholds: Array | None = None
    """Where an item may have several tags, the probability above which it gets each."""

    def predict_proba(self, items: Iterable[Any]) -> Array:
        """Return probabilities of shape (items, classes), with columns in the order of `classes`.

        A photo that cannot be read gets NaN.
        """
        items = readable(as_items(items, self.kind, self.width, self.columns))
        probabilities = np.empty((len(items), len(self.classes)))
        for start in range(0, len(items) if self.classes else 0, CHUNK):
            features = self.features.transform(items[start : start + CHUNK])
            probabilities[start : start + CHUNK] = self.from_features(features)
        if self.kind == "photo":
            probabilities[[path == NO_PHOTO for path in items]] = np.nan
        return probabilities

    def from_features(self, features: Any) -> Array:
        return self.calibration(self.model.predict_proba(features).numpy())

    def without_encoding(self, items: Items) -> Array:
        """As `predict_proba`, but a document that the encoder has not read before goes by its words."""
        if not isinstance(self.features, ReadsTwoWays) or self.words_alone is None:
            return self.predict_proba(items)
        probabilities, is_encoded = np.empty((len(items), len(self.classes))), self.features.is_encoded(items)
        for model, rows in ((self, is_encoded), (self.words_only(), ~is_encoded)):
            probabilities[rows] = model.predict_proba(take(items, np.flatnonzero(rows)))
        return probabilities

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
        parts = vars(self.light() if light else self) | {"calibration": list(self.calibration)}
        write_state(Path(path).expanduser(), {"format": FORMAT, **parts})

    def light(self) -> Predictor:
        words = self.words_only()
        return replace(words, features=lightened(words.features))

    def words_only(self) -> Predictor:
        if not isinstance(self.features, ReadsTwoWays) or self.words_alone is None:
            return self
        return replace(self, features=self.features.words_alone(), model=self.words_alone, words_alone=None)


def load_model(path: str | PathLike[str], trusted: Iterable[type] = ()) -> Predictor:
    """Open a saved model. The file holds data alone; name any of your own classes that it needs in `trusted`."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise AalError(f"There is no model file {path}. A run saves one as model.aal in its folder.")

    def check(state: State) -> None:
        if "checkpoint" in state:
            raise AalError(f"{path} is a checkpoint. Open it with aal.resume, and save a model from that learner.")
        check_format(path, state.get("format"), FORMAT)

    state = read_state(path, trusted, check)
    facts = state["classes"], state["kind"], tuple(state["columns"]), state["width"]
    calibration = Calibration(*state.get("calibration", ()))
    later = tuple(state.get("numeric", ())), state.get("thresholds")
    return Predictor(state["features"], state["model"], *facts, state.get("words_alone"), calibration, *later)


def prediction_columns(model: Predictor, items: Items, encodes: bool = True) -> dict[str, list]:
    if not model.classes:
        raise AalError("The model knows no class yet. Give it labels, and save it again.")
    labels, confidences = [], []
    with progress("Predicting", len(items), "rows") as advance:
        for start in range(0, len(items), CHUNK):
            chunk = items[start : start + CHUNK]
            probabilities = model.predict_proba(chunk) if encodes else model.without_encoding(chunk)
            labels += model.labels_from(probabilities)
            confidences += [None if math.isnan(it) else it for it in model.confidences(probabilities).round(6).tolist()]
            advance(len(probabilities))
    return {"aal_prediction": labels, "aal_confidence": confidences}
