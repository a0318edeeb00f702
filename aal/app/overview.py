"""Finding out what is in a file, for Browse: its themes, rows like a row, and why the model gives a class."""

from __future__ import annotations

import threading
from collections import OrderedDict
from typing import Any

import numpy as np

from aal.app.card import shown_text
from aal.app.edits import StaleError
from aal.app.service import Service
from aal.features.neighbours import Neighbours
from aal.features.themes import Theme, themes_of
from aal.learners.explanation import weightiest
from aal.records import Array
from aal.utils.worker import Worker

TYPICAL, SIMILAR, EXCERPT = 3, 3, 200
MOST_NEAREST, REMEMBERED = 1_000, 200


class Overview:
    """A list stays as it was shown while the encoder reads on, since someone may be about to label all of it."""

    def __init__(self, service: Service) -> None:
        self.service, self.log, self._lock = service, service.log, threading.Lock()
        self._lists: OrderedDict[tuple, Array] = OrderedDict()
        self._themes: tuple[object, dict[int, Theme]] = None, {}
        self._numbers = 0
        self.preparing = Worker(lambda: self._neighbours().views(), "Comparing the rows", yields=True)

    def themes(self) -> dict[str, Any]:
        neighbours = self._neighbours()
        with self._lock:
            if self._themes[0] != (key := (neighbours, len(neighbours.views()[1]))):
                found = dict(enumerate(themes_of(neighbours), self._numbers + 1))
                self._themes, self._numbers = (key, found), self._numbers + len(found)
            themes = self._themes[1]
            for number, theme in themes.items():
                self._remember(("theme", number), theme.items)
        with self.service.turn():
            copies = np.bincount(self.log.items.original)
            listed = [
                {"theme": number, "size": int(copies[it.items].sum()), "words": it.words}
                | {"typical": list(map(self._excerpt, it.items[:TYPICAL].tolist()))}
                for number, it in themes.items()
            ]
            return {"themes": listed, "is_sample": len(neighbours.items) < int(self.log.items.askable.sum())}

    def members(self, theme: int) -> Array:
        if (items := self._lists.get(("theme", theme))) is None:
            raise StaleError("The themes have been found afresh since. Choose one again.")
        return items

    def nearest(self, item: int) -> Array:
        """The item itself comes first."""
        item = self.log.items.original_of(item)
        if (items := self._lists.get(key := ("like", item, len(self.log.items)))) is None:
            items = np.append(item, self._neighbours().nearest(item)[:MOST_NEAREST])
        with self._lock:
            self._remember(key, items)
        return items

    def why(self, item: int, label: str | None) -> dict[str, Any]:
        """Without a `label`, it is about the class that the model gives."""
        model, item = self.service.predictor(), self.log.items.original_of(item)
        value = self.log.items.values[item]
        given = model.predict([value])[0] if model.classes and label not in model.classes else label
        name = next(iter(given), None) if isinstance(given, list) else given
        words = [] if name is None else weightiest(model, value, name)
        with self.service.turn():
            labelled = np.fromiter(self.log.labels.targets, np.int64)
        nearest = self._neighbours().nearest(item, labelled)[:SIMILAR].tolist()
        with self.service.turn():
            return {"label": name, "words": words, "similar": list(map(self._excerpt, nearest))}

    def _neighbours(self) -> Neighbours:
        return self.service.coach.clone().original.pool.neighbours

    def _remember(self, key: tuple, items: Array) -> None:
        self._lists[key] = items
        self._lists.move_to_end(key)
        if len(self._lists) > REMEMBERED:
            self._lists.popitem(last=False)

    def _excerpt(self, item: int) -> dict[str, Any]:
        text = shown_text(self.service.workspace, self.log.items.query(item))
        label = self.log.label_in(self.log.labels.label_of(item))
        return {"item": item, "text": text[:EXCERPT] + " …" * (len(text) > EXCERPT), "label": label}
